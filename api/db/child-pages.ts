// Pages the rows of one parent, newest first, with a query plan that does not depend on statistics.
import { decodeIdCursor } from '../lib/cursors.ts';
import { MAX_UUID } from '../lib/ids.ts';
import { resolvePageSize, toForwardPage, type ForwardPageArgs, type Page } from '../lib/paging.ts';
import type { Queryable } from './database.ts';
import { empty, raw, sql, type Sql } from './sql.ts';

export interface ChildRange {
  table: string;
  /** The first column of an index, whose second column should be `id`, and its value. */
  parent: [column: string, value: string | boolean];
  condition?: Sql;
  cursorKind: Parameters<typeof decodeIdCursor>[0];
}

/** Loads rows with the given arguments of Prisma's `findMany`. */
type RowLoader<Row> = (query: { where: { id: { in: string[] } }; orderBy: { id: 'desc' } }) => Promise<Row[]>;

/**
 * Returns the ids of a page, and one more if another page follows. The parent is bounded as a range, because the
 * planner drops a column with an equality from the order, and can then scan the primary key through the rows of
 * every other parent.
 */
export async function listChildIds(
  db: Queryable,
  { table, parent: [columnName, value], condition, cursorKind }: ChildRange,
  { first, after }: ForwardPageArgs,
): Promise<string[]> {
  const column = raw(columnName);
  const beforeId = after ? decodeIdCursor(cursorKind, after) : MAX_UUID;
  const rows = await db.query<{ id: string }>(sql`
    SELECT id FROM ${raw(table)} WHERE ${column} >= ${value} AND (${column}, id) < (${value}, ${beforeId})
      ${condition ? sql`AND ${condition}` : empty}
    ORDER BY ${column} DESC, id DESC LIMIT ${resolvePageSize(first) + 1}`);
  return rows.map(({ id }) => id);
}

export async function loadPageRows<Row>(page: Page<string>, loadRows: RowLoader<Row>): Promise<Page<Row>> {
  const query = { where: { id: { in: page.items } }, orderBy: { id: 'desc' as const } };
  return { ...page, items: page.items.length === 0 ? [] : await loadRows(query) };
}

export async function readChildPage<Row>(
  db: Queryable,
  range: ChildRange,
  args: ForwardPageArgs,
  loadRows: RowLoader<Row>,
): Promise<Page<Row>> {
  return loadPageRows(toForwardPage(await listChildIds(db, range, args), args), loadRows);
}
