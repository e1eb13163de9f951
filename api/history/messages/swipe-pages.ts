import { createCompositeKeyLoader } from '../../db/batch-loader.ts';
import { buildRowTable } from '../../db/columns.ts';
import type { Database } from '../../db/database.ts';
import { sql } from '../../db/sql.ts';
import type { Message, Swipe } from '../../domain/records.ts';
import { decodeNumberCursor, encodeCursor } from '../../lib/cursors.ts';
import {
  resolvePageSize,
  toForwardPage,
  truncatePageToBytes,
  type ForwardPageArgs,
  type Page,
} from '../../lib/paging.ts';
import { UNLIMITED_BUDGET, type ReadBudget } from '../../lib/read-budget.ts';
import {
  loadSwipeContent,
  SIZED_SWIPE_COLUMNS,
  sumLoadedBytes,
  type SizedRow,
} from '../storage/lazy-content.ts';
import { SHORT_BYTES } from '../storage/row-sizes.ts';
import type { SwipeRow } from '../storage/rows.ts';

export function encodeSwipeCursor({ number }: Swipe): string {
  return encodeCursor('swipe', number);
}

type SwipeRange = { messageId: string; firstNumber: number; firstIndex: number; limit: number };

/** All messages of a page share one query. */
const loadRange = createCompositeKeyLoader(async (db, keys: SwipeRange[]) => {
  const ranges = buildRowTable(
    'range',
    {
      key_index: ['int', (_key, index) => index],
      message_id: ['uuid', (key) => key.messageId],
      first_number: ['int', (key) => key.firstNumber],
      first_index: ['int', (key) => key.firstIndex],
      row_limit: ['int', (key) => key.limit],
    },
    keys,
  );
  const rows = await db.query<SizedRow<SwipeRow> & { keyIndex: number }>(sql`
    SELECT key_index, ${SIZED_SWIPE_COLUMNS} FROM ${ranges}, LATERAL (
      SELECT * FROM swipes WHERE message_id = range.message_id AND number >= first_number AND index >= first_index
      ORDER BY number LIMIT row_limit) s
    ORDER BY s.number`);
  const rowsByKeyIndex = Map.groupBy(rows, ({ keyIndex }) => keyIndex);
  return keys.map((key, index) => [key, rowsByKeyIndex.get(index) ?? []] as const);
});

function readSizedSwipeRows(
  db: Database,
  budget: ReadBudget,
  { id, swipeCount }: Message,
  { number, index }: Pick<Swipe, 'number' | 'index'>,
  limit: number,
): Promise<SizedRow<SwipeRow>[]> {
  return budget.read(
    Math.min(limit, swipeCount) * SHORT_BYTES,
    async () => (await loadRange(db, { messageId: id, firstNumber: number, firstIndex: index, limit }))!,
    sumLoadedBytes,
  );
}

async function readPage(
  db: Database,
  budget: ReadBudget,
  message: Message,
  start: Pick<Swipe, 'number' | 'index'>,
  args: ForwardPageArgs,
): Promise<Page<Swipe>> {
  const rows = await readSizedSwipeRows(db, budget, message, start, resolvePageSize(args.first) + 1);
  const page = truncatePageToBytes(toForwardPage(rows, args));
  return { ...page, items: await loadSwipeContent(db, page.items, budget) };
}

export async function listSwipes(
  db: Database,
  message: Message,
  args: ForwardPageArgs & { fromIndex?: number | null },
  budget: ReadBudget = UNLIMITED_BUDGET,
): Promise<Page<Swipe>> {
  const from = args.after == null ? 0 : decodeNumberCursor('swipe', args.after) + 1;
  const index = Math.max(0, args.fromIndex ?? 0);
  const page =
    message.swipeCount === 1
      ? toForwardPage(
          message.selectedSwipe.number >= from && index === 0 ? [message.selectedSwipe] : [],
          args,
        )
      : await readPage(db, budget, message, { number: Math.max(from, index), index }, args);
  return { ...page, hasPrevious: page.hasPrevious || index > 0, countItems: () => message.swipeCount };
}

export async function findSwipeAtIndex(
  db: Database,
  message: Message,
  index: number,
  budget: ReadBudget = UNLIMITED_BUDGET,
): Promise<Swipe | null> {
  if (index === message.selectedSwipe.index) return message.selectedSwipe;
  if (index < 0 || index >= message.swipeCount) return null;
  // A swipe's `number` is never below its `index`, so the scan can start at `index`.
  const rows = await readSizedSwipeRows(db, budget, message, { number: index, index }, 1);
  return (await loadSwipeContent(db, rows, budget))[0] ?? null;
}
