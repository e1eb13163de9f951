import { createElementPin, type ScrollAnchor } from './scroll-anchor.ts';

/** A touch scroll has ended when the finger is up and no scroll event has fired for this long. */
const TOUCH_SCROLL_IDLE_MS = 150;

/** Pins the control in use when it is about to resize its message: a pager, a disclosure or an editor. */
export function listenForPins(scroller: HTMLElement, anchor: ScrollAnchor, signal: AbortSignal): void {
  function onClick({ target }: Event): void {
    // At the end of the list, the last message's version pager is already stationary, and the version
    // that it selects may be streaming.
    const isFollowed = anchor.isFollowing && (target as Element).closest('[data-last] .message-footer');
    const control = isFollowed ? null : (target as Element).closest('.pager, summary');
    anchor.setPin(control ? createElementPin(control) : undefined);
  }
  function onEdit({ target }: Event): void {
    const message = (target as Element).closest('.message:not([data-last])');
    if (message && target instanceof HTMLTextAreaElement) anchor.setPin(createElementPin(message));
  }
  scroller.addEventListener('click', onClick, { signal });
  scroller.addEventListener('focusin', onEdit, { signal });
  scroller.addEventListener('input', onEdit, { signal });
}

/** Sets `anchor.isTouchScrolling` from the start of a touch until its momentum ends, then calls `onEnd`. */
export function listenForTouchScroll(
  scroller: HTMLElement,
  anchor: ScrollAnchor,
  onEnd: () => void,
  signal: AbortSignal,
): void {
  let isTouching = false;
  let timer: ReturnType<typeof setTimeout> | undefined;

  function restartIdleTimer(): void {
    clearTimeout(timer);
    if (isTouching || !anchor.isTouchScrolling) return;
    timer = setTimeout(() => {
      anchor.isTouchScrolling = false;
      if (!signal.aborted) onEnd();
    }, TOUCH_SCROLL_IDLE_MS);
  }
  function onTouchEnd(): void {
    isTouching = false;
    restartIdleTimer();
  }
  function onTouchStart({ target }: Event): void {
    isTouching = anchor.isTouchScrolling = true;
    clearTimeout(timer);
    // Listens on `target`, because its events no longer bubble to `scroller` if it is unmounted.
    for (const type of ['touchend', 'touchcancel'])
      target?.addEventListener(type, onTouchEnd, { once: true });
  }
  scroller.addEventListener('touchstart', onTouchStart, { passive: true, signal });
  scroller.addEventListener('scroll', restartIdleTimer, { signal });
}
