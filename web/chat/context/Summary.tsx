import { Pencil, SquarePen, Undo2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { navigate } from 'wouter/use-browser-location';
import {
  useEditSummaryMutation,
  useStartFromSummaryMutation,
  useUndoCheckpointMutation,
  type InspectedContextFragment,
} from '../../generated.ts';
import { Time } from '../../lib/i18n/Time.tsx';
import { Markdown } from '../../lib/markdown/Markdown.tsx';
import { paths } from '../../lib/paths.ts';
import { publishChange } from '../../lib/sync/changes.ts';
import { Button } from '../../lib/ui/Button.tsx';
import { ConfirmationDialog } from '../../lib/ui/Dialog.tsx';
import { TextAreaField } from '../../lib/ui/Field.tsx';
import { Form } from '../../lib/ui/Form.tsx';
import { ErrorCallout } from '../../lib/ui/Status.tsx';
import { useModelLabel } from '../../models/Models.tsx';
import { useDialogText } from './dialog-text.ts';

type Checkpoint = NonNullable<InspectedContextFragment['checkpoint']>;

export function Summary({
  conversationId,
  context: { checkpoint, summaryCut },
}: {
  conversationId: string;
  context: InspectedContextFragment;
}): ReactNode {
  const text = useDialogText();
  const getModelLabel = useModelLabel();
  const [, editSummary] = useEditSummaryMutation();
  const [, undoCheckpoint] = useUndoCheckpointMutation();
  const [startResult, startFromSummary] = useStartFromSummaryMutation();
  // Each holds the checkpoint that the user saw, as a newer one can arrive at any time.
  const [editing, setEditing] = useState<Checkpoint>();
  const [undoing, setUndoing] = useState<Checkpoint>();
  const publishCheckpointChange = (): void => publishChange({ kind: 'CHECKPOINT_CHANGED', conversationId });

  async function saveSummary(checkpointId: string, summary: string): Promise<{ error?: Error }> {
    if (checkpointId !== checkpoint?.id) return { error: new Error(text.superseded) };
    return editSummary({ input: { checkpointId, summary } }).finally(publishCheckpointChange);
  }

  async function startConversation(): Promise<void> {
    const { data } = await startFromSummary({ input: { conversationId } });
    if (data) navigate(paths.conversation(data.startFromSummary.conversation.id));
  }

  if (editing) {
    const close = (): void => setEditing(undefined);
    return (
      <Form
        onSubmit={(getValue) => saveSummary(editing.id, getValue('summary'))}
        onDone={close}
        onCancel={close}
      >
        <TextAreaField
          label={text.shares.summary}
          name="summary"
          rows={10}
          defaultValue={editing.summary}
          autoFocus
        />
      </Form>
    );
  }
  if (!checkpoint) return <p className="soft">{text.noSummary}</p>;
  return (
    <>
      <div className="context-summary" role="group" aria-label={text.shares.summary} tabIndex={0}>
        <Markdown source={checkpoint.summary} />
      </div>
      <p className="row soft">
        <span className="truncate">{text.writtenBy(getModelLabel(checkpoint.model))}</span>
        <Time value={checkpoint.createdAt} />
        {checkpoint.edited && <span className="chip">{text.edited}</span>}
      </p>
      {summaryCut && <p className="callout">{text.summaryTruncated}</p>}
      <div className="row context-actions">
        <Button onClick={() => setEditing(checkpoint)}>
          <Pencil />
          {text.edit}
        </Button>
        <Button onClick={() => setUndoing(checkpoint)}>
          <Undo2 />
          {text.undo}
        </Button>
        <Button disabled={startResult.fetching} onClick={() => void startConversation()}>
          <SquarePen />
          {text.startFrom}
        </Button>
      </div>
      {startResult.error && <ErrorCallout error={startResult.error} />}
      {undoing && (
        <ConfirmationDialog
          title={text.undoTitle}
          onConfirm={() =>
            undoCheckpoint({ input: { checkpointId: undoing.id } }).finally(publishCheckpointChange)
          }
          onClose={() => setUndoing(undefined)}
        >
          {text.undoWarning} {undoing.edited && <b>{text.deletesEdit}</b>}
        </ConfirmationDialog>
      )}
    </>
  );
}
