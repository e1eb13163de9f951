import type { ReactNode } from 'react';
import { NewPasswordField } from '../../account/NewPasswordField.tsx';
import { useChangePasswordMutation } from '../../generated.ts';
import { FormDialog } from '../../lib/ui/Dialog.tsx';
import { InputField } from '../../lib/ui/Field.tsx';
import type { GetFormValue } from '../../lib/ui/Form.tsx';
import { showToast } from '../../lib/ui/Toasts.tsx';
import { useViewer } from '../../lib/viewer.ts';
import { useText } from './text.ts';

export function PasswordDialog({
  onSaved,
  onClose,
}: {
  onSaved: () => void;
  onClose: () => void;
}): ReactNode {
  const text = useText();
  const { email } = useViewer();
  const [, changePassword] = useChangePasswordMutation();

  async function submitPassword(getValue: GetFormValue): Promise<{ error?: Error }> {
    if (getValue('password') !== getValue('repeated')) return { error: new Error(text.mismatch) };
    return changePassword({
      input: { currentPassword: getValue('current'), newPassword: getValue('password') },
    });
  }

  function handleChanged(): void {
    showToast({ content: text.changed });
    onSaved();
  }

  return (
    <FormDialog
      title={text.changePassword}
      onClose={onClose}
      onSubmit={submitPassword}
      onDone={handleChanged}
    >
      {/* Tells a password manager which entry to update. */}
      <input hidden readOnly autoComplete="username" value={email} />
      <InputField
        label={text.currentPassword}
        name="current"
        type="password"
        autoComplete="current-password"
        required
      />
      <NewPasswordField />
      <InputField
        label={text.repeatPassword}
        name="repeated"
        type="password"
        autoComplete="new-password"
        required
      />
    </FormDialog>
  );
}
