import type { Queryable, Transaction } from '../db/database.ts';
import { sql, type Sql } from '../db/sql.ts';
import { ApiError, type ErrorCode } from '../lib/errors.ts';
import { getBilledUserId, type Ownership, type Quotas, type Writer } from '../lib/viewer.ts';
import {
  readAmount,
  selectApplicationTokens,
  selectConversationCount,
  selectMessageCount,
  selectMonthlyTokens,
  selectRunningReplyCount,
  selectStorageBytes,
} from './measures.ts';

export type QuotaKind = 'conversations' | 'messages' | 'storage' | 'tokens' | 'replies';

/** A transaction that enforces quotas for one conversation. Every function that inserts history requires one. */
export interface QuotaTransaction {
  readonly tx: Transaction;
  /** Rolls the transaction back if, after its last write, usage of one of `kinds` exceeds its quota. */
  scheduleQuotaCheck(...kinds: QuotaKind[]): void;
}

type QuotaSubject = Ownership & { id: string };

/** For a transaction that must succeed at any usage, such as one that deletes data or ends a reply. */
export const NO_QUOTAS: Quotas = Object.freeze({});

interface QuotaRule {
  field: keyof Quotas;
  selectAmount: (userId: string, conversationId: string) => Sql;
  formatMessage: (limit: string) => string;
  code?: ErrorCode;
}

const RULES: Record<QuotaKind, QuotaRule> = {
  conversations: {
    field: 'conversations',
    selectAmount: selectConversationCount,
    formatMessage: (limit) => `Your quota is ${limit} conversations. Delete one and remove it from the bin.`,
  },
  messages: {
    field: 'messagesPerConversation',
    selectAmount: (_userId, conversationId) => selectMessageCount(conversationId),
    formatMessage: (limit) => `Your quota is ${limit} messages in a conversation, counting every branch.`,
  },
  storage: {
    field: 'storageBytes',
    selectAmount: selectStorageBytes,
    formatMessage: (limit) => `Your quota is ${limit} bytes of storage. Delete something and empty the bin.`,
  },
  tokens: {
    field: 'tokensPerMonth',
    // The request that is about to start uses at least one token.
    selectAmount: (userId) => sql`(${selectMonthlyTokens(userId)} + 1)`,
    formatMessage: (limit) =>
      `You have used your quota of ${limit} tokens. It starts again with the month (UTC).`,
  },
  replies: {
    field: 'runningReplies',
    selectAmount: selectRunningReplyCount,
    formatMessage: (limit) => `You may have ${limit} replies running at once. Wait for one, or stop it.`,
    code: 'RATE_LIMITED',
  },
};

function assertWithinQuota(rule: QuotaRule, amount: number, limit: number): void {
  if (amount > limit)
    throw new ApiError(rule.code ?? 'LIMIT_EXCEEDED', rule.formatMessage(limit.toLocaleString('en')));
}

/** Serializes the quota checks of `userId`. See "Lock order" in docs/database.md. */
function lockQuotas(tx: Transaction, userId: string): void {
  // Instances of different versions must agree on the key.
  tx.write(sql`SELECT pg_advisory_xact_lock(hashtextextended('allowance ' || ${userId}::text, 0))`);
}

/** A request of `tokens` tokens, after which at most `share` of each token quota may be used. */
export interface TokenRequest {
  tokens: number;
  share: number;
}

/** A request of unknown size uses at least one token. */
export const MIN_TOKEN_REQUEST: TokenRequest = { tokens: 1, share: 1 };

/**
 * Returns an error message if the request exceeds the token quota that the application set for the end user, or that
 * of all its end users together. `serverLimit` also caps that total, because an application can create any number of
 * end users.
 */
