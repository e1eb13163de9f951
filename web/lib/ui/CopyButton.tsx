import { Check, Copy } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { IconButton } from './Button.tsx';
import { useCommonText } from './text.ts';
import { showToast } from './Toasts.tsx';

export function CopyButton({ label, value }: { label: string; value: string }): ReactNode {
  const commonText = useCommonText();
  const [copied, setCopied] = useState(false);

  async function copyValue(): Promise<void> {
    try {
      await navigator.clipboard.writeText(value);
      setCopied(true);
      setTimeout(() => setCopied(false), 1500);
    } catch {
      showToast({ content: commonText.copyFailed, tone: 'danger' });
    }
  }

  return (
    <IconButton
      icon={copied ? Check : Copy}
      label={copied ? commonText.copied : label}
      onClick={() => void copyValue()}
    />
  );
}
