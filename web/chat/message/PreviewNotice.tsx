import type { ReactNode } from 'react';
import { useSearchParams } from 'wouter';
import type { SwipeFieldsFragment } from '../../generated.ts';
import { Button } from '../../lib/ui/Button.tsx';
import { handleMutationResult } from '../../lib/ui/Toasts.tsx';
import { useText } from './text.ts';
import type { MessageActions } from './use-actions.ts';

/** Rendered below a swipe that the URL displays while another is selected. */
export function PreviewNotice({
  swipe,
  actions,
}: {
  swipe: SwipeFieldsFragment;
  actions: MessageActions;
}): ReactNode {
  const text = useText();
  const [, setParameters] = useSearchParams();
  const close = (): void =>
    setParameters((parameters) => [...parameters].filter(([name]) => name !== 'swipe'), { replace: true });
  return (
    <div className="callout preview-notice">
      <span className="grow">{text.previewing(swipe.index + 1)}</span>
      <Button onClick={close}>{text.showSelected}</Button>
      <Button onClick={() => handleMutationResult(actions.selectSwipe(swipe.id), close)}>
        {text.useVersion}
      </Button>
    </div>
  );
}
