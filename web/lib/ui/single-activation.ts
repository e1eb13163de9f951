import { type MouseEvent, useRef } from 'react';

/**
 * Wraps `onClick` so that only the first click of a double click activates a control. The second may hit a
 * different control that replaced the first, such as Stop in place of Send, so it is cancelled everywhere.
 */
export function withSingleClick<Event extends MouseEvent>(
  onClick: ((event: Event) => void) | undefined,
): (event: Event) => void {
  return (event) => {
    if (event.detail > 1) event.preventDefault();
    else onClick?.(event);
  };
}

/** Returns a function that runs `action`, or resolves to undefined without running it while an earlier one is pending. */
export function useSingleFlight(): <Result>(action: () => Promise<Result>) => Promise<Result | undefined> {
  const isPending = useRef(false);
  return async (action) => {
    if (isPending.current) return undefined;
    isPending.current = true;
    try {
      return await action();
    } finally {
      isPending.current = false;
    }
  };
}
