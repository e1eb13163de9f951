import { Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import {
  useEditedSummariesQuery,
  useUndoCheckpointMutation,
  type EditedSummaryFragment,
} from '../../generated.ts';
import { Time } from '../../lib/i18n/Time.tsx';
import { publishChange } from '../../lib/sync/changes.ts';
import { useLiveQuery } from '../../lib/sync/use-live-query.ts';
import { IconButton } from '../../lib/ui/Button.tsx';
import { CopyButton } from '../../lib/ui/CopyButton.tsx';
import { ConfirmationDialog } from '../../lib/ui/Dialog.tsx';
import { Verbatim } from '../../lib/ui/Disclosure.tsx';
import { NextPage } from '../../lib/ui/NextPage.tsx';
import { ErrorCallout } from '../../lib/ui/Status.tsx';
import { useDialogText } from './dialog-text.ts';
import { createContextChangeFilter } from './state.ts';

function EditedSummary({
  conversationId,
  checkpoint: { id: checkpointId, summary, createdAt },
}: {
  conversationId: string;
  checkpoint: EditedSummaryFragment;
}): ReactNode {
  const text = useDialogText();
  const [, undoCheckpoint] = useUndoCheckpointMutation();
  const [isDeleting, setDeleting] = useState(false);
  return (
    <div>
      <div className="row soft">
        <span className="grow">
          {text.inactiveSummary} · <Time value={createdAt} />
        </span>
        <CopyButton label={text.copySummary} value={summary} />
        <IconButton icon={Trash2} label={text.deleteSummary} onClick={() => setDeleting(true)} />
      </div>
      <Verbatim label={text.inactiveSummary}>{summary}</Verbatim>
      {isDeleting && (
        <ConfirmationDialog
          title={text.deleteSummary}
          onConfirm={() =>
            undoCheckpoint({ input: { checkpointId } }).finally(() =>
              publishChange({ kind: 'CHECKPOINT_CHANGED', conversationId }),
            )
          }
          onClose={() => setDeleting(false)}
        >
          {text.deletesEdit}
        </ConfirmationDialog>
      )}
    </div>
  );
}

interface Props {
  conversationId: string;
  activeCheckpointId: string | undefined;
  after?: string | null;
}

/** Lists the edited summaries other than `activeCheckpointId`, so that their text can be recovered or deleted. */
export function EditedSummaries({ after, ...props }: Props): ReactNode {
  const { conversationId, activeCheckpointId } = props;
  const { data, error, refresh } = useLiveQuery(
    useEditedSummariesQuery({ variables: { conversationId, after } }),
    createContextChangeFilter(conversationId),
  );
  const page = data?.conversation?.editedCheckpoints;
  return (
    <>
      {error && <ErrorCallout error={error} onRetry={refresh} />}
      {page?.nodes
        .filter(({ id }) => id !== activeCheckpointId)
        .map((checkpoint) => (
          <EditedSummary key={checkpoint.id} conversationId={conversationId} checkpoint={checkpoint} />
        ))}
      {page?.pageInfo.hasNextPage && (
        <NextPage>
          <EditedSummaries {...props} after={page.pageInfo.endCursor} />
        </NextPage>
      )}
    </>
  );
}
