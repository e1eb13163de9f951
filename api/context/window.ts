// Chooses which recent messages are sent, and which of those keep their tool output.
import type { TokenBudget } from './budget.ts';
import type { CountedMessage } from './token-counts.ts';
import { countPlansWithinLimit, planMessage, type MessagePlan } from './message-plan.ts';

/**
 * Fractions of the available tokens. Each boundary lies between `min` and `max`, and moves as rarely as
 * possible.
 */
const SENT_SHARE = { min: 0.7, max: 1 };
const UNPRUNED_SHARE = { min: 0.25, max: 0.5 };

/**
 * Returns how many of the newest `plans` to take. Among the allowed boundary positions, it chooses the one
 * divisible by the highest power of two. That choice is stable for many turns, so providers can cache the
 * request's prefix. It needs no stored state, and is the same on every instance and branch.
 */
function chooseStableCount(plans: MessagePlan[], availableTokens: number, share: typeof SENT_SHARE): number {
  const maxCount = countPlansWithinLimit(plans, availableTokens * share.max);
  if (maxCount === plans.length || maxCount === 0) return maxCount;
  const minCount = Math.min(countPlansWithinLimit(plans, availableTokens * share.min) + 1, maxCount);
  const [older, newer] = [plans[maxCount]!.message.row.position, plans[minCount - 1]!.message.row.position];
  const shift = 31 - Math.clz32(older ^ newer);
  const boundary = (newer >> shift) << shift;
  return plans.findIndex(({ message }) => message.row.position < boundary);
}

/**
 * Returns a plan for every message, newest first, and how many of them fit. `promptPlans` are used unchanged.
 */
export function chooseContextWindow(
  promptPlans: MessagePlan[],
  older: CountedMessage[],
  budget: TokenBudget,
  availableTokens: number,
): { plans: MessagePlan[]; count: number } {
  const unprunedPlans = [...promptPlans, ...older.map((message) => planMessage(message, budget, false))];
  const unprunedCount = Math.max(
    chooseStableCount(unprunedPlans, availableTokens, UNPRUNED_SHARE),
    promptPlans.length,
  );
  const plans = unprunedPlans.map((plan, index) =>
    index < unprunedCount ? plan : planMessage(plan.message, budget, true),
  );
  const planCount = chooseStableCount(plans, availableTokens, SENT_SHARE);
  // The window does not start with a reply whose user message was omitted.
  const startsWithReply =
    planCount > 1 && planCount < plans.length && plans[planCount - 1]!.message.row.role === 'ASSISTANT';
  const startsWithOrphanReply =
    startsWithReply && planCount > 2 && plans[planCount - 2]!.message.row.role === 'USER';
  return { plans, count: startsWithOrphanReply ? planCount - 1 : planCount };
}
