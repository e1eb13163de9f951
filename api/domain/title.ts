export const DEFAULT_TITLE = 'New conversation';

/** `truncateToTitle` reads only this many leading characters of `text`. */
export const TITLE_SOURCE_LENGTH = 1000;
const MAX_TITLE_LENGTH = 60;
/** Created on first use, because it loads ICU data. */
let graphemeSegmenter: Intl.Segmenter | undefined;

/** Returns the first line of `text`, truncated to `MAX_TITLE_LENGTH` at a word boundary if possible. */
export function truncateToTitle(text: string): string {
  const [firstLine = ''] = text.slice(0, TITLE_SOURCE_LENGTH).trimStart().toWellFormed().split('\n', 1);
  const line = firstLine.replace(/^#+ /, '').replaceAll(/\s+/g, ' ').trim();
  if (line.length <= MAX_TITLE_LENGTH) return line;
  graphemeSegmenter ??= new Intl.Segmenter();
  const end = graphemeSegmenter.segment(line).containing(MAX_TITLE_LENGTH)!.index;
  const lastSpace = line.lastIndexOf(' ', end);
  return `${line.slice(0, lastSpace > end / 2 ? lastSpace : end)}…`;
}
