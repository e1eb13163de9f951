// The browser visits every child of an element that has changed, in layout and again in paint. Long content is
// therefore rendered in groups, of which only the last changes while a reply streams.

const MIN_PARAGRAPH_GROUP_LENGTH = 2000;
/** A delimiter that is still open at this length is assumed to be unmatched, as in "$5". */
const MAX_PARAGRAPH_GROUP_LENGTH = 8000;
/** Matches a line break, or a delimiter of inline markup that can span lines. */
const BREAK_OR_DELIMITER = /\n|\*+|`+|\$+|~~|[[\]]|\b_+|_+\b/g;

export function splitIntoGroups<Item>(items: Item[], groupSize: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / groupSize) }, (_, index) =>
    items.slice(index * groupSize, (index + 1) * groupSize),
  );
}

export function haveSameItems(first: unknown[], second: unknown[]): boolean {
  return first.length === second.length && first.every((item, index) => item === second[index]);
}

/** Splits a paragraph's `source` at line breaks that are outside inline markup, and omits those line breaks. */
export function splitParagraph(source: string): string[] {
  const groups: string[] = [];
  const openDelimiters = new Set<string>();
  let start = 0;
  for (const { 0: match, index } of source.matchAll(BREAK_OR_DELIMITER)) {
    if (match !== '\n') {
      const delimiter = match === ']' ? '[' : match[0]!;
      if (!openDelimiters.delete(delimiter)) openDelimiters.add(delimiter);
    } else if (
      index - start >=
      (openDelimiters.size > 0 ? MAX_PARAGRAPH_GROUP_LENGTH : MIN_PARAGRAPH_GROUP_LENGTH)
    ) {
      groups.push(source.slice(start, index));
      openDelimiters.clear();
      start = index + 1;
    }
  }
  return [...groups, source.slice(start)];
}
