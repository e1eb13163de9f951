// Counts the user messages of a path, for an author's note with an interval. Each reply stores the count in its
// swipe, so only the first one reads the whole path.
import type { Database } from '../db/database.ts';
import { sql } from '../db/sql.ts';
import type { Role } from '../domain/records.ts';
import {
  JOIN_SELECTED_SWIPE,
  joinById,
  MAX_POSITION,
  mergeSwipeMetadata,
  selectIdsBefore,
} from '../history/index.ts';
import { toCount, type Json } from '../lib/json.ts';
import { SCANNED_MESSAGE_COUNT, type PathPrefix } from './variables.ts';

export async function countUserMessages(db: Database, span: PathPrefix): Promise<number> {
  const recentRows = await db.query<{ role: Role; storedCount: Json }>(sql`
    SELECT m.role, s.metadata -> 'userMessageCount' AS stored_count
    FROM (${selectIdsBefore(span, span.before, SCANNED_MESSAGE_COUNT)}) ids (id)
      ${joinById('messages', 'm', 'ids.id')} ${JOIN_SELECTED_SWIPE}
    ORDER BY m.position DESC`);
  let recentCount = 0;
  for (const { role, storedCount } of recentRows) {
    const earlierCount = toCount(storedCount);
    if (role === 'USER') recentCount++;
    else if (earlierCount !== undefined) return earlierCount + recentCount;
  }
  if (recentRows.length < SCANNED_MESSAGE_COUNT) return recentCount;
  const [total] = await db.query<{ count: number }>(sql`
    SELECT count(*) FROM (${selectIdsBefore(span, span.before, MAX_POSITION)}) ids (id)
      ${joinById('messages', 'm', 'ids.id')}
    WHERE m.role = 'USER'`);
  return total!.count;
}

export function saveUserMessageCount(db: Database, swipeId: string, userMessageCount: number): Promise<void> {
  return mergeSwipeMetadata(db, swipeId, { userMessageCount });
}