async function describeExceededEndUserQuota(
  db: Queryable,
  endUserId: string,
  serverLimit: number | undefined,
  { tokens, share }: TokenRequest,
): Promise<string | undefined> {
  const exceeds = (usedTokens: Sql, limit: Sql): Sql =>
    sql`${usedTokens} + ${tokens}::int > ${limit} * ${share}::float8`;
  const [row] = await db.query<{ exhaustedLimit: number | null; isTotalExhausted: boolean | null }>(sql`
    SELECT CASE WHEN own_limit IS NULL THEN NULL WHEN ${exceeds(selectMonthlyTokens(endUserId), sql`own_limit`)} THEN own_limit END AS exhausted_limit,
      ${exceeds(selectApplicationTokens(sql`e.application_id`), sql`least(total_tokens_per_month, ${serverLimit}::float8)`)} AS is_total_exhausted
    FROM end_users e LEFT JOIN application_limits l USING (application_id),
      coalesce(e.tokens_per_month, l.tokens_per_month) AS own_limit
    WHERE e.id = ${endUserId}`);
  if (row?.exhaustedLimit != null) return RULES.tokens.formatMessage(row.exhaustedLimit.toLocaleString('en'));
  return row?.isTotalExhausted
    ? 'The application has used the token quota for all of its end users. It starts again with the month (UTC).'
    : undefined;
}

/** For a request that is skipped, instead of failing, if it exceeds a quota. Takes no lock. */
export async function isWithinTokenQuotas(
  db: Queryable,
  { tokensPerMonth }: Quotas,
  conversation: Ownership,
  request: TokenRequest,
): Promise<boolean> {
  const { endUserId } = conversation;
  if (endUserId && (await describeExceededEndUserQuota(db, endUserId, tokensPerMonth, request))) return false;
  if (!tokensPerMonth) return true;
  const usedTokens = await readAmount(db, selectMonthlyTokens(getBilledUserId(conversation)));
  return usedTokens + request.tokens <= tokensPerMonth * request.share;
}

/** Throws if the billed user of `conversation` exceeds a quota in `kinds`. Sends no statement if none applies. */
export async function enforceQuotas(
  tx: Transaction,
  quotas: Quotas,
  conversation: QuotaSubject,
  kinds: QuotaKind[],
): Promise<void> {
  const { endUserId } = conversation;
  if (endUserId && kinds.includes('tokens')) {
    const message = await describeExceededEndUserQuota(
      tx,
      endUserId,
      quotas.tokensPerMonth,
      MIN_TOKEN_REQUEST,
    );
    if (message) throw new ApiError('LIMIT_EXCEEDED', message);
  }
  const rules = kinds.map((kind) => RULES[kind]).filter(({ field }) => quotas[field]);
  if (rules.length === 0) return;
  const userId = getBilledUserId(conversation);
  lockQuotas(tx, userId);
  const amounts = await Promise.all(
    rules.map((rule) => readAmount(tx, rule.selectAmount(userId, conversation.id))),
  );
  for (const [index, rule] of rules.entries()) assertWithinQuota(rule, amounts[index]!, quotas[rule.field]!);
}

/** Runs `work`, then the quota checks that it scheduled. `tx` must take no new lock afterwards. */
export async function withQuotaChecks<Result>(
  tx: Transaction,
  quotas: Quotas,
  conversation: QuotaSubject,
  work: (quotaTx: QuotaTransaction) => Result | Promise<Result>,
): Promise<Result> {
  const scheduledKinds = new Set<QuotaKind>();
  const result = await work({
    tx,
    scheduleQuotaCheck(...kinds) {
      for (const kind of kinds) scheduledKinds.add(kind);
    },
  });
  await enforceQuotas(tx, quotas, conversation, [...scheduledKinds]);
  return result;
}

/** For data outside conversations. Returns a function that throws if `addedBytes` more would exceed `limit`. */
export async function createStorageCheck(
  tx: Transaction,
  userId: string,
  limit: number | undefined,
): Promise<(addedBytes: number) => void> {
  if (!limit) return () => {};
  lockQuotas(tx, userId);
  const usedBytes = await readAmount(tx, selectStorageBytes(userId));
  return (addedBytes) => assertWithinQuota(RULES.storage, usedBytes + addedBytes, limit);
}

/** Throws if `addedBytes` more would exceed the storage quota. Store the bytes in the same `tx`. */
export async function assertStorageAvailable(
  tx: Transaction,
  { userId, quotas }: Writer,
  addedBytes: number,
): Promise<void> {
  if (addedBytes > 0) (await createStorageCheck(tx, userId, quotas.storageBytes))(addedBytes);
}
