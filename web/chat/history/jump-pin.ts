import { findTextRange } from './find-text.ts';
import type { Pin } from './scroll-anchor.ts';

/** The distance between the top of the viewport and the target row. */
const ROW_OFFSET_PX = 48;
/** Styled in history.css. */
const HIGHLIGHT_NAME = 'search-match';

export function clearMatchHighlight(): void {
  CSS.highlights.delete(HIGHLIGHT_NAME);
}

function highlightMatch(range: Range): void {
  CSS.highlights.set(HIGHLIGHT_NAME, new Highlight(range));
  const container = range.startContainer.parentElement?.closest('pre, .markdown-table');
  if (!container) return;
  const overflow = range.getBoundingClientRect().right - container.getBoundingClientRect().right;
  if (overflow > 0) container.scrollLeft += overflow + container.clientWidth / 2;
}

/**
 * Returns a pin that aligns `row` near the top of `scroller`. If that leaves `matchText` below the middle of
 * the viewport, the pin centres the match.
 */
export function createJumpPin(scroller: HTMLElement, row: Element, matchText: string | undefined): Pin {
  let match: Range | undefined;
  return () => {
    if (!row.isConnected) return undefined;
    // The text nodes are replaced when another swipe loads and when code is highlighted.
    if (matchText && (!match || match.collapsed)) {
      match = findTextRange(row.querySelectorAll('.message-parts > .markdown'), matchText);
      if (match) highlightMatch(match);
    }
    const { top, height } = scroller.getBoundingClientRect();
    const rowCorrection = row.getBoundingClientRect().top - top - ROW_OFFSET_PX;
    if (!match) return rowCorrection;
    return Math.max(rowCorrection, match.getBoundingClientRect().top - top - height / 2);
  };
}
