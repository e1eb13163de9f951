import { type ComponentProps, type ReactNode, useId } from 'react';

interface Labelled {
  label: string;
  hint?: string;
}

interface ControlProps {
  id: string;
  className: string;
  'aria-describedby': string | undefined;
}

function Field({
  label,
  hint,
  control,
}: Labelled & { control: (props: ControlProps) => ReactNode }): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {control({ id, className: 'input', 'aria-describedby': hint && `${id}-hint` })}
      {hint && (
        <p id={`${id}-hint`} className="soft">
          {hint}
        </p>
      )}
    </div>
  );
}

/** The range of GraphQL's `Int`. Outside it, the server responds with a variable coercion error. */
const INT_RANGE = { min: -(2 ** 31), max: 2 ** 31 - 1 };

export function InputField({ label, hint, ...props }: Labelled & ComponentProps<'input'>): ReactNode {
  const range = props.type === 'number' && props.step === undefined ? INT_RANGE : undefined;
  return (
    <Field label={label} hint={hint} control={(control) => <input {...control} {...range} {...props} />} />
  );
}

export function TextAreaField({ label, hint, ...props }: Labelled & ComponentProps<'textarea'>): ReactNode {
  return <Field label={label} hint={hint} control={(control) => <textarea {...control} {...props} />} />;
}

export function SelectField({ label, hint, ...props }: Labelled & ComponentProps<'select'>): ReactNode {
  return <Field label={label} hint={hint} control={(control) => <select {...control} {...props} />} />;
}
