import { ChevronLeft, ChevronRight, GitBranch } from 'lucide-react';
import { type ReactNode, useEffect, useEffectEvent, useRef } from 'react';
import { useBranchesQuery, type MessageFieldsFragment } from '../../generated.ts';
import { IconButton } from '../../lib/ui/Button.tsx';
import { handleMutationResult } from '../../lib/ui/Toasts.tsx';
import { openHistoryDialog } from '../dialog-state.ts';
import { useText } from './text.ts';
import type { MessageActions } from './use-actions.ts';

interface PagerProps {
  labels: { group: string; previous: string; next: string; all: string };
  index: number;
  count: number;
  className?: string;
  onStep: (delta: number) => void;
  onShowAll: () => void;
  children?: ReactNode;
}

export function Pager({
  labels,
  index,
  count,
  className = '',
  onStep,
  onShowAll,
  children,
}: PagerProps): ReactNode {
  // Uses `aria-disabled`, because a `disabled` button loses the focus at either end.
  return (
    <div className={`pager ${className}`} role="group" aria-label={labels.group} title={labels.group}>
      <IconButton
        icon={ChevronLeft}
        isRepeatable
        label={labels.previous}
        aria-disabled={index === 0}
        onClick={() => onStep(-1)}
      />
      {children}
      <button
        type="button"
        className="pager-count"
        title={labels.all}
        aria-haspopup="dialog"
        onClick={onShowAll}
      >
        <span aria-live="polite">
          {index + 1}/{count}
        </span>
      </button>
      <IconButton
        icon={ChevronRight}
        isRepeatable
        label={labels.next}
        aria-disabled={index === count - 1}
        onClick={() => onStep(1)}
      />
    </div>
  );
}

export function BranchPager({
  message,
  actions,
}: {
  message: MessageFieldsFragment;
  actions: MessageActions;
}): ReactNode {
  const text = useText();
  const [{ data, error }, reexecute] = useBranchesQuery({ variables: { messageId: message.id } });

  const showMap = (): void => openHistoryDialog({ kind: 'branches' });

  // Holds a step requested before the sibling branches have loaded.
  const pendingDeltaRef = useRef<number>(undefined);
  const resumeStep = useEffectEvent(stepBranch);
  useEffect(() => {
    if (data && pendingDeltaRef.current) resumeStep(pendingDeltaRef.current);
  }, [data]);

  function stepBranch(delta: number): void {
    const index = message.branchIndex + delta;
    if (index < 0 || index >= message.branchCount) return;
    pendingDeltaRef.current = data ? undefined : delta;
    const sibling = data?.node?.__typename === 'Message' && data.node.branches.nodes[index];
    if (sibling) handleMutationResult(actions.selectBranch(sibling.id));
    else if (error) reexecute();
    // `index` is beyond the first page of siblings.
    else if (data) showMap();
  }

  return (
    <Pager
      className="branch-pager"
      labels={text.branches}
      index={message.branchIndex}
      count={message.branchCount}
      onStep={stepBranch}
      onShowAll={showMap}
    >
      <GitBranch />
      {text.branch}
    </Pager>
  );
}
