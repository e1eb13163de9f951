import { z } from 'zod';
import { selectEndUser } from '../applications/external-id.ts';
import type { Database } from '../db/database.ts';
import { empty, raw, sql, type Sql } from '../db/sql.ts';
import { decodeNumberCursor, encodeCursor } from '../lib/cursors.ts';
import { createInputError, createNotFoundError, quoteValue } from '../lib/errors.ts';
import { getEntityType } from '../lib/ids.ts';
import { resolvePageSize, toForwardPage, type ForwardPageArgs, type Page } from '../lib/paging.ts';
import { requireScope, type Viewer } from '../lib/viewer.ts';
import { DEFAULT_CACHE_WRITE_FACTOR } from './prices.ts';
import { ANONYMOUS_ID } from './upsert.ts';

export type UsageDimension = 'USER' | 'END_USER' | 'CONVERSATION' | 'MODEL' | 'DAY';

export interface UsageFilter {
  groupBy?: UsageDimension[] | null;
  from?: string | null;
  to?: string | null;
  userId?: string | null;
  everyone?: boolean | null;
  externalId?: string | null;
  conversationId?: string | null;
}

export interface UsageTotal {
  rank: number;
  userId: string | null;
  externalId: string | null;
  conversationId: string | null;
  model: string | null;
  day: string | null;
  requests: number;
  inputTokens: number;
  outputTokens: number;
  cachedInputTokens: number;
  cacheWriteTokens: number;
  reasoningTokens: number;
  estimatedInputTokens: number;
  estimatedOutputTokens: number;
  cost: number | null;
  unpricedTokens: number;
}

function buildDayCondition(inputPath: string, comparison: '>=' | '<=', day: string | null | undefined): Sql {
  if (day == null) return empty;
  if (!z.iso.date().safeParse(day).success || day < '0001')
    throw createInputError(
      `${inputPath} must be a date such as 2027-01-31; received ${quoteValue(day)}.`,
      inputPath,
    );
  return sql`AND day ${raw(comparison)} ${day}::date`;
}

/** Matches the usage of `userId` and its end users, or only that of the viewer's end user `externalId`. */
function buildOwnerCondition(viewer: Viewer, userId: string | null, externalId?: string | null): Sql {
  if (externalId != null) return sql`owner_id = (SELECT id FROM ${selectEndUser(viewer.userId, externalId)})`;
  if (userId === null) return raw('true');
  return sql`owner_id = ANY (ARRAY(SELECT id FROM end_users WHERE application_id = ${userId}) || ${userId}::uuid)`;
}

/** Returns the user whose usage `filter` asks for, or null for all users. */
function resolveUserId(viewer: Viewer, filter: UsageFilter): string | null {
  const userId = filter.userId ?? (filter.everyone ? null : viewer.userId);
  if (userId !== viewer.userId) requireScope(viewer, 'ADMIN');
  if (userId !== null && getEntityType(userId) !== 'User') throw createNotFoundError('user', userId);
  return userId;
}

/** `ids` is an SQL array. The subquery keeps the planner from using the owner's index instead. */
function selectConversationUsage(ids: Sql): Sql {
  return sql`(SELECT * FROM usage WHERE conversation_id = ANY (${ids}) ORDER BY conversation_id OFFSET 0)`;
}

/** Selects the `count` conversations with the most tokens, and all that are reported with a null id. */
function selectTopConversationIds(userId: string, count: number): Sql {
  return sql`ARRAY(
    (SELECT conversation_id FROM conversation_usage
      WHERE user_id = ${userId} AND tokens >= 0 AND (SELECT temporary FROM conversations WHERE id = conversation_id) IS NOT TRUE
      ORDER BY tokens DESC, conversation_id LIMIT ${count})
    UNION ALL
    SELECT id FROM (SELECT id, owner_id FROM conversations WHERE temporary ORDER BY updated_at OFFSET 0) c WHERE owner_id = ${userId}
    UNION ALL SELECT ${ANONYMOUS_ID})`;
}

