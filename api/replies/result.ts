import type { Database } from '../db/database.ts';
import { empty, sql } from '../db/sql.ts';
import { withDiskReserve } from '../db/with-disk-reserve.ts';
import type { FinishReason, Usage } from '../domain/generation.ts';
import type { FilePart, Part, SourcePart, ToolPart } from '../domain/parts.ts';
import type { Swipe, SwipeStatus } from '../domain/records.ts';
import { closeOpenToolCalls, isWaitStatus } from '../domain/tool-status.ts';
import {
  ConversationTransaction,
  emitDirectiveEvents,
  lockConversation,
  readMessage,
  readSwipe,
  saveReplyOverrides,
  setSelectedSwipe,
  updateSwipeContent,
  type ReplyOverrides,
} from '../history/index.ts';
import { NO_QUOTAS } from '../quotas/quotas.ts';
import { recordUsage, type UsageKey } from '../usage/record.ts';
import type { ReplyLease } from './leases.ts';

/** What a model request reports, whatever its ending. It is accumulated over all requests of a swipe. */
export interface RequestReport {
  usage?: Usage;
  unappliedSettings?: string[];
  contextReductionCause?: string;
}

export interface ReplyResult extends RequestReport {
  status: Exclude<SwipeStatus, 'STREAMING'>;
  finishReason?: FinishReason;
  error?: string;
  /** The sources and generated files of the last model response, which are not stored yet. */
  outputs?: (SourcePart | FilePart)[];
  /** The tool calls of the last model response, which are not stored yet. */
  calls?: ToolPart[];
  hasStructuredOutput?: boolean;
  /** If the reply waits for a tool call, the settings to resume with. */
  overrides?: ReplyOverrides;
}

export const SERVER_STOPPED_RESULT: ReplyResult = {
  status: 'INTERRUPTED',
  error: 'The server stopped before the reply was finished.',
};

export const SIZE_LIMIT_RESULT: ReplyResult = {
  status: 'INTERRUPTED',
  finishReason: 'LENGTH',
  error: 'The reply reached the size limit for a message.',
};

/** Without `runId`, matches whichever run holds the swipe's lease. */
interface EndReplyTarget extends Pick<ReplyLease, 'swipeId' | 'conversationId'> {
  runId?: string;
  onlyIfExpired?: boolean;
  /**
   * If set, usage is recorded even if another instance, which had no usage data, has already ended the reply.
   */
  usageKey?: UsageKey;
}

/** Accumulates a measurement over all requests of a swipe. It stays null until one is reported. */
function addOptional(previous: number | null, added: number | undefined): number | null {
  return added === undefined ? previous : (previous ?? 0) + added;
}

/** Returns the parts that follow the text of the last model response. */
export function getTrailingParts({ outputs = [], calls = [] }: ReplyResult): Part[] {
  return [...outputs, ...calls];
}

export function toRequestReport({
  usage,
  unappliedSettings,
  contextReductionCause,
}: RequestReport): RequestReport {
  return { usage, unappliedSettings, contextReductionCause };
}

export function withRequestReport(swipe: Swipe, report: RequestReport): Swipe {
  const { usage, unappliedSettings } = report;
  return {
    ...swipe,
    contextReductionCause: report.contextReductionCause ?? swipe.contextReductionCause,
    unappliedSettings: unappliedSettings?.length
      ? [...new Set([...(swipe.unappliedSettings ?? []), ...unappliedSettings])]
      : swipe.unappliedSettings,
    inputTokens: addOptional(swipe.inputTokens, usage?.inputTokens),
    outputTokens: addOptional(swipe.outputTokens, usage?.outputTokens),
    cachedInputTokens: addOptional(swipe.cachedInputTokens, usage?.cachedInputTokens),
    cacheWriteTokens: addOptional(swipe.cacheWriteTokens, usage?.cacheWriteTokens),
    reasoningTokens: addOptional(swipe.reasoningTokens, usage?.reasoningTokens),
  };
}

