// The first query for a page returns the size of every row, but the content of only short swipes. Long
// content is loaded after the page has been truncated to its byte limit, so a typical page needs one query.
import type { Queryable } from '../../db/database.ts';
import { raw, sql, type Sql } from '../../db/sql.ts';
import type { Message, Swipe } from '../../domain/records.ts';
import { UNLIMITED_BUDGET, type ReadBudget } from '../../lib/read-budget.ts';
import { readMessages } from './path.ts';
import { MESSAGE_BYTES, SHORT_BYTES, sumBytes, SWIPE_BYTES } from './row-sizes.ts';
import {
  joinById,
  selectWithSwipes,
  SWIPE_COLUMNS,
  SWIPE_DETAIL_COLUMNS,
  toMessage,
  toSwipe,
  type MessageRow,
  type SwipeRow,
} from './rows.ts';

const IS_SHORT = raw(`s.bytes <= ${SHORT_BYTES}`);
const SHORT_CONTENT = sql`
  ${SWIPE_DETAIL_COLUMNS}, CASE WHEN ${IS_SHORT} THEN s.text END AS text, CASE WHEN ${IS_SHORT} THEN s.layout END AS layout`;

/** `text` and `layout` are null for a long swipe. */
export type SizedRow<Row> = { bytes: number } & (
  Row | (Omit<Row, 'text' | 'layout'> & { text: null; layout: null })
);

export const SIZED_SWIPE_COLUMNS = sql`${SHORT_CONTENT}, ${SWIPE_BYTES} AS bytes`;
const SIZED_MESSAGE_COLUMNS = sql`${SHORT_CONTENT}, ${MESSAGE_BYTES} AS bytes`;

/** Returns rows oldest first. `messages` selects at most `maxRowCount` rows of that table. */
export async function readSizedMessageRows(
  db: Queryable,
  messages: Sql,
  budget: ReadBudget = UNLIMITED_BUDGET,
  maxRowCount = 1,
): Promise<SizedRow<MessageRow>[]> {
  const rows = await budget.read(
    maxRowCount * SHORT_BYTES,
    () => db.query<SizedRow<MessageRow>>(selectWithSwipes(messages, SIZED_MESSAGE_COLUMNS)),
    sumLoadedBytes,
  );
  return rows.sort((a, b) => a.position - b.position);
}

function hasContent<Row extends SwipeRow>(row: SizedRow<Row>): row is Row & { bytes: number } {
  return row.text !== null;
}

/** Returns the total size of the `rows` that include their content. */
export function sumLoadedBytes(rows: SizedRow<SwipeRow>[]): number {
  return sumBytes(rows.filter(hasContent));
}

/**
 * Converts `rows` to items, loading long ones with `readItems`. Omits a long row that was deleted
 * meanwhile.
 */
async function loadContent<Row extends SwipeRow, Item extends { id: string }>(
  rows: SizedRow<Row>[],
  budget: ReadBudget,
  getId: (row: SizedRow<Row>) => string,
  toItem: (row: Row) => Item,
  readItems: (keys: Sql) => Promise<Item[]>,
): Promise<Item[]> {
  if (rows.every(hasContent<Row>)) return rows.map(toItem);
  const longRows = rows.filter((row) => !hasContent(row));
  await budget.reserve(sumBytes(longRows));
  const keys = sql`SELECT unnest(${longRows.map(getId)}::uuid[])`;
  const longItems = new Map((await readItems(keys)).map((item) => [item.id, item]));
  return rows.flatMap((row) => (hasContent(row) ? toItem(row) : (longItems.get(getId(row)) ?? [])));
}

export function loadMessageContent(
  db: Queryable,
  rows: SizedRow<MessageRow>[],
  budget: ReadBudget = UNLIMITED_BUDGET,
): Promise<Message[]> {
  return loadContent(
    rows,
    budget,
    ({ messageId }) => messageId,
    toMessage,
    (keys) => readMessages(db, keys),
  );
}

/** Reads the swipes whose ids `keys` selects, in unspecified order. */
export async function readSwipes(db: Queryable, keys: Sql): Promise<Swipe[]> {
  const rows = await db.query<SwipeRow>(
    sql`SELECT ${SWIPE_COLUMNS} FROM (${keys}) keys (id) ${joinById('swipes', 's', 'keys.id')}`,
  );
  return rows.map(toSwipe);
}

export function loadSwipeContent(
  db: Queryable,
  rows: SizedRow<SwipeRow>[],
  budget: ReadBudget,
): Promise<Swipe[]> {
  return loadContent(
    rows,
    budget,
    ({ id }) => id,
    toSwipe,
    (keys) => readSwipes(db, keys),
  );
}
