import type { Tokens } from 'marked';

/** The header line and the delimiter line. */
const HEADER_LINE_COUNT = 2;

/** Returns the body rows of `table`. Cells beyond the header's count, which GFM drops, join the last cell. */
export function getTableRows(table: Tokens.Table): Tokens.TableCell[][] {
  const lines = table.raw.split('\n').slice(HEADER_LINE_COUNT);
  return table.rows.map((cells, index) => {
    const sources = (lines[index] ?? '')
      .trim()
      .replace(/^\||(?<!\\)\|$/g, '')
      .split(/(?<!\\)\|/);
    if (sources.length <= cells.length) return cells;
    const text = sources.slice(cells.length - 1).join('|');
    return cells.with(-1, { ...cells.at(-1)!, text: text.trim() });
  });
}