/** Stores `result` on a swipe without a lease. Closes its open tool calls unless it waits for one. */
export async function saveReplyResult(
  conversationTx: ConversationTransaction,
  swipe: Swipe,
  result: ReplyResult,
): Promise<Swipe> {
  const parts = [...swipe.parts, ...getTrailingParts(result)];
  const isWaiting = isWaitStatus(result.status);
  const ended = {
    ...withRequestReport(swipe, result),
    parts: isWaiting ? parts : closeOpenToolCalls(parts),
    status: result.status,
    finishReason: result.finishReason ?? null,
    error: result.error ?? null,
    hasStructuredOutput: result.hasStructuredOutput ?? false,
  };
  updateSwipeContent(conversationTx, ended);
  if (result.overrides) saveReplyOverrides(conversationTx.tx, swipe, result.overrides);
  const eventIds = { messageId: swipe.messageId, swipeId: swipe.id };
  conversationTx.emit({ kind: 'REPLY_ENDED', ...eventIds });
  if (isWaiting) conversationTx.emit({ kind: 'TOOL_CALL_WAITING', ...eventIds });
  await emitDirectiveEvents(conversationTx, ended);
  return ended;
}

/**
 * Ends a run, from any instance: deletes the lease, which blocks further writes, and folds the chunks into
 * the swipe. A reply that has already ended is not changed.
 */
export function endReply(db: Database, target: EndReplyTarget, result: ReplyResult): Promise<void> {
  const { swipeId, runId, conversationId, onlyIfExpired } = target;
  return withDiskReserve(db).transaction(
    async (tx) => {
      const [conversation, [lease], swipe] = await Promise.all([
        lockConversation(tx, conversationId),
        tx.query<UsageKey & { fallbackSwipeId: string | null; elapsedMs: number }>(sql`
        DELETE FROM leases WHERE swipe_id = ${swipeId} AND run_id = coalesce(${runId ?? null}, run_id)
          ${onlyIfExpired ? sql`AND expires_at < now()` : empty}
        RETURNING owner_id, conversation_id, model, fallback_swipe_id,
          (extract(epoch FROM now() - started_at) * 1000)::bigint AS elapsed_ms`),
        readSwipe(tx, swipeId),
      ]);
      const usageKey = lease ?? target.usageKey;
      if (usageKey && result.usage) recordUsage(tx, usageKey, result.usage);
      if (!lease) return;
      tx.write(sql`DELETE FROM chunks WHERE swipe_id = ${swipeId}`);
      if (!conversation || !swipe) return;
      await ConversationTransaction.apply(tx, conversation, NO_QUOTAS, async (conversationTx) => {
        if (swipe.parts.length === 0 && getTrailingParts(result).length === 0 && lease.fallbackSwipeId)
          await restoreSelection(conversationTx, swipe, lease.fallbackSwipeId);
        const durationMs = addOptional(swipe.durationMs, onlyIfExpired ? undefined : lease.elapsedMs);
        await saveReplyResult(conversationTx, { ...swipe, durationMs }, result);
        conversationTx.recheckReplies();
      });
    },
    { groupKey: conversationId },
  );
}

/**
 * Reselects `previousSwipeId` after an empty reroll or, if it is deleted or empty, the newest swipe with
 * content.
 */
async function restoreSelection(
  conversationTx: ConversationTransaction,
  reroll: Swipe,
  previousSwipeId: string,
): Promise<void> {
  const [message, previous] = await Promise.all([
    readMessage(conversationTx.tx, reroll.messageId),
    readSwipe(
      conversationTx.tx,
      sql`(SELECT id FROM swipes WHERE message_id = ${reroll.messageId} AND id <> ${reroll.id} AND (bytes > 0 OR status = 'STREAMING')
           ORDER BY id = ${previousSwipeId} DESC, number DESC LIMIT 1)`,
    ),
  ]);
  if (previous && message?.selectedSwipe.id === reroll.id)
    setSelectedSwipe(conversationTx, message, previous);
}
