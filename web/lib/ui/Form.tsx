import { type ReactNode, useState } from 'react';
import { Button } from './Button.tsx';
import { ErrorCallout } from './Status.tsx';
import { useCommonText } from './text.ts';

/** Returns the value of the form control `name`. */
export type GetFormValue = (name: string) => string;

export interface FormProps {
  submitLabel?: string;
  tone?: 'primary' | 'danger';
  /** A returned `error` is displayed in the form, and the input is preserved. */
  onSubmit: (getValue: GetFormValue) => Promise<{ error?: Error }>;
  onDone?: () => void;
  onCancel?: () => void;
  children: ReactNode;
}

export function Form({
  submitLabel,
  tone = 'primary',
  onSubmit,
  onDone,
  onCancel,
  children,
}: FormProps): ReactNode {
  const commonText = useCommonText();
  const [{ busy, error }, setState] = useState<{ busy: boolean; error?: Error }>({ busy: false });

  async function submitForm(data: FormData): Promise<void> {
    setState({ busy: true });
    const result = await onSubmit((name) => (data.get(name) as string | null) ?? '');
    setState({ busy: false, error: result.error });
    if (!result.error) onDone?.();
  }

  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        if (!busy) void submitForm(new FormData(event.currentTarget));
      }}
    >
      {children}
      {error && <ErrorCallout error={error} />}
      <div className="row end form-actions">
        {onCancel && <Button onClick={onCancel}>{commonText.cancel}</Button>}
        <Button type="submit" tone={tone} aria-disabled={busy}>
          {submitLabel ?? commonText.save}
        </Button>
      </div>
    </form>
  );
}
