import { randomUUID } from 'node:crypto';
import { buildRowTable, type Columns } from '../db/columns.ts';
import type { Database, RowWriter } from '../db/database.ts';
import { buildLeaseExpiry } from '../db/lease.ts';
import { empty, raw, sql } from '../db/sql.ts';
import type { Swipe } from '../domain/records.ts';
import { IS_LIVE, joinById, type ConversationTransaction } from '../history/index.ts';
import { getBilledUserId } from '../lib/viewer.ts';

export interface ReplyLease {
  swipeId: string;
  runId: string;
  conversationId: string;
  ownerId: string;
  model: string;
}

export const LEASE_RENEWAL_INTERVAL_MS = 3000;
const NEW_EXPIRY = buildLeaseExpiry(10, 'evaluation');

type NewLease = ReplyLease & { fallbackSwipeId?: string };

const LEASE_COLUMNS: Columns<NewLease> = {
  swipe_id: ['uuid', (lease) => lease.swipeId],
  run_id: ['uuid', (lease) => lease.runId],
  conversation_id: ['uuid', (lease) => lease.conversationId],
  owner_id: ['uuid', (lease) => lease.ownerId],
  model: ['text', (lease) => lease.model],
  fallback_swipe_id: ['uuid', (lease) => lease.fallbackSwipeId],
};

const writeLeases: RowWriter<NewLease> = (tx, leases) =>
  tx.write(sql`
    INSERT INTO leases (swipe_id, run_id, conversation_id, owner_id, model, fallback_swipe_id, expires_at)
    SELECT *, ${NEW_EXPIRY} FROM ${buildRowTable('given', LEASE_COLUMNS, leases)}`);

export function acquireReplyLease(
  conversationTx: ConversationTransaction,
  swipe: Swipe,
  fallbackSwipeId?: string,
): ReplyLease {
  const conversationId = conversationTx.conversation.id;
  const ownerId = getBilledUserId(conversationTx.conversation);
  const lease = { swipeId: swipe.id, runId: randomUUID(), conversationId, ownerId, model: swipe.model! };
  conversationTx.tx.writeRows(writeLeases, [{ ...lease, fallbackSwipeId }]);
  conversationTx.emit({ kind: 'REPLY_STARTED', messageId: swipe.messageId, swipeId: swipe.id });
  return lease;
}

/**
 * Returns the ids of the runs that may continue: the lease and the swipe exist, and the conversation is live.
 */
export async function renewLeases(db: Database, leases: ReplyLease[]): Promise<Set<string>> {
  const rows = await db.query<{ runId: string }>(sql`
    WITH held AS MATERIALIZED (
      SELECT swipe_id, run_id, conversation_id FROM leases
      WHERE swipe_id = ANY (${leases.map(({ swipeId }) => swipeId)}::uuid[])
        AND run_id = ANY (${leases.map(({ runId }) => runId)}::uuid[])
    ), renewed AS (
      UPDATE leases SET expires_at = ${NEW_EXPIRY} WHERE swipe_id = ANY (ARRAY(
        SELECT swipe_id FROM leases WHERE swipe_id = ANY (ARRAY(SELECT swipe_id FROM held))
        FOR NO KEY UPDATE SKIP LOCKED)))
    SELECT run_id FROM held ${joinById('swipes', 's', 'held.swipe_id')} ${joinById('conversations', 'c', 'held.conversation_id')}
    WHERE ${IS_LIVE}`);
  return new Set(rows.map(({ runId }) => runId));
}

/** Call only when no instance can be running a reply: on opening the embedded database, and after a restore. */
export async function expireAllLeases(db: Database): Promise<void> {
  await db.query(sql`UPDATE leases SET expires_at = '-infinity'`);
}

/** An outage closes every connection and blocks renewals, so instances get 5 seconds to renew after it. */
const IS_RENEWAL_GRACE_OVER = raw(`(
  SELECT min(backend_start) < now() - interval '5 seconds' FROM pg_stat_activity WHERE datname = current_database())`);

export function listExpiredLeases(db: Database): Promise<ReplyLease[]> {
  return db.query<ReplyLease>(sql`
    SELECT swipe_id, run_id, conversation_id, owner_id, model FROM leases
    WHERE expires_at < now() ${db.embedded ? empty : sql`AND (expires_at = '-infinity' OR ${IS_RENEWAL_GRACE_OVER})`}`);
}
