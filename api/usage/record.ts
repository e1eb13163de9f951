import { buildRowTable, type Columns } from '../db/columns.ts';
import type { Database, RowWriter, Transaction } from '../db/database.ts';
import { sql, type Sql } from '../db/sql.ts';
import type { Usage } from '../domain/generation.ts';
import { getEntityType } from '../lib/ids.ts';
import { tokensUsed } from '../lib/metrics.ts';
import { getBilledUserId, type Ownership } from '../lib/viewer.ts';
import { CURRENT_MONTH } from '../quotas/measures.ts';
import { ANONYMOUS_ID, buildUsageUpsert } from './upsert.ts';

export interface UsageKey {
  /** A user or an end user. */
  ownerId: string;
  conversationId: string;
  model: string;
}

type UsageRow = UsageKey & { usage: Usage };

/** An estimate replaces the reported count. */
function getBilledTokens(usage: Usage): { inputTokens: number; outputTokens: number } {
  const { inputTokens = 0, outputTokens = 0 } = { ...usage, ...usage.estimate };
  return { inputTokens, outputTokens };
}

function isEndUserId(id: string): boolean {
  return getEntityType(id) === 'EndUser';
}

function buildRequestUpsert({ ownerId, conversationId, model, usage }: UsageRow): Sql {
  const { inputTokens, outputTokens } = getBilledTokens(usage);
  const { cachedInputTokens = 0, cacheWriteTokens = 0, reasoningTokens = 0 } = usage;
  // `usage.estimate` repeats a reported count where that count is the one to use.
  const estimatedInputTokens = inputTokens === usage.inputTokens ? 0 : inputTokens;
  const estimatedOutputTokens = outputTokens === usage.outputTokens ? 0 : outputTokens;
  const existingOwnerId = isEndUserId(ownerId)
    ? sql`SELECT id FROM end_users WHERE id = ${ownerId} AND external_id IS NOT NULL`
    : sql`SELECT id FROM users WHERE id = ${ownerId} AND NOT deleted`;
  return buildUsageUpsert(sql`
    SELECT coalesce(id, ${ANONYMOUS_ID}), CASE WHEN id IS NULL THEN ${ANONYMOUS_ID} ELSE ${conversationId}::uuid END,
      (now() AT TIME ZONE 'UTC')::date, ${model}, 1, ${inputTokens}, ${outputTokens}, ${cachedInputTokens},
      ${cacheWriteTokens}, ${reasoningTokens}, ${estimatedInputTokens}, ${estimatedOutputTokens}
    FROM (SELECT (${existingOwnerId}) AS id OFFSET 0) owner`);
}

const END_USER_TOKEN_COLUMNS: Columns<UsageRow> = {
  end_user_id: ['uuid', ({ ownerId }) => ownerId],
  tokens: ['bigint', ({ usage }) => getBilledTokens(usage).inputTokens + getBilledTokens(usage).outputTokens],
};

function buildApplicationUpsert(endUserRows: UsageRow[]): Sql {
  return sql`
    INSERT INTO application_usage AS u (application_id, month, tokens)
    SELECT application_id, ${CURRENT_MONTH}, sum(tokens) FROM ${buildRowTable('given', END_USER_TOKEN_COLUMNS, endUserRows)},
      LATERAL (SELECT application_id FROM end_users WHERE id = given.end_user_id LIMIT 1) end_user
    GROUP BY application_id ORDER BY application_id
    ON CONFLICT (application_id, month) DO UPDATE SET tokens = u.tokens + excluded.tokens`;
}

/** Locks the totals of users, and then those of applications, in the same order in every group. */
const writeUsage: RowWriter<UsageRow> = (tx, rows) => {
  const getSortKey = ({ ownerId, model }: UsageRow): string => ownerId + model;
  for (const row of rows.toSorted((a, b) => (getSortKey(a) < getSortKey(b) ? -1 : 1)))
    tx.write(buildRequestUpsert(row));
  const endUserRows = rows.filter(({ ownerId }) => isEndUserId(ownerId));
  if (endUserRows.length > 0) tx.write(buildApplicationUpsert(endUserRows));
};

/** Adds one request to the day's rollup. A deleted user's request is recorded anonymously. */
export function recordUsage(tx: Transaction, usageKey: UsageKey, usage: Usage): void {
  tx.writeRows(writeUsage, [{ ...usageKey, usage }]);
  tx.onCommit(() => {
    const { inputTokens, outputTokens } = getBilledTokens(usage);
    tokensUsed.inc({ direction: 'input' }, Math.max(0, inputTokens));
    tokensUsed.inc({ direction: 'output' }, Math.max(0, outputTokens));
  });
}

/** Records, in its own transaction, a request that was made for `conversation` and is not a reply. */
export function recordAuxiliaryUsage(
  db: Database,
  conversation: Ownership & { id: string },
  model: string,
  usage: Usage,
): Promise<void> {
  const usageKey = { ownerId: getBilledUserId(conversation), conversationId: conversation.id, model };
  return db.transaction(async (tx) => recordUsage(tx, usageKey, usage));
}
