// The `compactions` row of a conversation: its lease, retry backoff and pause.
import { randomUUID } from 'node:crypto';
import type { Queryable, Transaction } from '../db/database.ts';
import { buildLeaseExpiry, buildUnleasedCondition, LEASE_RELEASE } from '../db/lease.ts';
import { raw, sql } from '../db/sql.ts';
import type { Conversation } from '../domain/records.ts';

export interface CompactionLease {
  conversationId: string;
  runId: string;
}

export interface CompactionStatus {
  running: boolean;
  error: string | null;
}

const NEW_EXPIRY = buildLeaseExpiry(15, 'evaluation');
/** One minute, doubled for each consecutive failure, up to 64 minutes. */
const RETRY_BACKOFF = raw(`interval '1 minute' * 2 ^ least(failures, 6)`);

/** The topic that is signalled when a run may have lost its lease. */
export function getCompactionTopic(conversationId: string): string {
  return `compaction:${conversationId}`;
}

/**
 * Returns undefined if another run holds the lease or, if `isAutomatic`, during a backoff period or a pause.
 */
export async function claimCompaction(
  db: Queryable,
  { id: conversationId, nextPosition }: Conversation,
  isAutomatic: boolean,
): Promise<CompactionLease | undefined> {
  const runId = randomUUID();
  const claimedRows = await db.query(sql`
    INSERT INTO compactions AS state (conversation_id, run_id, lease_until)
    SELECT id, ${runId}, ${NEW_EXPIRY} FROM conversations WHERE id = ${conversationId}
    ON CONFLICT (conversation_id) DO UPDATE SET run_id = excluded.run_id, lease_until = excluded.lease_until, paused_until = 0
    WHERE ${buildUnleasedCondition('state')}
      AND (NOT ${isAutomatic} OR (state.paused_until <= ${nextPosition} AND coalesce(state.retry_at < now(), true)))
    RETURNING 1`);
  return claimedRows.length > 0 ? { conversationId, runId } : undefined;
}

/** Returns false if the run was stopped or another run has taken the lease. */
export async function renewCompaction(
  db: Queryable,
  { conversationId, runId }: CompactionLease,
): Promise<boolean> {
  const renewedRows = await db.query(sql`
    UPDATE compactions SET lease_until = ${NEW_EXPIRY}
    WHERE conversation_id = ${conversationId} AND run_id = ${runId} RETURNING 1`);
  return renewedRows.length > 0;
}

export function releaseCompaction(
  tx: Transaction,
  { conversationId, runId }: CompactionLease,
  error: string | null,
): void {
  const hasError = sql`${error}::text IS NOT NULL`;
  tx.write(sql`
    UPDATE compactions SET ${LEASE_RELEASE}, error = ${error},
      failures = CASE WHEN ${hasError} THEN failures + 1 ELSE 0 END,
      retry_at = CASE WHEN ${hasError} THEN now() + ${RETRY_BACKOFF} END
    WHERE conversation_id = ${conversationId} AND run_id = ${runId}`);
}

/** Stops any run, and disables automatic runs until the conversation reaches `untilPosition`. */
export function pauseCompaction(tx: Transaction, conversationId: string, untilPosition: number): void {
  tx.write(sql`
    INSERT INTO compactions (conversation_id, paused_until) VALUES (${conversationId}, ${untilPosition})
    ON CONFLICT (conversation_id) DO UPDATE SET ${LEASE_RELEASE}, paused_until = excluded.paused_until`);
  tx.signal(getCompactionTopic(conversationId));
}

export async function getCompactionStatus(db: Queryable, conversationId: string): Promise<CompactionStatus> {
  const [status] = await db.query<CompactionStatus>(sql`
    SELECT coalesce(lease_until > now(), false) AS running, error FROM compactions WHERE conversation_id = ${conversationId}`);
  return status ?? { running: false, error: null };
}
