import { useEffect, useEffectEvent } from 'react';

/** Calls `listener` each time the window gains focus. */
export function useWindowFocus(listener: () => void): void {
  const onFocus = useEffectEvent(listener);
  useEffect(() => {
    const handleFocus = (): void => onFocus();
    addEventListener('focus', handleFocus);
    return () => removeEventListener('focus', handleFocus);
  }, []);
}
