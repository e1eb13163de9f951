import type { ReactNode } from 'react';
import { useConversationQuery, type SamplingInput } from '../../generated.ts';
import { Dialog } from '../../lib/ui/Dialog.tsx';
import { Form, type GetFormValue } from '../../lib/ui/Form.tsx';
import { PendingState } from '../../lib/ui/Status.tsx';
import { useModelLabel } from '../../models/Models.tsx';
import { readSampling } from '../sampling/form-values.ts';
import { SamplingFields } from '../sampling/SamplingFields.tsx';
import { useText } from './text.ts';

interface Props {
  conversationId: string;
  model: string;
  /** If undefined, the form starts with the conversation's settings. */
  sampling: SamplingInput | undefined;
  onChange: (sampling: SamplingInput) => void;
  onClose: () => void;
}

/** Edits the settings of one reroll. The conversation's settings are not changed. */
export function RerollSettingsDialog({
  conversationId,
  model,
  sampling,
  onChange,
  onClose,
}: Props): ReactNode {
  const text = useText();
  const getModelLabel = useModelLabel();
  const [{ data, error }, refetch] = useConversationQuery({ variables: { id: conversationId } });
  const initialSampling = sampling ?? data?.conversation?.sampling;

  async function applySettings(getValue: GetFormValue): Promise<object> {
    onChange(readSampling(getValue));
    return {};
  }

  return (
    <Dialog title={text.modelSettings(getModelLabel(model))} onClose={onClose}>
      {initialSampling ? (
        <Form submitLabel={text.apply} onSubmit={applySettings} onDone={onClose} onCancel={onClose}>
          <p className="soft">{text.modelSettingsIntro}</p>
          <SamplingFields model={model} sampling={initialSampling} />
        </Form>
      ) : (
        <PendingState error={error} onRetry={() => refetch()} />
      )}
    </Dialog>
  );
}
