import type { ReactNode } from 'react';
import { InputField } from '../lib/ui/Field.tsx';
import { useText } from './text.ts';

export function NewPasswordField({ label }: { label?: string }): ReactNode {
  const text = useText();
  return (
    <InputField
      label={label ?? text.newPassword}
      hint={text.passwordRule}
      name="password"
      type="password"
      autoComplete="new-password"
      required
    />
  );
}
