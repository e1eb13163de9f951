import { buildRowTable } from '../../db/columns.ts';
import type { Database } from '../../db/database.ts';
import { sql } from '../../db/sql.ts';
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
import { selectSegmentAtIndex } from '../storage/ancestors.ts';
import { loadMessageContent, readSizedMessageRows } from '../storage/lazy-content.ts';
import { sumBytes } from '../storage/row-sizes.ts';
import { selectMessagesById } from '../storage/rows.ts';
import type { SegmentSummary } from './segment-tree.ts';
import { loadTree } from './segments.ts';

export interface Branch extends SegmentSummary {
  firstMessage: Message;
  lastMessage: Message;
}

export function encodeBranchCursor({ id }: Branch): string {
  return encodeCursor('branch', id);
}

/** Reads all segments of the conversation, and two messages for each branch on the page. */
export async function listBranchMap(
  db: Database,
  conversation: Conversation,
  args: ForwardPageArgs,
  budget: ReadBudget = UNLIMITED_BUDGET,
): Promise<Page<Branch>> {
  const summaries = (await loadTree(db, conversation.id))!.listDepthFirst(conversation.leafId);
  const afterId = args.after == null ? null : decodeNumberCursor('branch', args.after);
  const start = summaries.findIndex(({ id }) => id === afterId) + 1;
  if (afterId !== null && start === 0)
    throw createInputError(
      'The branch that the cursor in after refers to has been deleted. Read branchMap again without a cursor.',
      'after',
    );
  const fullPage = toForwardPage(summaries.slice(start, start + resolvePageSize(args.first) + 1), args);

  const segmentMessages = sql`SELECT id FROM messages WHERE conversation_id = ${conversation.id} AND segment_id = branch.id`;
  const rows = await readSizedMessageRows(
    db,
    selectMessagesById(sql`
      SELECT found.id FROM ${buildRowTable<SegmentSummary>('branch', { id: ['int', ({ id }) => id] }, fullPage.items)},
        LATERAL ((${segmentMessages} ORDER BY position LIMIT 1) UNION (${segmentMessages} ORDER BY position DESC LIMIT 1)) found`),
    budget,
    2 * fullPage.items.length,
  );
  const rowsBySegment = Map.groupBy(rows, ({ segmentId }) => segmentId);
  const getRows = ({ id }: SegmentSummary): typeof rows => rowsBySegment.get(id) ?? [];
  const page = truncatePageToBytes({
    ...fullPage,
    items: fullPage.items.map((branch) => ({ ...branch, bytes: sumBytes(getRows(branch)) })),
  });
  const endMessages = await loadMessageContent(db, page.items.flatMap(getRows), budget);
  const items = page.items.flatMap((branch) => {
    const messages = endMessages.filter(({ segmentId }) => segmentId === branch.id);
    // An empty conversation has one segment, with no messages.
    return messages[0] ? [{ ...branch, firstMessage: messages[0], lastMessage: messages.at(-1)! }] : [];
  });
  return {
    ...page,
    items,
    countItems: () => summaries.filter(({ messageCount }) => messageCount > 0).length,
  };
}

/** Messages do not store their index, so this scans the path index from the nearer end of one segment. */
export async function findMessageAtIndex(
  db: Database,
  conversation: Conversation,
  index: number,
  budget: ReadBudget = UNLIMITED_BUDGET,
): Promise<Message | null> {
  if (index < 0 || index >= conversation.messageCount) return null;
  const path = { conversationId: conversation.id, leafId: conversation.leafId };
  const [branch] = await db.query<{ segmentId: number; startIndex: number; messageCount: number }>(
    selectSegmentAtIndex(path, index),
  );
  if (!branch) throw createNotFoundError('branch');
  const countBefore = index - branch.startIndex;
  const countAfter = branch.messageCount - 1 - countBefore;
  // A message was deleted after `conversation` was read.
  if (countAfter < 0) return null;
  const rows = await readSizedMessageRows(
    db,
    selectMessagesById(sql`
      SELECT id FROM messages WHERE conversation_id = ${conversation.id} AND segment_id = ${branch.segmentId}
      ORDER BY ${countBefore <= countAfter ? sql`position` : sql`position DESC`} OFFSET ${Math.min(countBefore, countAfter)} LIMIT 1`),
    budget,
  );
  return (await loadMessageContent(db, rows, budget))[0] ?? null;
}
