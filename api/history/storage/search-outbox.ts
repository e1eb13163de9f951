// A write only queues the ids of its swipes. The indexer consumes the queue, and searches scan the swipes
// that are still queued.
import { randomUUID } from 'node:crypto';
import { buildRowTable, type Columns } from '../../db/columns.ts';
import type { RowWriter, Transaction } from '../../db/database.ts';
import { sql } from '../../db/sql.ts';
import type { Part } from '../../domain/parts.ts';
import type { Swipe } from '../../domain/records.ts';
import { groupByBytes } from '../../lib/prefix.ts';
import { joinById } from './rows.ts';

export interface SearchBatch {
  id: string;
  newest: Date;
  swipeIds: string[];
  bytes: number;
}

/** The amount of text that the indexer or a search reads in one query. */
export const SEARCH_BATCH_BYTES = 256 * 1024;
/** The fixed cost of reading a row, which limits the row count of a batch of very short swipes. */
export const ROW_OVERHEAD_BYTES = 512;

export function getReadCost(text: string): number {
  return Buffer.byteLength(text) + ROW_OVERHEAD_BYTES;
}

function mayBeDocument(part: Part): boolean {
  return part.type === 'file' && !part.mediaType.startsWith('image/');
}

type QueuedBatch = { swipe: Swipe; bytes: number }[];

const BATCH_COLUMNS: Columns<QueuedBatch> = {
  id: ['uuid', () => randomUUID()],
  conversation_id: ['uuid', (batch) => batch[0]!.swipe.conversationId],
  message_ids: ['text', (batch) => `{${[...new Set(batch.map(({ swipe }) => swipe.messageId))].join()}}`],
  swipe_ids: ['text', (batch) => `{${batch.map(({ swipe }) => swipe.id).join()}}`],
  bytes: ['int', (batch) => batch.reduce((sum, { bytes }) => sum + bytes, 0)],
};

const writeBatches: RowWriter<QueuedBatch> = (tx, batches) =>
  tx.write(sql`
    INSERT INTO search_backlog (owner_id, newest, id, conversation_id, swipe_ids, bytes)
    SELECT c.owner_id, (SELECT max(created_at) FROM messages WHERE id = ANY (message_ids::uuid[])),
      given.id, c.id, swipe_ids::uuid[], given.bytes
    FROM ${buildRowTable('given', BATCH_COLUMNS, batches)} ${joinById('conversations', 'c', 'given.conversation_id')}`);

/** Call it with the stored text of every swipe that was written. All must belong to one conversation. */
export function queueForSearch(tx: Transaction, written: { swipe: Swipe; text: string }[]): void {
  const entries = written.flatMap(({ swipe, text }) => {
    // The size of a document is not known here, so its swipe gets a batch of its own.
    if (swipe.parts.some(mayBeDocument)) return { swipe, bytes: getReadCost(text) + SEARCH_BATCH_BYTES };
    return text ? { swipe, bytes: getReadCost(text) } : [];
  });
  if (entries.length > 0) tx.writeRows(writeBatches, [...groupByBytes(entries, SEARCH_BATCH_BYTES)]);
}
