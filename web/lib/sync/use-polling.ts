import { useEffect, useEffectEvent } from 'react';

/**
 * Calls `refresh` every `intervalMs` while `isEnabled` and the tab is visible. For data that the event feed
 * does not cover.
 */
export function usePolling(refresh: () => void, intervalMs: number, isEnabled: boolean | undefined): void {
  const poll = useEffectEvent(() => document.hidden || refresh());
  useEffect(() => {
    if (!isEnabled) return undefined;
    const timer = setInterval(() => poll(), intervalMs);
    return () => clearInterval(timer);
  }, [intervalMs, isEnabled]);
}
