import { useEffect, useState } from 'react';

const DEBOUNCE_MS = 200;

/** Returns `value` after it has been unchanged for `DEBOUNCE_MS`. */
export function useDebouncedValue<Value extends string | number>(value: Value): Value {
  const [debouncedValue, setDebouncedValue] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setDebouncedValue(value), DEBOUNCE_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return debouncedValue;
}
