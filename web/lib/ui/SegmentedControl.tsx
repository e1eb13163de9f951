import type { ReactNode } from 'react';

interface Props<Value> {
  label: string;
  options: Value[];
  getLabel: (option: Value) => string;
  value: Value;
  onChange: (value: Value) => void;
}

/** Switches between a few views of the same data. */
export function SegmentedControl<Value>({
  label,
  options,
  getLabel,
  value,
  onChange,
}: Props<Value>): ReactNode {
  return (
    <div className="segments" role="group" aria-label={label}>
      {options.map((option, index) => (
        <button key={index} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {getLabel(option)}
        </button>
      ))}
    </div>
  );
}
