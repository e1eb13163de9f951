import { assembleContext } from '../context/assemble.ts';
import { getMaxContextTokens } from '../context/budget.ts';
import { readContextHistory } from '../context/history.ts';
import { resolveBudget } from '../context/overflow.ts';
import { findPositionBeyondTokenLimit, readCheckpoint } from '../context/reads.ts';
import type { PathSpan } from '../context/records.ts';
import type { Database } from '../db/database.ts';
import { ApiError } from '../lib/errors.ts';
import type { ToolDefinition } from '../providers/model.ts';
import { getCompactableSpan, isCompactionDue } from './backlog.ts';
import { runCompactionPass, type CompactionJob, type CompactionProgress } from './pass.ts';

/** Automatic compaction covers at most this many budgets of history, which bounds the cost on a long import. */
const MAX_AUTOMATIC_BUDGETS = 2;
const MAX_AUTOMATIC_PASSES = 3;
const MAX_ATTEMPTS = 3;
/** With a very small budget, the instruction alone would fill a request. */
const MIN_REQUEST_TOKENS = 2000;

async function planCompaction(
  db: Database,
  job: CompactionJob,
  path: PathSpan,
  tools?: ToolDefinition[],
): Promise<CompactionProgress | null> {
  const { conversation, model, isAutomatic } = job;
  const budget = resolveBudget(conversation, model);
  const history = await readContextHistory(db, conversation.ownerId, path, budget);
  const context = await assembleContext(db, conversation, history, budget, { tools });
  const span = isAutomatic && !isCompactionDue(context) ? null : getCompactableSpan(context, path);
  if (!span) return null;
  // A manual run starts from the last checkpoint without a gap.
  const base = await readCheckpoint(db, span, { withoutGap: !isAutomatic });
  const coveredPosition = base?.position ?? 0;
  const skippedPosition = isAutomatic
    ? await findPositionBeyondTokenLimit(
        db,
        path,
        coveredPosition,
        budget,
        MAX_AUTOMATIC_BUDGETS * budget.tokens,
      )
    : undefined;
  const contextTokenBudget = Math.max(budget.tokens, MIN_REQUEST_TOKENS);
  return {
    span,
    base,
    after: skippedPosition ?? coveredPosition,
    followsGap: skippedPosition !== undefined,
    passCount: 0,
    budget: budget.tokens,
    requestTokens: getMaxContextTokens({ contextTokenBudget, sampling: {} }, model),
  };
}

/** Always terminates: the span is fixed first, each pass advances, and `MAX_ATTEMPTS` bounds the restarts. */
export async function runCompaction(
  db: Database,
  job: CompactionJob,
  path: PathSpan,
  tools?: ToolDefinition[],
): Promise<void> {
  const maxPasses = job.isAutomatic ? MAX_AUTOMATIC_PASSES : Infinity;
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const progress = await planCompaction(db, job, path, tools);
    if (!progress) return;
    let state = await runCompactionPass(db, job, progress);
    while (state === 'more' && progress.passCount < maxPasses)
      state = await runCompactionPass(db, job, progress);
    if (state !== 'conflict' || job.isAutomatic) return;
  }
  throw new ApiError('CONFLICT', 'The conversation kept changing while it was being summarised. Try again.');
}
