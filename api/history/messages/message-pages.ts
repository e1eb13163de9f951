import type { Database } from '../../db/database.ts';
import { sql, type Sql } from '../../db/sql.ts';
import type { Conversation, Message } from '../../domain/records.ts';
import { decodeNumberCursor, encodeCursor } from '../../lib/cursors.ts';
import { createInputError, createNotFoundError } from '../../lib/errors.ts';
import {
  resolvePageSize,
  toForwardPage,
  truncatePageToBytes,
  type ForwardPageArgs,
  type Page,
} from '../../lib/paging.ts';
import { UNLIMITED_BUDGET, type ReadBudget } from '../../lib/read-budget.ts';
import type { Viewer } from '../../lib/viewer.ts';
import { MAX_POSITION, type Path } from '../storage/ancestors.ts';
import { loadMessageContent, readSizedMessageRows, type SizedRow } from '../storage/lazy-content.ts';
import { getMessage } from '../storage/lookups.ts';
import {
  selectAnyMessageFrom,
  selectIdsBefore,
  selectMessagesAfter,
  selectMessagesBefore,
} from '../storage/path.ts';
import { selectMessagesById, type MessageRow } from '../storage/rows.ts';
import { isOnActivePath } from '../tree/active-path.ts';
import { findLastActiveLeaf } from '../tree/last-active-leaf.ts';
import { findParentPosition, getPathLength, selectChildMessages } from '../tree/segments.ts';

export interface MessagePageArgs extends ForwardPageArgs {
  last?: number | null;
  before?: string | null;
  /** The id of a message to center the page on. */
  around?: string | null;
  /** The id of a message whose path is read instead of the active path. */
  through?: string | null;
}

export function encodeMessageCursor({ position }: Pick<Message, 'position'>): string {
  return encodeCursor('message', position);
}

function decodePosition(
  cursor: string | null | undefined,
  inputPath: string,
  defaultPosition: number,
): number {
  return cursor == null ? defaultPosition : decodeNumberCursor('message', cursor, inputPath);
}

async function hasRows(db: Database, keys: Sql): Promise<boolean> {
  return (await db.query(keys)).length > 0;
}

async function loadPageContent(
  db: Database,
  budget: ReadBudget,
  sizedPage: Page<SizedRow<MessageRow>>,
  anchor?: number,
): Promise<Page<Message>> {
  const page = truncatePageToBytes(sizedPage, anchor);
  return { ...sizedPage, ...page, items: await loadMessageContent(db, page.items, budget) };
}

/** Returns the most recently active path through `message`, and its number of messages. */
async function findPathThrough(
  db: Database,
  conversation: Conversation,
  message: Message,
): Promise<{ path: Path; length: number }> {
  const { id: conversationId, leafId, messageCount } = conversation;
  if (message.segmentId === leafId) return { path: { conversationId, leafId }, length: messageCount };
  if (await isOnActivePath(db, message)) return { path: { conversationId }, length: messageCount };
  const leaf = await findLastActiveLeaf(db, conversation, message);
  return { path: { conversationId, leafId: leaf.id }, length: getPathLength(leaf) };
}

export async function listMessages(
  db: Database,
  viewer: Viewer,
  conversation: Conversation,
  { first, last, after, before, around, through }: MessagePageArgs,
  budget: ReadBudget = UNLIMITED_BUDGET,
): Promise<Page<Message>> {
  if (first != null && last != null)
    throw createInputError(
      `first and last cannot be combined; received first: ${first}, last: ${last}.`,
      'last',
    );
  const size = last == null ? resolvePageSize(first) : resolvePageSize(last, 'last');
  const [from, to] = [decodePosition(after, 'after', 0), decodePosition(before, 'before', MAX_POSITION)];

  let path: Path = { conversationId: conversation.id };
  let length = conversation.messageCount;
  const countItems = (): number => length;
  const targetId = around ?? through;
  if (targetId != null) {
    const target = await getMessage(db, viewer, targetId, budget);
    if (target.conversationId !== conversation.id)
      throw createNotFoundError('message of this conversation', targetId);
    ({ path, length } = await findPathThrough(db, conversation, target));
    if (around != null) {
      if ((after ?? before ?? through) != null)
        throw createInputError('around cannot be combined with after, before or through.', 'around');
      return { ...(await readPageAround(db, budget, path, target.position, size)), countItems };
    }
  }

  if (first != null || (last == null && after != null)) {
    const [rows, hasPrevious] = await Promise.all([
      readSizedMessageRows(db, selectMessagesAfter(path, from, size + 1), budget, size + 1),
      from > 0 && hasRows(db, selectIdsBefore(path, from + 1, 1)),
    ]);
    const items = rows.filter(({ position }) => position < to).slice(0, size);
    return loadPageContent(db, budget, {
      items,
      hasPrevious,
      hasNext: rows.length > items.length,
      countItems,
    });
  }
  const [rows, hasNext] = await Promise.all([
    readSizedMessageRows(db, selectMessagesBefore(path, to, size + 1), budget, size + 1),
    to < MAX_POSITION && hasRows(db, selectAnyMessageFrom(path, to)),
  ]);
  const items = rows.slice(Math.max(0, rows.length - size)).filter(({ position }) => position > from);
  return loadPageContent(
    db,
    budget,
    { items, hasPrevious: rows.length > items.length, hasNext, countItems },
    items.length,
  );
}

/** Returns a page centered on `position`. Near an end of the path, more messages come from the other side. */
async function readPageAround(
  db: Database,
  budget: ReadBudget,
  path: Path,
  position: number,
  size: number,
): Promise<Page<Message>> {
  const rows = await readSizedMessageRows(
    db,
    sql`(${selectMessagesBefore(path, position, size + 1)}) UNION ALL (${selectMessagesAfter(path, position - 1, size + 1)})`,
    budget,
    2 * (size + 1),
  );
  const centerIndex = rows.filter((row) => row.position < position).length;
  const start = Math.max(0, Math.min(centerIndex - Math.floor(size / 2), rows.length - size));
  const items = rows.slice(start, start + size);
  return loadPageContent(
    db,
    budget,
    { items, hasPrevious: start > 0, hasNext: start + size < rows.length },
    centerIndex - start,
  );
}

/** Lists `message` and its siblings, oldest first. */
export async function listSiblingMessages(
  db: Database,
  message: Message,
  args: ForwardPageArgs,
  budget: ReadBudget = UNLIMITED_BUDGET,
): Promise<Page<Message>> {
  const from = decodePosition(args.after, 'after', 0);
  const countItems = (): number => message.branchCount;
  if (message.branchCount === 1)
    return { ...toForwardPage(message.position > from ? [message] : [], args), countItems };
  const fork = await findParentPosition(db, message);
  const limit = resolvePageSize(args.first) + 1;
  const keys = sql`
    SELECT id FROM (${selectChildMessages(message.conversationId, fork)}) siblings
    WHERE position > ${from} ORDER BY position LIMIT ${limit}`;
  const rows = await readSizedMessageRows(
    db,
    selectMessagesById(keys),
    budget,
    Math.min(limit, message.branchCount),
  );
  return loadPageContent(db, budget, { ...toForwardPage(rows, args), countItems });
}
