import { Plus, SlidersHorizontal, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { v4 as uuid } from 'uuid';
import { useRerollMessageMutation, type SamplingInput } from '../../generated.ts';
import { publishChange } from '../../lib/sync/changes.ts';
import { Button, IconButton } from '../../lib/ui/Button.tsx';
import { Dialog } from '../../lib/ui/Dialog.tsx';
import { ErrorCallout, Loading } from '../../lib/ui/Status.tsx';
import { ModelPicker } from '../../models/ModelPicker.tsx';
import { useModelLabel, useModels } from '../../models/Models.tsx';
import { Candidate } from './Candidate.tsx';
import { RerollSettingsDialog } from './RerollSettingsDialog.tsx';
import { useText } from './text.ts';
import './swipes.css';

const MAX_MODELS = 4;
/** The default selection for the next time that the dialog opens. */
let lastSelectedModels: string[] | undefined;

interface Choice {
  model: string;
  /** If undefined, the conversation's settings apply. */
  sampling?: SamplingInput;
}

interface Run extends Choice {
  /** Reused on retry, so that a lost response does not start a second reply. */
  idempotencyKey: string;
  swipeId?: string;
  error?: Error;
}

interface ModelChoiceProps {
  conversationId: string;
  onStart: (choices: Choice[]) => void;
}

function ModelChoice({ conversationId, onStart }: ModelChoiceProps): ReactNode {
  const text = useText();
  const getModelLabel = useModelLabel();
  const { data } = useModels();
  const availableModels = [
    ...new Set(data ? [data.defaultModel, ...data.models.map(({ id }) => id)] : []),
  ].filter(Boolean);
  const [editedChoices, setChoices] = useState<Choice[]>();
  const [settingsIndex, setSettingsIndex] = useState<number>();
  const choices =
    editedChoices ?? (lastSelectedModels ?? availableModels.slice(0, 2)).map((model): Choice => ({ model }));
  const nextModel =
    availableModels.find((id) => choices.every(({ model }) => model !== id)) ?? availableModels[0];

  return (
    <>
      <p className="soft">{text.modelsIntro}</p>
      <ul className="model-choice">
        {choices.map(({ model, sampling }, index) => (
          <li key={index} className="row">
            <ModelPicker
              isField
              value={model}
              onChange={(id) => setChoices(choices.with(index, { model: id, sampling }))}
            />
            {sampling && <span className="chip good">{text.customized}</span>}
            <IconButton
              icon={SlidersHorizontal}
              label={text.modelSettings(getModelLabel(model))}
              onClick={() => setSettingsIndex(index)}
            />
            {choices.length > 1 && (
              <IconButton
                icon={X}
                label={text.removeModel(getModelLabel(model))}
                onClick={() => setChoices(choices.toSpliced(index, 1))}
              />
            )}
            {index === settingsIndex && (
              <RerollSettingsDialog
                conversationId={conversationId}
                model={model}
                sampling={sampling}
                onChange={(changed) => setChoices(choices.with(index, { model, sampling: changed }))}
                onClose={() => setSettingsIndex(undefined)}
              />
            )}
          </li>
        ))}
      </ul>
      <div className="row end">
        <Button
          disabled={!nextModel || choices.length === MAX_MODELS}
          onClick={() => setChoices([...choices, { model: nextModel! }])}
        >
          <Plus />
          {text.addModel}
        </Button>
        <Button tone="primary" disabled={choices.length === 0} onClick={() => onStart(choices)}>
          {text.start}
        </Button>
      </div>
    </>
  );
}

interface Props {
  conversationId: string;
  messageId: string;
  onClose: () => void;
}

export default function ModelsDialog({ conversationId, messageId, onClose }: Props): ReactNode {
  const text = useText();
  const getModelLabel = useModelLabel();
  const [, reroll] = useRerollMessageMutation();
  const [runs, setRuns] = useState<Run[]>([]);
  const publishMessageChange = (): void =>
    publishChange({ kind: 'MESSAGE_UPDATED', conversationId, messageId });

  async function startRun({ model, sampling, idempotencyKey }: Run): Promise<void> {
    const { data, error } = await reroll({
      input: { messageId, model, sampling, idempotencyKey, background: true },
    });
    const result = { model, sampling, idempotencyKey, swipeId: data?.rerollMessage.reply.id, error };
    setRuns((current) => current.map((item) => (item.idempotencyKey === idempotencyKey ? result : item)));
    publishMessageChange();
  }

  async function startRuns(choices: Choice[]): Promise<void> {
    lastSelectedModels = choices.map(({ model }) => model);
    const planned = choices.map((choice) => ({ ...choice, idempotencyKey: uuid() }));
    setRuns(planned);
    // Sequential, so that swipe indexes match the column order. The replies still stream concurrently.
    for (const item of planned) await startRun(item);
  }

  function handleSelected(): void {
    publishMessageChange();
    onClose();
  }

  return (
    <Dialog title={text.modelsTitle} className={runs.length > 0 ? 'side-by-side' : ''} onClose={onClose}>
      {runs.length === 0 ? (
        <ModelChoice conversationId={conversationId} onStart={(choices) => void startRuns(choices)} />
      ) : (
        <div className="candidates">
          {runs.map((item) => (
            <section key={item.idempotencyKey} className="candidate" aria-label={getModelLabel(item.model)}>
              <h3 className="truncate" title={item.model}>
                {getModelLabel(item.model)}
              </h3>
              {item.swipeId ? (
                <Candidate swipeId={item.swipeId} onSelected={handleSelected} />
              ) : item.error ? (
                <ErrorCallout error={item.error} onRetry={() => void startRun(item)} />
              ) : (
                <Loading />
              )}
            </section>
          ))}
        </div>
      )}
    </Dialog>
  );
}
