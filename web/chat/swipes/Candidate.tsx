import { Square } from 'lucide-react';
import type { ReactNode } from 'react';
import { useSelectSwipeMutation, useStopReplyMutation } from '../../generated.ts';
import { Button } from '../../lib/ui/Button.tsx';
import { PendingState } from '../../lib/ui/Status.tsx';
import { handleMutationResult } from '../../lib/ui/Toasts.tsx';
import { getEndingReason, isEmptyReply } from '../message/ending-reason.ts';
import { Parts } from '../message/Parts.tsx';
import { useText as useMessageText } from '../message/text.ts';
import { SwipeMetadata } from './SwipeMetadata.tsx';
import { useText } from './text.ts';
import { useFullSwipe } from './use-full-swipe.ts';

/** One model's streaming reply in the side-by-side view. */
export function Candidate({ swipeId, onSelected }: { swipeId: string; onSelected: () => void }): ReactNode {
  const text = useText();
  const { endings } = useMessageText();
  const { data: swipe, error, refresh } = useFullSwipe(swipeId);
  const [, selectSwipe] = useSelectSwipeMutation();
  const [, stopReply] = useStopReplyMutation();
  if (swipe === null) return <p className="soft">{text.notFound}</p>;
  if (!swipe) return <PendingState error={error} onRetry={refresh} />;

  const isStreaming = swipe.status === 'STREAMING';
  const reason = getEndingReason(swipe, { isEmpty: isEmptyReply(swipe.parts) });
  return (
    <>
      <div className="candidate-reply" role="group" aria-label={text.version(swipe.index)} tabIndex={0}>
        <Parts swipe={swipe} role={swipe.message.role} onEnded={refresh} />
        {swipe.error && <p className="callout danger">{swipe.error}</p>}
        {reason && swipe.status === 'COMPLETE' && <p className="callout">{endings[reason]}</p>}
      </div>
      <SwipeMetadata swipe={{ ...swipe, model: null }} />
      <div className="row end">
        {isStreaming && (
          <Button onClick={() => handleMutationResult(stopReply({ input: { swipeId } }), refresh)}>
            <Square />
            {text.stop}
          </Button>
        )}
        <Button
          tone="primary"
          disabled={!isStreaming && swipe.parts.length === 0}
          onClick={() => handleMutationResult(selectSwipe({ input: { swipeId } }), onSelected)}
        >
          {text.pick}
        </Button>
      </div>
    </>
  );
}
