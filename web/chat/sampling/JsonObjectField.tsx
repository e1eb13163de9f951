import type { ReactNode } from 'react';
import { TextAreaField } from '../../lib/ui/Field.tsx';
import { useFormText } from './form-text.ts';

interface Props {
  label: string;
  hint?: string;
  name: string;
  placeholder: string;
  defaultValue: unknown;
}

/** A text area that blocks its form's submission unless it is blank or contains a JSON object. */
export function JsonObjectField({ defaultValue, ...props }: Props): ReactNode {
  const text = useFormText();

  function getValidationMessage(source: string): string {
    try {
      const value: unknown = JSON.parse(source.trim() ? source : '{}');
      return value instanceof Object && !Array.isArray(value) ? '' : text.notObject;
    } catch (error) {
      return text.invalidJson((error as SyntaxError).message);
    }
  }

  return (
    <TextAreaField
      {...props}
      className="input json-input"
      dir="ltr"
      spellCheck={false}
      autoCapitalize="off"
      defaultValue={defaultValue == null ? '' : JSON.stringify(defaultValue, null, 2)}
      onChange={({ target }) => target.setCustomValidity(getValidationMessage(target.value))}
    />
  );
}
