import type { Database } from '../db/database.ts';
import { sql } from '../db/sql.ts';
import type { Part } from '../domain/parts.ts';
import type { Swipe } from '../domain/records.ts';
import {
  ConversationTransaction,
  lockConversation,
  readSwipe,
  updateSwipeContent,
} from '../history/index.ts';
import { NO_QUOTAS } from '../quotas/quotas.ts';
import { recordUsage, type UsageKey } from '../usage/record.ts';
import type { ReplyLease } from './leases.ts';
import { withRequestReport, type RequestReport } from './result.ts';

export interface ReplyStep {
  /** The index of `parts[0]`. `parts` replace any stored parts at their indexes, so a retry is idempotent. */
  partIndex: number;
  parts: Part[];
  /** From the request that produced `parts`. Recorded only when they are first stored. */
  report?: RequestReport;
}

/**
 * Stores a response's outputs and tool calls, or a call's new status, in a running reply, and folds its chunks into the swipe. Returns
 * undefined if the run has lost its lease; the caller must then start no tool call.
 */
export function saveStep(
  db: Database,
  lease: ReplyLease,
  { partIndex, parts, report }: ReplyStep,
): Promise<Swipe | undefined> {
  const { swipeId, runId, conversationId } = lease;
  return db.transaction(async (tx) => {
    const [conversation, [usageKey], storedSwipe] = await Promise.all([
      lockConversation(tx, conversationId),
      tx.query<UsageKey>(
        sql`SELECT owner_id, conversation_id, model FROM leases WHERE swipe_id = ${swipeId} AND run_id = ${runId}`,
      ),
      readSwipe(tx, swipeId),
    ]);
    if (!conversation?.isLive || !usageKey || !storedSwipe) return undefined;
    const newReport = report && partIndex === storedSwipe.parts.length ? report : {};
    if (newReport.usage) recordUsage(tx, usageKey, newReport.usage);
    const swipe = {
      ...withRequestReport(storedSwipe, newReport),
      parts: storedSwipe.parts.toSpliced(partIndex, parts.length, ...parts),
    };
    tx.write(sql`DELETE FROM chunks WHERE swipe_id = ${swipeId}`);
    return ConversationTransaction.apply(tx, conversation, NO_QUOTAS, (conversationTx) => {
      updateSwipeContent(conversationTx, swipe);
      conversationTx.emit({ kind: 'TOOL_CALL_UPDATED', messageId: swipe.messageId, swipeId });
      return swipe;
    });
  });
}
