// Decides when compaction is due, and estimates its cost.
import type { ModelContext } from '../context/assemble.ts';
import { createTokenBudget } from '../context/budget.ts';
import { countPlansWithinLimit, sumWeights } from '../context/message-plan.ts';
import { readCheckpoint } from '../context/reads.ts';
import type { PathSpan } from '../context/records.ts';
import { buildWeightExpression } from '../context/walk.ts';
import type { Database } from '../db/database.ts';
import { sql } from '../db/sql.ts';
import { JOIN_SELECTED_SWIPE, joinById, selectIdsAfter, selectIdsBefore } from '../history/index.ts';
import { getSummaryTokenLimit, SUMMARY_OVERHEAD_TOKENS } from './summarise.ts';

/**
 * Fractions of the tokens available to messages: the threshold for compaction, and the part left
 * unsummarised.
 */
const DUE_SHARE = 0.7;
const VERBATIM_SHARE = 0.3;
/** A backlog below this fraction of the budget does not justify a model request. */
const MIN_BACKLOG_SHARE = 0.1;
const SAMPLE_SIZE = 100;

export interface CompactionEstimate {
  messages: number;
  requests: number;
  inputTokens: number;
  outputTokens: number;
}

/** Counts the newest messages that are not summarised: at least the last turn, including its user message. */
function countVerbatimMessages({ uncovered, availableTokens }: ModelContext): number {
  const getRole = (index: number): string | undefined => uncovered[index]?.message.row.role;
  const fittingCount = countPlansWithinLimit(
    uncovered,
    Math.min(availableTokens * VERBATIM_SHARE, sumWeights(uncovered) / 2),
  );
  const messageCount = Math.max(fittingCount, getRole(0) === 'USER' ? 1 : 2);
  return messageCount > 2 && getRole(messageCount - 1) === 'ASSISTANT' ? messageCount - 1 : messageCount;
}

export function isCompactionDue(context: ModelContext): boolean {
  const { uncovered, availableTokens, budget, hasOmittedMessages, error } = context;
  if (error || (!hasOmittedMessages && sumWeights(uncovered) <= availableTokens * DUE_SHARE)) return false;
  return sumWeights(uncovered.slice(countVerbatimMessages(context))) >= budget * MIN_BACKLOG_SHARE;
}

/** Returns the prefix of `span` that the next checkpoint should cover, or null if there is nothing to add. */
export function getCompactableSpan(context: ModelContext, span: PathSpan): PathSpan | null {
  const { uncovered, checkpoint } = context;
  const gapPosition = checkpoint?.hasGap ? checkpoint.position : undefined;
  const lastPosition = uncovered[countVerbatimMessages(context)]?.message.row.position ?? gapPosition;
  return lastPosition === undefined ? null : { ...span, before: lastPosition + 1 };
}

/** Samples `SAMPLE_SIZE` messages at each end of the backlog, and extrapolates to those between. */
export async function estimateBacklog(
  db: Database,
  context: ModelContext,
  path: PathSpan,
): Promise<CompactionEstimate | null> {
  const span = getCompactableSpan(context, path);
  if (!span) return null;
  const afterPosition = (await readCheckpoint(db, span, { withoutGap: true }))?.position ?? 0;
  const rows = await db.query<{ position: number; weight: number }>(sql`
    SELECT m.position, CASE WHEN m.hidden THEN 0 ELSE ${buildWeightExpression(createTokenBudget(context.budget))} END AS weight
    FROM ((${selectIdsAfter(span, afterPosition, SAMPLE_SIZE)}) UNION (${selectIdsBefore(span, span.before, SAMPLE_SIZE)})) keys (id)
      ${joinById('messages', 'm', 'keys.id')} ${JOIN_SELECTED_SWIPE}
    WHERE m.position > ${afterPosition} AND m.position < ${span.before} ORDER BY m.position`);
  const unsampledCount =
    rows.length < 2 * SAMPLE_SIZE ? 0 : rows[SAMPLE_SIZE]!.position - rows[SAMPLE_SIZE - 1]!.position - 1;
  const positionCount = span.before - 1 - afterPosition;
  const scale = positionCount / Math.max(positionCount - unsampledCount, 1);
  const tokens = rows.reduce((sum, { weight }) => sum + weight, 0) * scale;
  const summaryTokens = getSummaryTokenLimit(context.budget);
  const requests = Math.ceil(
    tokens / Math.max(context.budget - summaryTokens - SUMMARY_OVERHEAD_TOKENS, summaryTokens),
  );
  const toInt32 = (amount: number): number => Math.min(Math.round(amount), 2 ** 31 - 1);
  return {
    messages: toInt32(rows.filter(({ weight }) => weight > 0).length * scale),
    requests,
    inputTokens: toInt32(tokens + requests * (summaryTokens + SUMMARY_OVERHEAD_TOKENS)),
    outputTokens: toInt32(requests * summaryTokens),
  };
}
