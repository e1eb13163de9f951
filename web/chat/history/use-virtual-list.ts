import { type RefObject, useEffectEvent, useLayoutEffect, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import { clearMatchHighlight, createJumpPin } from './jump-pin.ts';
import { ScrollAnchor } from './scroll-anchor.ts';
import { listenForPins, listenForTouchScroll } from './scroll-events.ts';

/** Rows within this distance of the viewport are rendered. The others are empty placeholders. */
const OVERSCAN_PX = 500;

interface Options {
  rows: { id: string }[];
  canFollow: boolean;
  /** The list opens at this row, or at its end if undefined. */
  initialRowId: string | undefined;
  /** Text in the initial row to highlight and scroll to. */
  matchText: string | undefined;
  onVisibleRange: (firstIndex: number, lastIndex: number) => void;
}

interface VirtualList {
  scrollerRef: RefObject<HTMLDivElement | null>;
  sizerRef: RefObject<HTMLDivElement | null>;
  /** Must have one `.history-row` child per row, with the row's id in `data-id`. */
  listRef: RefObject<HTMLDivElement | null>;
  renderedIds: ReadonlySet<string>;
  isFollowing: boolean;
  followEnd: () => void;
}

/** Selects the rows to render, and runs a `ScrollAnchor` after every scroll and layout change. */
export function useVirtualList(options: Options): VirtualList {
  const { rows, canFollow, initialRowId, matchText, onVisibleRange } = options;
  const scrollerRef = useRef<HTMLDivElement>(null);
  const sizerRef = useRef<HTMLDivElement>(null);
  const listRef = useRef<HTMLDivElement>(null);
  const anchorRef = useRef<ScrollAnchor>(null);
  const [renderedIds, setRenderedIds] = useState<ReadonlySet<string>>(new Set());
  const [isFollowing, setFollowing] = useState(!initialRowId);

  function updateLayout(): void {
    const anchor = anchorRef.current;
    if (!anchor) return;
    anchor.canFollow = canFollow;
    const { rows: rowBounds, viewport } = anchor.update();
    const ids = new Set<string>();
    for (const { element, isRendered, top, bottom } of rowBounds) {
      if (bottom > viewport.top - OVERSCAN_PX && top < viewport.bottom + OVERSCAN_PX)
        ids.add(element.dataset.id!);
      else if (isRendered) element.style.setProperty('--measured-height', `${bottom - top}px`);
    }
    if (ids.size !== renderedIds.size || [...ids].some((id) => !renderedIds.has(id))) setRenderedIds(ids);
    setFollowing(anchor.isFollowing);
    onVisibleRange(
      rowBounds.findIndex(({ bottom }) => bottom > viewport.top),
      rowBounds.findLastIndex(({ top }) => top < viewport.bottom),
    );
  }
  const onLayoutChange = useEffectEvent(updateLayout);

  const createAnchor = useEffectEvent((scroller: HTMLElement, list: HTMLElement) => {
    const anchor = new ScrollAnchor(scroller, sizerRef.current!, list);
    const initialRow = list.children[rows.findIndex(({ id }) => id === initialRowId)];
    if (initialRow) anchor.setPin(createJumpPin(scroller, initialRow, matchText));
    else anchor.followEnd();
    return anchor;
  });

  useLayoutEffect(() => {
    const scroller = scrollerRef.current!;
    const list = listRef.current!;
    const anchor = (anchorRef.current = createAnchor(scroller, list));
    const controller = new AbortController();
    const { signal } = controller;
    // Renders synchronously, so that a long scroll does not paint placeholders.
    scroller.addEventListener('scroll', () => flushSync(() => onLayoutChange()), { signal });
    listenForPins(scroller, anchor, signal);
    listenForTouchScroll(scroller, anchor, () => onLayoutChange(), signal);
    const observer = new ResizeObserver(() => onLayoutChange());
    observer.observe(scroller);
    observer.observe(list);
    return () => {
      observer.disconnect();
      controller.abort();
      clearMatchHighlight();
    };
  }, []);
  // oxlint-disable-next-line react/set-state-in-effect -- the rows to render depend on measured layout
  useLayoutEffect(() => onLayoutChange(), [rows, canFollow, renderedIds]);

  function followEnd(): void {
    anchorRef.current?.followEnd();
    updateLayout();
  }

  return { scrollerRef, sizerRef, listRef, renderedIds, isFollowing, followEnd };
}
