import type { ReactNode } from 'react';
import { Button } from './Button.tsx';
import { CopyButton } from './CopyButton.tsx';
import { useCommonText } from './text.ts';
import './secret.css';

interface Props {
  value: string;
  /** Usage instructions for `value`. */
  hint: string;
  onClose: () => void;
}

/**
 * Displays a form's result for copying. Render it in the form's own dialog, because a closing dialog restores
 * the focus. `value` starts selected, because the Clipboard API is unavailable over plain HTTP.
 */
export function CopyableResult({ label, value, hint, onClose }: Props & { label: string }): ReactNode {
  const commonText = useCommonText();
  return (
    <>
      <div className="copy-field row">
        <textarea
          className="input"
          aria-label={label}
          value={value}
          readOnly
          autoFocus
          onFocus={(event) => event.target.select()}
        />
        <CopyButton label={commonText.copy} value={value} />
      </div>
      <p className="soft">{hint}</p>
      <div className="row end">
        <Button tone="primary" onClick={onClose}>
          {commonText.done}
        </Button>
      </div>
    </>
  );
}

export function Secret(props: Props): ReactNode {
  const commonText = useCommonText();
  return (
    <>
      <p className="callout">{commonText.shownOnce}</p>
      <CopyableResult label={commonText.secret} {...props} />
    </>
  );
}
