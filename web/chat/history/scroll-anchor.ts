/** A downward scroll that ends within this distance of the end resumes following. */
const FOLLOW_THRESHOLD_PX = 40;
/** `scrollTop` is fractional, while `scrollHeight` and `clientHeight` are rounded. */
const ROUNDING_TOLERANCE_PX = 2;

/** Returns the distance to scroll down to restore an element's position, or undefined if it was removed. */
export type Pin = () => number | undefined;

/** `top` and `bottom` are relative to the list, so scrolling does not change them. */
export interface RowBounds {
  element: HTMLElement;
  /** False for an empty placeholder. */
  isRendered: boolean;
  top: number;
  bottom: number;
}

export interface ListLayout {
  rows: RowBounds[];
  viewport: { top: number; bottom: number };
}

/** Returns a pin that keeps `element` at its current position on screen. */
export function createElementPin(element: Element): Pin {
  const { top } = element.getBoundingClientRect();
  return () => (element.isConnected ? element.getBoundingClientRect().top - top : undefined);
}

/**
 * The only code that corrects the message list's scroll offset. After a layout change it restores, in order
 * of priority: the pin, the end of the list if that is followed, or the first visible row.
 *
 * `list` is the only child of `sizer`, which is the only child of `scroller`. The `min-height` of `sizer`
 * decreases only in `update`, so the browser never clamps `scrollTop` because content shrank. Any other
 * change of `scrollTop` is therefore the user's.
 */
export class ScrollAnchor {
  isFollowing = false;
  /** False while newer messages exist that are not loaded. */
  canFollow = true;
  /** While true, row corrections are applied as a margin: writing `scrollTop` cancels momentum on iOS. */
  isTouchScrolling = false;

  readonly #scroller: HTMLElement;
  readonly #sizer: HTMLElement;
  readonly #list: HTMLElement;
  #pin: Pin | undefined;
  #rows: RowBounds[] = [];
  #scrollTop = 0;
  #deferredCorrection = 0;

  constructor(scroller: HTMLElement, sizer: HTMLElement, list: HTMLElement) {
    this.#scroller = scroller;
    this.#sizer = sizer;
    this.#list = list;
  }

  /** `pin` overrides the other anchors until the user scrolls. */
  setPin(pin: Pin | undefined): void {
    this.#detectUserScroll();
    this.#pin = pin;
  }

  /** Makes the next update scroll to the end. */
  followEnd(): void {
    this.setPin(undefined);
    this.isFollowing = true;
  }

  /** Call after every scroll and layout change, before paint. Returns the corrected layout. */
  update(): ListLayout {
    const scroller = this.#scroller;
    this.#detectUserScroll();
    const { scrollTop } = scroller;
    const { top: listTop, height: listHeight } = this.#list.getBoundingClientRect();

    const pinCorrection = this.#pin?.();
    const shouldFollow = this.isFollowing && this.canFollow && !this.#pin;
    const correction = shouldFollow ? listHeight : (pinCorrection ?? this.#getRowCorrection(listTop));
    const isDeferred = this.isTouchScrolling && !shouldFollow && !this.#pin;
    const totalCorrection = this.#deferredCorrection + correction;
    if (pinCorrection === undefined) this.#pin = undefined;

    this.#rows = ([...this.#list.children] as HTMLElement[]).map((element) => {
      const { top, bottom } = element.getBoundingClientRect();
      return { element, isRendered: element.hasChildNodes(), top: top - listTop, bottom: bottom - listTop };
    });
    this.#deferredCorrection = isDeferred ? totalCorrection : 0;
    this.#list.style.marginTop = `${-this.#deferredCorrection}px`;
    this.#sizer.style.minHeight = `${listHeight - this.#deferredCorrection}px`;
    // Skips redundant writes, which would cancel a smooth scroll.
    const distance = shouldFollow ? this.#getDistanceToEnd() : Math.abs(totalCorrection);
    if (!isDeferred && distance >= 1) scroller.scrollTop = scrollTop + totalCorrection;

    this.#scrollTop = scroller.scrollTop;
    this.isFollowing = this.canFollow && this.#getDistanceToEnd() < ROUNDING_TOLERANCE_PX;
    return { rows: this.#rows, viewport: this.#getViewport() };
  }

  /** If the user scrolled since the last call, releases the pin, and starts or stops following. */
  #detectUserScroll(): void {
    const { scrollTop } = this.#scroller;
    const delta = scrollTop - this.#scrollTop;
    this.#scrollTop = scrollTop;
    // A viewport that grows clamps `scrollTop`.
    const isClamped = delta < 0 && this.#getDistanceToEnd() < ROUNDING_TOLERANCE_PX;
    if (delta === 0 || isClamped) return;
    this.#pin = undefined;
    this.isFollowing = delta > 0 && (this.isFollowing || this.#getDistanceToEnd() < FOLLOW_THRESHOLD_PX);
  }

  /** Returns how far the anchor row has moved within the list since the last update. */
  #getRowCorrection(listTop: number): number {
    const viewport = this.#getViewport();
    const rows = this.#rows.filter(({ element }) => element.isConnected);
    const visibleRows = rows.filter(({ top, bottom }) => bottom > viewport.top && top < viewport.bottom);
    // A placeholder's height is an estimate, so a row that the user has already seen takes priority.
    const row =
      visibleRows.find(({ isRendered }) => isRendered) ??
      visibleRows[0] ??
      rows.findLast(({ top }) => top < viewport.top);
    if (!row) return 0;

    const { top, height } = row.element.getBoundingClientRect();
    const displacement = top - listTop - row.top;
    const hasShrunkOutOfView =
      row.isRendered && row.bottom > viewport.top && row.top + height <= viewport.top;
    if (!hasShrunkOutOfView) return displacement;
    return displacement + row.top + height - Math.min(row.bottom, viewport.bottom);
  }

  #getViewport(): ListLayout['viewport'] {
    const top = this.#scroller.scrollTop + this.#deferredCorrection;
    return { top, bottom: top + this.#scroller.clientHeight };
  }

  #getMaxScrollTop(): number {
    return this.#scroller.scrollHeight - this.#scroller.clientHeight;
  }

  #getDistanceToEnd(): number {
    return this.#getMaxScrollTop() - this.#scroller.scrollTop;
  }
}
