import type { Quotas } from '../lib/viewer.ts';

/** The limits that the settings give each user. */
export interface UserLimits extends Quotas {
  requestsPerMinute: number;
  runningReplies: number;
  subscriptions: number;
}
