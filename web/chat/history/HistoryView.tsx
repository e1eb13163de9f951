import { GitBranch } from 'lucide-react';
import type { ReactNode, Ref } from 'react';
import { useSelectBranchMutation } from '../../generated.ts';
import { Button } from '../../lib/ui/Button.tsx';
import { ErrorCallout, PendingState } from '../../lib/ui/Status.tsx';
import { handleMutationResult } from '../../lib/ui/Toasts.tsx';
import { MessageList, type MessageListHandle } from './MessageList.tsx';
import { useText } from './text.ts';
import type { History } from './use-history.ts';

interface Props {
  conversationId: string;
  history: History;
  listRef: Ref<MessageListHandle>;
  empty: ReactNode;
}

export function HistoryView({ conversationId, history, listRef, empty }: Props): ReactNode {
  const text = useText();
  const [, selectBranch] = useSelectBranchMutation();
  const { window, error, retry, request } = history;
  if (!window || (error && window.messages.length === 0))
    return <PendingState error={error ?? undefined} onRetry={retry} />;
  if (window.messages.length === 0) return empty;

  const { through } = window;
  return (
    <>
      {through && (
        <div className="callout history-branch-notice">
          <GitBranch />
          {text.otherBranch}
          <Button onClick={() => request({ kind: 'latest' })}>{text.backToCurrent}</Button>
          <Button
            onClick={() =>
              handleMutationResult(selectBranch({ input: { messageId: through } }), () =>
                request({ kind: 'around', messageId: through }),
              )
            }
          >
            {text.switchBranch}
          </Button>
        </div>
      )}
      <MessageList
        key={history.jump.id}
        ref={listRef}
        conversationId={conversationId}
        history={history}
        window={window}
      />
      {error && (
        <div className="column history-error">
          <ErrorCallout error={error} onRetry={retry} />
        </div>
      )}
    </>
  );
}
