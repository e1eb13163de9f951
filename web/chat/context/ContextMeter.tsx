import { type ReactNode, useEffect, useEffectEvent } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { useContextUsageQuery } from '../../generated.ts';
import { paths } from '../../lib/paths.ts';
import { useLiveQuery } from '../../lib/sync/use-live-query.ts';
import { createLazyDialog } from '../../lib/ui/LazyComponent.tsx';
import { showToast } from '../../lib/ui/Toasts.tsx';
import { createContextChangeFilter, useOpenContext } from './state.ts';
import { useText } from './text.ts';
import './context.css';

const ContextDialog = createLazyDialog(() => import('./ContextDialog.tsx'));

function openInspector(): void {
  useOpenContext.setState({ isInspecting: true });
}

export function ContextMeter({ conversationId: id }: { conversationId: string }): ReactNode {
  const text = useText();
  const { data } = useLiveQuery(useContextUsageQuery({ variables: { id } }), createContextChangeFilter(id));
  const context = data?.conversation?.context;
  const isInspecting = useOpenContext((state) => state.isInspecting);

  // Reports an edited summary that a reroll, an edit, a selection or another client has invalidated.
  const publishCheckpoint = useEffectEvent(() => {
    const previousCheckpoint = useOpenContext.getState().checkpoint;
    const checkpoint = context?.checkpoint;
    useOpenContext.setState({ checkpoint });
    if (!context || isInspecting || !previousCheckpoint?.edited) return;
    if ((checkpoint?.position ?? 0) >= previousCheckpoint.position) return;
    // The toast can outlive this page.
    const showSummary = (): void =>
      location.pathname === paths.conversation(id) ? openInspector() : navigate(paths.conversation(id));
    showToast({ content: text.summaryInvalidated, action: { label: text.readSummary, run: showSummary } });
  });
  useEffect(() => publishCheckpoint(), [context]);
  useEffect(() => () => useOpenContext.setState({}, true), []);
  if (!context) return null;

  const { tokens, budget, truncated, problem } = context;
  const percent = Math.min(100, Math.round((100 * tokens) / Math.max(budget, 1)));
  const label = [text.meter(percent), problem ?? (truncated && text.omitted)].filter(Boolean).join('. ');
  return (
    <>
      <button
        type="button"
        className="icon-button context-meter"
        aria-label={label}
        title={label}
        data-tone={problem ? 'danger' : truncated ? 'caution' : undefined}
        onClick={openInspector}
      >
        <svg viewBox="0 0 20 20" aria-hidden>
          <circle cx="10" cy="10" r="8" />
          <circle cx="10" cy="10" r="8" pathLength="100" strokeDasharray={`${percent} 100`} />
        </svg>
        <span>{percent}%</span>
      </button>
      {isInspecting && (
        <ContextDialog conversationId={id} onClose={() => useOpenContext.setState({ isInspecting: false })} />
      )}
    </>
  );
}
