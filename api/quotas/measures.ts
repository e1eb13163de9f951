// Scalar subqueries that measure usage. Conversations in the trash count until they are purged.
import type { Queryable } from '../db/database.ts';
import { sql, type Sql } from '../db/sql.ts';
import { createNotFoundError } from '../lib/errors.ts';
import { canManageUser, type Viewer } from '../lib/viewer.ts';

type IdExpression = string | Sql;

/**
 * A condition on `conversations`. It excludes a fork that has copied nothing for 30 seconds, because its
 * process has probably exited. If the fork does resume, it is checked again before it becomes visible.
 */
export const COUNTS_AGAINST_QUOTA = sql`
  state NOT IN ('PURGING', 'DOCUMENT') AND (state <> 'FORKING' OR updated_at > now() - interval '30 seconds')`;

export const CURRENT_MONTH = sql`date_trunc('month', now() AT TIME ZONE 'UTC')::date`;

/**
 * Selects rows that add up to the `bytes` and `conversation_count` of `userId`. See `totals.ts`. An end user's
 * conversations count against the end user's quotas, not the application's.
 */
function selectStorageParts(userId: IdExpression): Sql {
  return sql`(
    SELECT bytes, conversation_count FROM storage_totals WHERE user_id = ${userId}
    UNION ALL SELECT bytes, conversation_count FROM storage_changes WHERE user_id = ${userId}
    UNION ALL
    SELECT (${COUNTS_AGAINST_QUOTA})::int * bytes - coalesce(counted_bytes, 0), (${COUNTS_AGAINST_QUOTA})::int - num_nonnulls(counted_bytes)
    FROM conversations WHERE uncounted_user_id = ${userId}) parts`;
}

export function selectConversationCount(userId: IdExpression): Sql {
  return sql`(SELECT coalesce(sum(conversation_count), 0) FROM ${selectStorageParts(userId)})`;
}

export function selectMessageCount(conversationId: IdExpression): Sql {
  return sql`(SELECT sum(message_count) FROM segments WHERE conversation_id = ${conversationId})`;
}

export function selectStorageBytes(userId: IdExpression): Sql {
  return sql`(
    (SELECT coalesce(sum(bytes), 0) FROM ${selectStorageParts(userId)})
    + coalesce((SELECT octet_length(instructions) FROM personalizations WHERE user_id = ${userId}), 0))`;
}

/** Excludes the merged usage of deleted end users, which is stored under their application. */
export function selectMonthlyTokens(userId: IdExpression): Sql {
  return sql`(
    SELECT coalesce(sum(input_tokens + output_tokens), 0) FROM daily_usage
    WHERE owner_id = ${userId} AND day >= ${CURRENT_MONTH} AND NOT is_anonymous)`;
}

/** The tokens that all end users of `applicationId` used this month. */
export function selectApplicationTokens(applicationId: IdExpression): Sql {
  return sql`coalesce((
    SELECT tokens FROM application_usage WHERE application_id = ${applicationId} AND month = ${CURRENT_MONTH}), 0)`;
}

export function selectRunningReplyCount(userId: IdExpression): Sql {
  return sql`(SELECT count(*) FROM leases WHERE owner_id = ${userId})`;
}

export async function readAmount(db: Queryable, amount: Sql): Promise<number> {
  const [row] = await db.query<{ amount: number }>(sql`SELECT ${amount}::bigint AS amount`);
  return row!.amount;
}

export async function readUserAmount(
  db: Queryable,
  viewer: Viewer,
  userId: string,
  selectAmount: (userId: string) => Sql,
): Promise<number> {
  if (!canManageUser(viewer, userId)) throw createNotFoundError('user', userId);
  return readAmount(db, selectAmount(userId));
}
