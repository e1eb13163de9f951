// Writes vectors. They are deleted with their swipe, and by `updateSwipeContent`.
import { hash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { buildRowTable, type Columns } from '../db/columns.ts';
import type { Database } from '../db/database.ts';
import { sql } from '../db/sql.ts';
import { quantizeVector, toSignature } from './vectors.ts';

export interface PendingPassage {
  swipe: { id: string; position: number; text: string };
  /** The index of the passage among the `passageCount` passages of the swipe's text and documents. */
  ordinal: number;
  passageCount: number;
  text: string;
}

/** Identifies a passage within its swipe. */
export function getPassageChecksum(text: string): number {
  return crc32(text) | 0;
}

/** Replaces the swipes' vectors of other spaces. Skips a swipe that was deleted or changed since it was read. */
export async function saveVectors(
  db: Database,
  space: string,
  passages: PendingPassage[],
  vectors: Float32Array[],
): Promise<void> {
  const columns: Columns<PendingPassage> = {
    swipe_id: ['uuid', ({ swipe }) => swipe.id],
    swipe_hash: ['text', ({ swipe }) => hash('sha256', swipe.text)],
    position: ['int', ({ swipe }) => swipe.position],
    ordinal: ['int', ({ ordinal }) => ordinal],
    passage_count: ['int', ({ passageCount }) => passageCount],
    checksum: ['int', ({ text }) => getPassageChecksum(text)],
    signature: ['text', (_, index) => toSignature(vectors[index]!)],
    vector: ['text', (_, index) => quantizeVector(vectors[index]!).toString('base64')],
  };
  const swipeIds = passages.map(({ swipe }) => swipe.id);
  await db.transaction(async (tx) => {
    tx.write(sql`SELECT FROM swipes WHERE id = ANY (${swipeIds}::uuid[]) FOR SHARE`);
    tx.write(
      sql`DELETE FROM passage_signatures WHERE swipe_id = ANY (${swipeIds}::uuid[]) AND space <> ${space}`,
    );
    tx.write(sql`
      WITH unchanged AS (
        SELECT p.*, s.conversation_id FROM ${buildRowTable('p', columns, passages)},
          LATERAL (SELECT conversation_id, text FROM swipes WHERE id = p.swipe_id LIMIT 1) s
        WHERE encode(sha256(convert_to(s.text, 'UTF8')), 'hex') = p.swipe_hash),
      signatures AS (
        INSERT INTO passage_signatures (swipe_id, ordinal, passage_count, conversation_id, space, position, signature)
        SELECT swipe_id, ordinal, passage_count, conversation_id, ${space}, position, signature::varbit FROM unchanged
        ON CONFLICT DO NOTHING)
      INSERT INTO passage_vectors (swipe_id, ordinal, checksum, vector)
      SELECT swipe_id, ordinal, checksum, decode(vector, 'base64') FROM unchanged ON CONFLICT DO NOTHING`);
  });
}
