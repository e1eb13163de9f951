import { useState } from 'react';
import type { GetFormValue } from './Form.tsx';

interface InitialValues<Name extends string> {
  initialValues: Record<Name, string>;
  /** Returns undefined if the control `name` still has its initial value. */
  readChange: (getValue: GetFormValue, name: Name) => string | undefined;
}

/** Keeps the `values` that a form opened with, so that saving does not revert a change made elsewhere since. */
export function useInitialValues<Name extends string>(values: Record<Name, string>): InitialValues<Name> {
  const [initialValues] = useState(values);
  return {
    initialValues,
    readChange: (getValue, name) => (getValue(name) === initialValues[name] ? undefined : getValue(name)),
  };
}
