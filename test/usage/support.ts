import type { Database } from '../../api/db/database.ts';
import { countConversationBatch } from '../../api/history/index.ts';
import type { Viewer } from '../../api/lib/viewer.ts';
import { mergeStorageChanges } from '../../api/quotas/totals.ts';
import { makeConversationsIdle } from '../search/support.ts';

/** Runs the background jobs until the stored total of `viewer` includes every change. */
export async function mergeStorage(db: Database, viewer: Viewer) {
  await makeConversationsIdle(db, viewer);
  while (await countConversationBatch(db));
  while (await mergeStorageChanges(db));
}
