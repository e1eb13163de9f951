import { type ComponentProps, type ReactNode, useId } from 'react';
import './choices.css';

export function Choices({ legend, children }: { legend: string; children: ReactNode }): ReactNode {
  return (
    <fieldset className="choices">
      <legend>{legend}</legend>
      {children}
    </fieldset>
  );
}

/** A checkbox or a radio button. */
export function Choice({
  label,
  hint,
  ...props
}: { label: string; hint?: string } & ComponentProps<'input'>): ReactNode {
  const id = useId();
  return (
    <label className="choice">
      <input aria-labelledby={id} aria-describedby={hint && `${id}-hint`} {...props} />
      <span id={id}>{label}</span>
      {hint && (
        <span id={`${id}-hint`} className="soft">
          {hint}
        </span>
      )}
    </label>
  );
}
