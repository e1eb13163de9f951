import { type ReactNode, useState } from 'react';
import {
  useCompactConversationMutation,
  useStopCompactionMutation,
  type InspectedContextFragment,
} from '../../generated.ts';
import { publishChange } from '../../lib/sync/changes.ts';
import { Button } from '../../lib/ui/Button.tsx';
import { ErrorCallout } from '../../lib/ui/Status.tsx';
import { handleMutationResult } from '../../lib/ui/Toasts.tsx';
import { useDialogText } from './dialog-text.ts';

/** Offers compaction with its estimated cost, and shows the status of a running one. */
export function Compaction({
  conversationId,
  context: { checkpoint, compaction, compactionEstimate, truncated },
}: {
  conversationId: string;
  context: InspectedContextFragment;
}): ReactNode {
  const text = useDialogText();
  const [{ fetching, error }, compact] = useCompactConversationMutation();
  const [, stopCompaction] = useStopCompactionMutation();
  const [wasStopped, setStopped] = useState(false);
  const input = { conversationId };
  const publishEnd = (): void => publishChange({ kind: 'COMPACTION_ENDED', conversationId });

  function startCompaction(): void {
    setStopped(false);
    void compact({ input }).finally(publishEnd);
  }
  function cancelCompaction(): void {
    setStopped(true);
    handleMutationResult(stopCompaction({ input }), publishEnd);
  }

  if (fetching || compaction.running) {
    return (
      <div className="callout context-offer">
        <span className="grow" role="status">
          {text.summarising}
        </span>
        <Button onClick={cancelCompaction}>{text.stop}</Button>
      </div>
    );
  }
  const failure = compaction.error ? new Error(`${text.failed} ${compaction.error}`) : !wasStopped && error;
  return (
    <>
      {failure && <ErrorCallout error={failure} />}
      {(truncated || compactionEstimate) && (
        <div className="callout context-offer" data-urgent={truncated || undefined}>
          <span className="grow">
            {truncated && <b>{text.truncated}</b>} {compactionEstimate && text.estimate(compactionEstimate)}{' '}
            {checkpoint?.hasGap && checkpoint.edited && text.losesEdit}
          </span>
          {compactionEstimate && (
            <Button onClick={startCompaction}>{truncated ? text.summariseRest : text.summariseNow}</Button>
          )}
        </div>
      )}
    </>
  );
}
