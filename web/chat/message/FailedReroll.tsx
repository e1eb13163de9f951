import type { ReactNode } from 'react';
import { useSwipeOutcomeQuery, type MessageFieldsFragment } from '../../generated.ts';
import { useLiveQuery } from '../../lib/sync/use-live-query.ts';
import { Button } from '../../lib/ui/Button.tsx';
import { useCommonText } from '../../lib/ui/text.ts';
import { handleMutationResult } from '../../lib/ui/Toasts.tsx';
import { getEndingReason } from './ending-reason.ts';
import { useRerolledIds } from './rerolled.ts';
import { useText } from './text.ts';
import type { MessageActions } from './use-actions.ts';

interface Props {
  message: MessageFieldsFragment;
  actions: MessageActions;
}

function NewestSwipeOutcome({ message: { id: messageId, swipeCount }, actions }: Props): ReactNode {
  const text = useText();
  const common = useCommonText();
  const { data } = useLiveQuery(
    useSwipeOutcomeQuery({ variables: { messageId, index: swipeCount - 1 } }),
    (change) => change.messageId === messageId,
  );
  const swipe = data?.node?.__typename === 'Message' ? data.node.swipe : null;
  if (!swipe || swipe.parts.length > 0) return null;
  const reason = getEndingReason(swipe, { isEmpty: true });
  if (!reason || reason === 'STOPPED') return null;

  return (
    <div className="callout ending danger" role="status">
      <span className="grow">
        {text.rerollFailed} {swipe.error ?? text.endings[reason]}
      </span>
      <Button onClick={() => handleMutationResult(actions.reroll())}>{common.retry}</Button>
    </div>
  );
}

/**
 * Explains a reroll that ended with no content, after which the server restores the previous selection.
 * Only the last message and messages rerolled in this tab are checked, so that paging adds no requests.
 */
export function FailedReroll({ isLast, ...props }: Props & { isLast: boolean }): ReactNode {
  const { id, swipeCount, selectedSwipe } = props.message;
  const wasRerolled = useRerolledIds((messageIds) => messageIds.has(id));
  if (selectedSwipe.index === swipeCount - 1 || !(isLast || wasRerolled)) return null;
  return <NewestSwipeOutcome key={swipeCount} {...props} />;
}
