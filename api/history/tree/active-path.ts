import { createCompositeKeyLoader } from '../../db/batch-loader.ts';
import type { Database } from '../../db/database.ts';
import { sql } from '../../db/sql.ts';
import type { Message } from '../../domain/records.ts';
import { createArraySearch, selectSegmentsAtPositions } from '../storage/ancestors.ts';

type PathKey = Pick<Message, 'conversationId' | 'position'>;

/** Returns the last active position of each segment that can contribute one of `keys` to the active path. */
async function readLastPositions(
  db: Database,
  conversationId: string,
  keys: PathKey[],
): Promise<Map<number, number>> {
  const positions = sql`${keys.map(({ position }) => position).sort((a, b) => a - b)}::int[]`;
  const rows = await db.query<{ segmentId: number; through: number }>(
    selectSegmentsAtPositions({ conversationId }, createArraySearch(positions)),
  );
  return new Map(rows.map(({ segmentId, through }) => [segmentId, through]));
}

/** The messages of a page share one query. */
const loadLastPositions = createCompositeKeyLoader(async (db, keys: PathKey[]) => {
  const keysByConversation = Map.groupBy(keys, ({ conversationId }) => conversationId);
  const queries = [...keysByConversation].map(async ([conversationId, conversationKeys]) => {
    const lastPositions = await readLastPositions(db, conversationId, conversationKeys);
    return conversationKeys.map((key) => [key, lastPositions] as const);
  });
  return (await Promise.all(queries)).flat();
});

export async function isOnActivePath(
  db: Database,
  { conversationId, segmentId, position }: Message,
): Promise<boolean> {
  const lastPositions = await loadLastPositions(db, { conversationId, position });
  return position <= (lastPositions!.get(segmentId) ?? 0);
}
