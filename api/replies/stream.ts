import { canReadReasoning, redactToolCall } from '../applications/redaction.ts';
import { createCompositeKeyLoader } from '../db/batch-loader.ts';
import { buildRowTable } from '../db/columns.ts';
import { sql } from '../db/sql.ts';
import { encodePartId, type FilePart, type Part, type SourcePart, type ToolPart } from '../domain/parts.ts';
import type { Swipe } from '../domain/records.ts';
import type { TextChunk } from '../domain/swipe-content.ts';
import { createLogIterator, type LogBatch } from '../events/log-iterator.ts';
import { getSwipe, IS_LIVE, joinById, selectSwipeChunks } from '../history/index.ts';
import type { Viewer } from '../lib/viewer.ts';
import {
  decodePosition,
  encodePosition,
  getChunkEnd,
  getChunksAfter,
  getContentEnd,
  getPartEnd,
  getReachableParts,
  isBefore,
  toChunks,
  type ReplyPosition,
} from './position.ts';
import type { ReplyServices } from './start.ts';

export type ReplyDelta = {
  cursor: string;
  kind: 'TEXT' | 'REASONING';
  text: string;
  partIndex: number;
  /** The offset of `text` in the part, in UTF-16 code units. */
  offset: number;
};
export type ReplyEnded = { cursor: string; swipe: Swipe };
export type ReplyToolCall = { cursor: string; call: ToolPart & { id: string } };
export type ReplyPart = { cursor: string; part: (SourcePart | FilePart) & { id: string } };
export type ReplyEvent = ReplyDelta | ReplyToolCall | ReplyPart | ReplyEnded;

/**
 * `foldedBytes` changes whenever chunks are folded into the swipe's row, and grows with each stage of a tool
 * call.
 */
type ProgressRow = { keyIndex: number; foldedBytes: number; chunks: TextChunk[] | null };

type ProgressKey = ReplyPosition & { swipeId: string };

/** Only streaming swipes are returned. */
const loadProgress = createCompositeKeyLoader(async (db, keys: ProgressKey[]) => {
  const readers = buildRowTable(
    'reader',
    {
      key_index: ['int', (_key, index) => index],
      id: ['uuid', (key) => key.swipeId],
      at_part: ['int', (key) => key.part],
      at_offset: ['int', (key) => key.offset],
    },
    keys,
  );
  const rows = await db.query<ProgressRow>(sql`
    SELECT key_index, s.bytes AS folded_bytes, ${selectSwipeChunks(sql`(part, start) >= (at_part, at_offset)`)} AS chunks
    FROM ${readers} ${joinById('swipes', 's', 'reader.id')} ${joinById('conversations', 'c', 's.conversation_id')}
    WHERE s.status = 'STREAMING' AND ${IS_LIVE}`);
  return rows.map((row) => [keys[row.keyIndex]!, row]);
});

/**
 * Yields a swipe's stored content after the cursor `after`, then its live content, then its end event. Each
 * read uses the cheapest sufficient source: the runner's buffer, the latest chunks, or the whole swipe.
 */
export async function subscribeToReply(
  { db, replies }: ReplyServices,
  viewer: Viewer,
  swipeId: string,
  after: string | null | undefined,
): Promise<AsyncIterableIterator<ReplyEvent>> {
  let position = decodePosition(after);
  /** The size of the folded content that was read. While it is unchanged, all new text is in the chunks. */
  let foldedBytes: number | undefined;
  /**
   * True after a read from the buffer. If the next one misses, the reply has probably ended and has no
   * chunks.
   */
  let wasLocal = false;

  function consumeChunks(chunks: TextChunk[]): ReplyEvent[] {
    return chunks.flatMap((chunk) => {
      position = getChunkEnd(chunk);
      if (chunk.reasoning && !canReadReasoning(viewer)) return [];
      return {
        cursor: encodePosition(position),
        kind: chunk.reasoning ? 'REASONING' : 'TEXT',
        text: chunk.text,
        partIndex: chunk.part,
        offset: chunk.start,
      };
    });
  }

  function consumePart(part: Part, index: number): ReplyEvent[] {
    if ('text' in part) return consumeChunks(getChunksAfter(toChunks([part], index), position));
    const end = getPartEnd(part, index);
    if (!isBefore(position, end)) return [];
    position = end;
    const [cursor, id] = [encodePosition(end), encodePartId(swipeId, index)];
    return [
      part.type === 'tool'
        ? { cursor, call: { ...redactToolCall(viewer, part), id } }
        : { cursor, part: { ...part, id } },
    ];
  }

  async function readStored({ part, offset }: ReplyPosition): Promise<LogBatch<ReplyEvent>> {
    const progress = wasLocal ? undefined : await loadProgress(db, { swipeId, part, offset });
    wasLocal = false;
    if (progress && progress.foldedBytes === foldedBytes)
      return { items: consumeChunks(progress.chunks ?? []), next: 'wait' };

    const swipe = await getSwipe(db, viewer, swipeId);
    foldedBytes = progress?.foldedBytes;
    const items = getReachableParts(swipe.parts).flatMap(consumePart);
    if (swipe.status === 'STREAMING') return { items, next: 'wait' };
    return { items: [...items, { cursor: encodePosition(getContentEnd(swipe.parts)), swipe }], next: 'end' };
  }

  const lease = replies.findLease(swipeId);
  const { conversationId } = lease?.ownerId === viewer.userId ? lease : await getSwipe(db, viewer, swipeId);
  return createLogIterator({
    listen: (wake) => replies.subscribers.subscribe(swipeId, conversationId, wake),
    read() {
      const recentChunks = replies.getRecentChunks(swipeId, position);
      if (!recentChunks) return readStored(position);
      wasLocal = true;
      return { items: consumeChunks(recentChunks), next: 'wait' };
    },
  });
}
