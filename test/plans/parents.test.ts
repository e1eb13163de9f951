// Query plans for a page of one parent's records, in a table that another parent's records fill.
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { listEndUsers } from '../../api/applications/end-users.ts';
import { listAssistants } from '../../api/assistants/queries.ts';
import { listLorebooks } from '../../api/characters/lorebook-queries.ts';
import type { Database } from '../../api/db/database.ts';
import { raw, sql } from '../../api/db/sql.ts';
import { createConversation } from '../../api/history/conversations/conversations.ts';
import { listDeletions } from '../../api/history/deletions/deletions.ts';
import { createId } from '../../api/lib/ids.ts';
import { UNLIMITED_BUDGET } from '../../api/lib/read-budget.ts';
import { addUser } from '../context/support.ts';
import { databaseKinds, openTestDatabase } from '../support/databases.ts';

vi.mock('../../api/db/embedded/maintenance.ts', () => ({ scheduleMaintenance: () => () => {} }));

const [SMALL_COUNT, LARGE_COUNT] = [2, 1000];
const PAGE = { first: 5 };

/** Adds a user with `count` rows in each table. */
async function addParent(db: Database, count: number) {
  const viewer = await addUser(db);
  const conversation = await createConversation(db, viewer, {});
  const ownerId = viewer.userId;
  const buildRows = <Row>(buildRow: (index: number) => Row) => ({
    data: Array.from({ length: count }, (_, index) => buildRow(index)),
  });
  const { assistant, standaloneLorebook, endUser, deletion } = db.prisma;
  await assistant.createMany(
    buildRows(() => ({ id: createId('Assistant'), ownerId, name: 'Guide', bytes: 5 })),
  );
  await standaloneLorebook.createMany(
    buildRows(() => ({ id: createId('StandaloneLorebook'), ownerId, name: 'Lore', book: '{}' })),
  );
  await endUser.createMany(
    buildRows((index) => ({ id: createId('EndUser'), applicationId: ownerId, externalId: String(index) })),
  );
  await deletion.createMany(
    buildRows(() => ({
      id: createId('Deletion'),
      conversationId: conversation.id,
      ownerId,
      kind: 'MESSAGE' as const,
      messageCount: 1,
      bytes: 1,
      isTitleReplaced: false,
      expiresAt: new Date(Date.now() + 3_600_000),
    })),
  );
  return { viewer, conversation };
}

type Parent = Awaited<ReturnType<typeof addParent>>;

const LISTS: Record<string, (db: Database, parent: Parent) => Promise<{ items: unknown[] }>> = {
  assistants: (db, { viewer }) => listAssistants(db, viewer, PAGE, UNLIMITED_BUDGET),
  lorebooks: (db, { viewer }) => listLorebooks(db, viewer, PAGE),
  end_users: (db, { viewer }) => listEndUsers(db, viewer, PAGE),
  deletions: (db, { conversation }) => listDeletions(db, conversation, PAGE),
};

/** Uses the transaction's statistics, because `measureWork` does not see Prisma's statements. */
function measureList(db: Database, table: string, parent: Parent) {
  return db.transaction(async (tx) => {
    const readRowCount = async () =>
      (
        await tx.query<{ count: number }>(sql`
          SELECT seq_tup_read + idx_tup_fetch AS count FROM pg_stat_xact_user_tables WHERE relname = ${table}`)
      )[0]!.count;
    const initialCount = await readRowCount();
    const txDb = Object.create(db, { prisma: { value: tx.prisma }, query: { value: tx.query.bind(tx) } });
    const { items } = await LISTS[table]!(txDb, parent);
    return { itemCount: items.length, rowCount: (await readRowCount()) - initialCount };
  });
}

describe.each(databaseKinds)('on %s', (kind) => {
  let db: Database;
  let small: Parent;
  let large: Parent;

  beforeAll(async () => {
    db = await openTestDatabase(kind);
    small = await addParent(db, SMALL_COUNT);
    large = await addParent(db, LARGE_COUNT);
  });
  afterAll(() => db.close());

  describe.each(['missing', 'fresh'])('with %s statistics', (generation) => {
    beforeAll(async () => {
      if (generation === 'fresh') await db.query(raw('ANALYZE'));
    });

    test.each(Object.keys(LISTS))('a page of %s reads rows in proportion to its size', async (table) => {
      const results = [await measureList(db, table, small), await measureList(db, table, large)];
      expect(results.map(({ itemCount }) => itemCount)).toEqual([SMALL_COUNT, PAGE.first]);
      for (const { itemCount, rowCount } of results) {
        expect(rowCount).toBeGreaterThanOrEqual(itemCount);
        expect(rowCount).toBeLessThan(LARGE_COUNT / 20);
      }
    });
  });
});
