import { type ReactNode, useState } from 'react';
import {
  useCreateWebhookMutation,
  useUpdateWebhookMutation,
  type EventKind,
  type WebhookFieldsFragment,
} from '../../generated.ts';
import { Choice, Choices } from '../../lib/ui/Choices.tsx';
import { Dialog } from '../../lib/ui/Dialog.tsx';
import { InputField } from '../../lib/ui/Field.tsx';
import { Form, type GetFormValue } from '../../lib/ui/Form.tsx';
import { Secret } from '../../lib/ui/Secret.tsx';
import { useText } from './text.ts';

interface Props {
  webhook?: WebhookFieldsFragment;
  onSaved: () => void;
  onClose: () => void;
}

export function WebhookDialog({ webhook, onSaved, onClose }: Props): ReactNode {
  const text = useText();
  const [{ data }, create] = useCreateWebhookMutation();
  const [, update] = useUpdateWebhookMutation();
  const [isAllKinds, setAllKinds] = useState(!webhook?.kinds.length);
  const allKinds = Object.keys(text.kinds) as EventKind[];

  async function saveWebhook(getValue: GetFormValue): Promise<{ error?: Error }> {
    const kinds = allKinds.filter((kind) => getValue(kind));
    // The server treats an empty `kinds` list as all events.
    if (!isAllKinds && kinds.length === 0) return { error: new Error(text.chooseOne) };
    const input = { url: getValue('url'), name: getValue('name').trim() || null, kinds };
    const savePromise = webhook ? update({ input: { webhookId: webhook.id, ...input } }) : create({ input });
    return savePromise.finally(onSaved);
  }

  if (data)
    return (
      <Dialog title={text.secret} onClose={onClose}>
        <Secret value={data.createWebhook.secret} hint={text.secretHint} onClose={onClose} />
      </Dialog>
    );
  return (
    <Dialog title={webhook ? text.editWebhook : text.add} onClose={onClose}>
      <Form
        submitLabel={webhook ? undefined : text.create}
        onSubmit={saveWebhook}
        onDone={webhook && onClose}
        onCancel={onClose}
      >
        <InputField
          label={text.address}
          hint={text.addressHint}
          name="url"
          type="url"
          defaultValue={webhook?.url}
          placeholder="https://"
          required
        />
        <InputField label={text.name} name="name" defaultValue={webhook?.name ?? ''} autoComplete="off" />
        <Choices legend={text.events}>
          <Choice
            type="radio"
            name="events"
            label={text.allEvents}
            checked={isAllKinds}
            onChange={() => setAllKinds(true)}
          />
          <Choice
            type="radio"
            name="events"
            label={text.someEvents}
            checked={!isAllKinds}
            onChange={() => setAllKinds(false)}
          />
          {!isAllKinds && (
            <div className="webhook-kinds">
              {allKinds.map((kind) => (
                <Choice
                  key={kind}
                  type="checkbox"
                  name={kind}
                  label={text.kinds[kind]}
                  defaultChecked={webhook?.kinds.includes(kind)}
                />
              ))}
            </div>
          )}
        </Choices>
      </Form>
    </Dialog>
  );
}
