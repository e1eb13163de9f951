import type { Database } from '../db/database.ts';
import { ApiError } from '../lib/errors.ts';
import { getBilledUserId, type Ownership, type Viewer } from '../lib/viewer.ts';
import { readAmount, selectRunningReplyCount } from '../quotas/measures.ts';
import type { RateLimiter } from './rate-limiter.ts';

export interface ModelRequestServices {
  db: Database;
  rateLimiter: RateLimiter;
}

/**
 * Runs `request`, which calls a model without a reply lease. Throws `RATE_LIMITED` if such requests and the running
 * replies of the billed user have reached `MAX_RUNNING_REPLIES`. They never block a reply.
 */
export async function limitModelRequest<Result>(
  { db, rateLimiter: { counters } }: ModelRequestServices,
  viewer: Viewer,
  conversation: Ownership,
  request: () => Promise<Result>,
): Promise<Result> {
  const limit = viewer.quotas.runningReplies;
  if (viewer.unlimited || !limit) return request();
  const userId = getBilledUserId(conversation);
  const key = `model requests ${userId}`;
  const replyCount = await readAmount(db, selectRunningReplyCount(userId));
  if (replyCount + counters.getCount(key) >= limit)
    throw new ApiError(
      'RATE_LIMITED',
      `You may have ${limit.toLocaleString('en')} replies, titles and compactions running at once. Wait for one.`,
    );
  counters.addCount(key, 1);
  try {
    return await request();
  } finally {
    counters.addCount(key, -1);
  }
}
