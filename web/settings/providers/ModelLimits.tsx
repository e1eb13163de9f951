import { type ReactNode, useState } from 'react';
import { useModelLimitsQuery, useSetModelLimitsMutation } from '../../generated.ts';
import { publishChange } from '../../lib/sync/changes.ts';
import { Button } from '../../lib/ui/Button.tsx';
import { Dialog } from '../../lib/ui/Dialog.tsx';
import { InputField } from '../../lib/ui/Field.tsx';
import { Form, type GetFormValue } from '../../lib/ui/Form.tsx';
import { Section } from '../../lib/ui/Section.tsx';
import { PendingState } from '../../lib/ui/Status.tsx';
import { showToast } from '../../lib/ui/Toasts.tsx';
import { ModelPicker } from '../../models/ModelPicker.tsx';
import { useModels } from '../../models/Models.tsx';
import { useText } from './text.ts';

const LIMITS = ['contextWindow', 'maxOutputTokens'] as const;

function LimitsForm({ model, onClose }: { model: string; onClose: () => void }): ReactNode {
  const text = useText();
  const [{ data, error }, reexecute] = useModelLimitsQuery();
  const [, setLimits] = useSetModelLimitsMutation();
  if (!data) return <PendingState error={error} onRetry={() => reexecute()} />;
  const current = data.models.find(({ id }) => id === model);

  function saveLimits(getValue: GetFormValue): Promise<{ error?: Error }> {
    const [contextWindow, maxOutputTokens] = LIMITS.map((name) =>
      getValue(name) ? Number(getValue(name)) : null,
    );
    return setLimits({ input: { model, contextWindow, maxOutputTokens } });
  }

  function handleSaved(): void {
    publishChange(null);
    showToast({ content: text.limitsSaved(model) });
    onClose();
  }

  return (
    <Form onSubmit={saveLimits} onDone={handleSaved} onCancel={onClose}>
      <div key={model} className="field-grid">
        {LIMITS.map((name) => (
          <InputField
            key={name}
            label={text[name]}
            name={name}
            type="number"
            min={1}
            max={2 ** 31 - 1}
            defaultValue={current?.[name] ?? ''}
          />
        ))}
      </div>
      <p className="soft">{text.limitsHint}</p>
    </Form>
  );
}

export function ModelLimits(): ReactNode {
  const text = useText();
  const defaultModel = useModels().data?.defaultModel;
  const [model, setModel] = useState<string>();
  const close = (): void => setModel(undefined);
  return (
    <Section
      title={text.limits}
      description={text.limitsIntro}
      action={
        <Button disabled={!defaultModel} onClick={() => setModel(defaultModel)}>
          {text.setLimits}
        </Button>
      }
    >
      {model && (
        <Dialog title={text.limits} onClose={close}>
          <ModelPicker isField value={model} onChange={setModel} />
          <LimitsForm model={model} onClose={close} />
        </Dialog>
      )}
    </Section>
  );
}
