import type { Database } from '../db/database.ts';
import { resetFeeds } from '../events/log.ts';
import { resetTitleIndex } from '../history/index.ts';
import { computeTotals } from '../quotas/totals.ts';
import { expireAllLeases, listExpiredLeases } from '../replies/leases.ts';
import { endReply, SERVER_STOPPED_RESULT } from '../replies/result.ts';
import { resetSearchIndex } from '../search/reset.ts';
import { resetWebhookPositions } from '../webhooks/queue.ts';

/** Resets the state that was in progress when the backup was made. Requires the current schema. */
export async function finalizeRestore(db: Database): Promise<void> {
  await computeTotals(db);
  await resetFeeds(db);
  await resetWebhookPositions(db);
  await expireAllLeases(db);
  for (const lease of await listExpiredLeases(db))
    await endReply(db, { ...lease, onlyIfExpired: true }, SERVER_STOPPED_RESULT);
  await resetSearchIndex(db);
  await resetTitleIndex(db);
}
