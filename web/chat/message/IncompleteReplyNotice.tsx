import { type ReactNode, useState } from 'react';
import type { SwipeFieldsFragment } from '../../generated.ts';
import { Button } from '../../lib/ui/Button.tsx';
import { useCommonText } from '../../lib/ui/text.ts';
import { handleMutationResult } from '../../lib/ui/Toasts.tsx';
import { MessageChangeGuard } from '../context/MessageChangeGuard.tsx';
import { getEndingReason, isEmptyReply } from './ending-reason.ts';
import { useText } from './text.ts';
import type { MessageActions } from './use-actions.ts';

interface Props {
  messageId: string;
  swipe: SwipeFieldsFragment;
  actions: MessageActions;
}

/** Says why a reply has no complete answer, and offers to continue or retry it. */
export function IncompleteReplyNotice({ messageId, swipe, actions }: Props): ReactNode {
  const text = useText();
  const common = useCommonText();
  const [continuedSwipeId, setContinuedSwipeId] = useState<string>();
  const { status, finishReason, error } = swipe;
  const isEmpty = isEmptyReply(swipe.parts);
  const reason = getEndingReason(swipe, { isEmpty });
  // `STOP` on a failed reply means that the answer is complete, but does not conform to its schema.
  const canContinue = !isEmpty && finishReason !== 'CONTENT_FILTER' && finishReason !== 'STOP';

  return (
    <>
      {reason && (
        <div className={`callout ending ${status === 'FAILED' ? 'danger' : ''}`} data-status={status}>
          <span className="grow">
            {text.endings[reason]} {error}
          </span>
          {canContinue ? (
            <Button onClick={() => setContinuedSwipeId(swipe.id)}>{text.continue}</Button>
          ) : (
            <Button onClick={() => handleMutationResult(actions.reroll())}>{common.retry}</Button>
          )}
        </div>
      )}
      {continuedSwipeId && (
        <MessageChangeGuard
          messageId={messageId}
          title={text.continue}
          submitLabel={text.continue}
          onConfirm={() => actions.continue(continuedSwipeId)}
          onClose={() => setContinuedSwipeId(undefined)}
        />
      )}
    </>
  );
}
