import type { ReactNode } from 'react';
import { useCreateApiKeyMutation, type Scope } from '../../generated.ts';
import { Choice, Choices } from '../../lib/ui/Choices.tsx';
import { Dialog } from '../../lib/ui/Dialog.tsx';
import { InputField, SelectField } from '../../lib/ui/Field.tsx';
import { Form, type GetFormValue } from '../../lib/ui/Form.tsx';
import { Secret } from '../../lib/ui/Secret.tsx';
import { useViewer } from '../../lib/viewer.ts';
import { SCOPES } from './scopes.ts';
import { useText } from './text.ts';

const LIFETIMES_IN_DAYS = [7, 30, 90, 365];

function getExpiryTime(days: number): string {
  return new Date(Date.now() + days * 86_400_000).toISOString();
}

export function KeyDialog({ onSaved, onClose }: { onSaved: () => void; onClose: () => void }): ReactNode {
  const text = useText();
  const { isAdmin } = useViewer();
  const [{ data }, createKey] = useCreateApiKeyMutation();

  const submitKey = (getValue: GetFormValue): Promise<{ error?: Error }> =>
    createKey({
      input: {
        name: getValue('name'),
        scopes: [getValue('scope') as Scope],
        expiresAt: getValue('days') ? getExpiryTime(Number(getValue('days'))) : null,
      },
    }).finally(onSaved);

  if (data)
    return (
      <Dialog title={text.created} onClose={onClose}>
        <Secret value={data.createApiKey.secret} hint={text.secretHint} onClose={onClose} />
      </Dialog>
    );
  return (
    <Dialog title={text.add} onClose={onClose}>
      <Form submitLabel={text.create} onSubmit={submitKey} onCancel={onClose}>
        <InputField
          label={text.name}
          name="name"
          placeholder={text.nameExample}
          autoComplete="off"
          required
        />
        <Choices legend={text.scope}>
          {SCOPES.filter((scope) => isAdmin || scope !== 'ADMIN').map((scope) => (
            <Choice
              key={scope}
              type="radio"
              name="scope"
              value={scope}
              defaultChecked={scope === 'READ'}
              {...text.scopes[scope]}
            />
          ))}
        </Choices>
        <SelectField label={text.expires} name="days" defaultValue={90}>
          {LIFETIMES_IN_DAYS.map((days) => (
            <option key={days} value={days}>
              {text.inDays(days)}
            </option>
          ))}
          <option value="">{text.never}</option>
        </SelectField>
      </Form>
    </Dialog>
  );
}