/** Returns the smallest relation from which the first `count` totals of `filter` can be computed. */
function selectSource(filter: UsageFilter, userId: string | null, count: number): Sql {
  const { conversationId, groupBy, from, to, externalId } = filter;
  if (conversationId != null) {
    if (getEntityType(conversationId) !== 'Conversation')
      throw createNotFoundError('conversation', conversationId);
    return selectConversationUsage(sql`${[conversationId]}::uuid[]`);
  }
  if (!groupBy?.includes('CONVERSATION')) return raw('daily_usage');
  const hasStoredRanking =
    userId !== null && (from ?? to ?? externalId) == null && groupBy.every((key) => key === 'CONVERSATION');
  return hasStoredRanking ? selectConversationUsage(selectTopConversationIds(userId, count)) : raw('usage');
}

/** Temporary conversations are never listed, so their id is null unless `filter` already names it. */
function buildConversationKey({ conversationId }: UsageFilter): Sql {
  const id = sql`nullif(conversation_id, ${ANONYMOUS_ID})`;
  if (conversationId != null) return id;
  return sql`CASE WHEN NOT EXISTS (
    SELECT FROM conversations c WHERE c.id = usage.conversation_id AND c.temporary) THEN ${id} END`;
}

export function encodeUsageCursor({ rank }: UsageTotal): string {
  return encodeCursor('usage', rank);
}

/** Returns totals ordered by day and then by token count, both descending. `cost` uses the current prices. */
export async function reportUsage(
  db: Database,
  viewer: Viewer,
  filter: UsageFilter & ForwardPageArgs,
): Promise<Page<UsageTotal>> {
  const selectGroupKey = (dimension: UsageDimension, key: Sql): Sql =>
    filter.groupBy?.includes(dimension) ? sql`(${key})::text` : sql`NULL::text`;
  const offset = filter.after == null ? 0 : decodeNumberCursor('usage', filter.after);
  const limit = resolvePageSize(filter.first) + 1;
  const userId = resolveUserId(viewer, filter);
  const rows = await db.query<Omit<UsageTotal, 'rank'>>(sql`
    SELECT ${selectGroupKey('DAY', sql`to_char(day, 'YYYY-MM-DD')`)} AS day,
      ${selectGroupKey('USER', sql`coalesce((SELECT application_id FROM end_users WHERE id = owner_id), nullif(owner_id, ${ANONYMOUS_ID}))`)} AS user_id,
      ${selectGroupKey('END_USER', sql`SELECT external_id FROM end_users WHERE id = owner_id AND application_id = ${viewer.userId}`)} AS external_id,
      ${selectGroupKey('CONVERSATION', buildConversationKey(filter))} AS conversation_id,
      ${selectGroupKey('MODEL', sql`model`)} AS model,
      sum(requests) AS requests, sum(input_tokens)::bigint AS input_tokens,
      sum(output_tokens)::bigint AS output_tokens, sum(cached_input_tokens)::bigint AS cached_input_tokens,
      sum(cache_write_tokens)::bigint AS cache_write_tokens, sum(reasoning_tokens)::bigint AS reasoning_tokens,
      sum(estimated_input_tokens)::bigint AS estimated_input_tokens,
      sum(estimated_output_tokens)::bigint AS estimated_output_tokens,
      sum(greatest(input_tokens - cached_input_tokens - cache_write_tokens, 0) * p.input + output_tokens * p.output
        + cached_input_tokens * coalesce(p.cached_input, p.input)
        + cache_write_tokens * coalesce(p.cache_write, p.input * ${DEFAULT_CACHE_WRITE_FACTOR})) / 1e6 AS cost,
      coalesce(sum(input_tokens + output_tokens) FILTER (WHERE p.input IS NULL), 0)::bigint AS unpriced_tokens
    FROM ${selectSource(filter, userId, offset + limit)} usage LEFT JOIN model_prices p USING (model)
    WHERE ${buildOwnerCondition(viewer, userId, filter.externalId)}
      ${buildDayCondition('from', '>=', filter.from)} ${buildDayCondition('to', '<=', filter.to)}
    GROUP BY 1, 2, 3, 4, 5 ORDER BY 1 DESC, sum(input_tokens + output_tokens) DESC, 2, 3, 4, 5
    OFFSET ${offset} LIMIT ${limit}`);
  return toForwardPage(
    rows.map((row, index) => ({ ...row, rank: offset + index + 1 })),
    filter,
  );
}
