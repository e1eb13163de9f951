import { type ReactNode, useState } from 'react';
import { handleMutationResult } from '../lib/ui/Toasts.tsx';

interface Props {
  /** The accessible name, if the visible label is ambiguous. */
  name?: string;
  stored: boolean;
  onChange: (checked: boolean) => Promise<{ error?: Error }>;
  children: ReactNode;
}

/** A checkbox that saves on change, and reverts if saving fails. */
export function Toggle({ name, stored, onChange, children }: Props): ReactNode {
  const [checked, setChecked] = useState(stored);
  function saveChecked(nextChecked: boolean): void {
    setChecked(nextChecked);
    const savePromise = onChange(nextChecked);
    handleMutationResult(savePromise);
    void savePromise.then(({ error }) => error && setChecked(!nextChecked));
  }
  return (
    <label className="row tool-toggle">
      <input
        type="checkbox"
        aria-label={name}
        checked={checked}
        onChange={({ target }) => saveChecked(target.checked)}
      />
      {children}
    </label>
  );
}
