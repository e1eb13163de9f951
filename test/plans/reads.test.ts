import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { createTokenBudget } from '../../api/context/budget.ts';
import { getPathSpan } from '../../api/context/history.ts';
import {
  readCheckpoint,
  readContextRows,
  readOlderRows,
  readPinnedRows,
  readRowsToSummarise,
} from '../../api/context/reads.ts';
import type { Database } from '../../api/db/database.ts';
import { raw } from '../../api/db/sql.ts';
import type { ConversationFilter } from '../../api/history/conversations/filter.ts';
import { encodeConversationCursor, listConversations } from '../../api/history/conversations/list.ts';
import {
  encodeMessageCursor,
  listMessages,
  type MessagePageArgs,
} from '../../api/history/messages/message-pages.ts';
import { listBranchMap } from '../../api/history/tree/branch-map.ts';
import { databaseKinds, openTestDatabase } from '../support/databases.ts';
import { measureWork } from './explain.ts';
import { buildFixture, type Fixture } from './fixture.ts';
import { reverseIndexOrder } from './index-order.ts';

// The test decides when statistics are gathered.
vi.mock('../../api/db/embedded/maintenance.ts', () => ({ scheduleMaintenance: () => () => {} }));

type Read = (db: Database, fixture: Fixture) => Promise<unknown>;

const TABLES = ['conversations', 'conversation_terms', 'segments', 'messages', 'swipes', 'checkpoints'];
const budget = createTokenBudget(8000);
/** Just past a fork, so that reads in either direction cross segments. */
const getMiddleMessage = ({ path }: Fixture) => path[path.length / 2 + 2]!;
const createPageRead =
  (getArgs: (fixture: Fixture) => MessagePageArgs): Read =>
  (db, fixture) =>
    listMessages(db, fixture.viewer, fixture.conversation, getArgs(fixture));
const createListRead =
  (filter: ConversationFilter, after?: string): Read =>
  (db, { viewer }) =>
    listConversations(db, viewer, filter, { first: 50, after });
const twoDaysAgo = encodeConversationCursor(new Date(Date.now() - 2 * 86_400_000), crypto.randomUUID());

const READS: Record<string, Read> = {
  'the newest page': createPageRead(() => ({ last: 50 })),
  'the first page': createPageRead(() => ({ first: 50 })),
  'paging backward': createPageRead((fixture) => ({
    last: 50,
    before: encodeMessageCursor(getMiddleMessage(fixture)),
  })),
  'paging forward': createPageRead((fixture) => ({
    first: 50,
    after: encodeMessageCursor(fixture.path.at(-4 - fixture.path.length / 2)!),
  })),
  'a page around a message': createPageRead((fixture) => ({
    first: 50,
    around: getMiddleMessage(fixture).id,
  })),
  'the context': (db, { conversation }) => readContextRows(db, getPathSpan(conversation), budget),
  'the context of a reroll': (db, fixture) =>
    readContextRows(db, getPathSpan(fixture.conversation, getMiddleMessage(fixture)), budget),
  'older context': (db, fixture) =>
    readOlderRows(db, getPathSpan(fixture.conversation, getMiddleMessage(fixture)), 0, budget, 8000),
  'the pins': (db, { conversation }) => readPinnedRows(db, getPathSpan(conversation), budget),
  'the checkpoint': (db, { conversation }) =>
    readCheckpoint(db, getPathSpan(conversation), { withoutGap: true }),
  'the first compaction candidates': (db, { conversation }) =>
    readRowsToSummarise(db, getPathSpan(conversation), 0, budget, 8000),
  'later compaction candidates': (db, fixture) =>
    readRowsToSummarise(
      db,
      getPathSpan(fixture.conversation),
      getMiddleMessage(fixture).position - 16,
      budget,
      8000,
    ),
  'the conversation list': createListRead({}),
  'a later page of the list': createListRead({}, twoDaysAgo),
  'the list with the archive': createListRead({ archived: null }),
  'pinned conversations': createListRead({ pinned: true }),
  "a workspace's conversations": createListRead({ workspace: '/project/3' }),
  "a tag's conversations": createListRead({ tag: 'rare' }),
};

describe.each(databaseKinds)('on %s', (kind) => {
  let db: Database;
  const fixtures = new Map<number, Fixture>();
  const runStatement = (statement: string) => db.query(raw(statement));

  beforeAll(async () => {
    db = await openTestDatabase(kind);
    for (const table of TABLES) await runStatement(`ALTER TABLE ${table} SET (autovacuum_enabled = false)`);
    const tinyFixture = await buildFixture(db, 20, 20);
    await runStatement('ANALYZE');
    for (const read of Object.values(READS))
      await measureWork(db, 'tiny', (recordingDb) => read(recordingDb, tinyFixture));
    fixtures.set(3400, await buildFixture(db, 3400, 3000));
    fixtures.set(30_000, await buildFixture(db, 30_000, 200));
  }, 300_000);
  afterAll(() => db.close());

  const inTables = `IN (${TABLES.map((table) => `'${table}'::regclass`).join()})`;
  describe.each([
    ['plans made while the tables were tiny', 'tiny', []],
    ['stale statistics', 'stale', []],
    [
      'no statistics',
      'missing',
      [
        `DELETE FROM pg_statistic WHERE starelid ${inTables}`,
        `UPDATE pg_class SET reltuples = -1, relpages = 0
         WHERE oid ${inTables} OR oid IN (SELECT indexrelid FROM pg_index WHERE indrelid ${inTables})`,
      ],
    ],
    ['indexes created in reverse order', 'reversed', []],
    ['fresh statistics', 'fresh', ['ANALYZE']],
  ])('with %s', (_title, generation, statements) => {
    beforeAll(async () => {
      if (generation === 'reversed') await reverseIndexOrder(db, TABLES);
      for (const statement of statements) await runStatement(statement);
    });

    test.each(Object.entries(READS))('the work for %s is proportional to the result', async (_name, read) => {
      for (const [size, fixture] of fixtures) {
        const { returned, rows, buffers } = await measureWork(db, generation, (recordingDb) =>
          read(recordingDb, fixture),
        );
        expect(returned).toBeGreaterThan(0);
        expect(returned).toBeLessThan(200);
        expect(rows, `rows for ${returned} of ${size}`).toBeLessThanOrEqual(4 * returned + 20);
        expect(buffers, `buffers for ${returned} of ${size}`).toBeLessThanOrEqual(12 * returned + 60);
      }
    });

    test('the work for the branch map is proportional to the number of branches', async () => {
      for (const { conversation } of fixtures.values()) {
        const segments = await runStatement(
          `SELECT id FROM segments WHERE conversation_id = '${conversation.id}'`,
        );
        const { rows } = await measureWork(db, generation, (recordingDb) =>
          listBranchMap(recordingDb, conversation, { first: 20 }),
        );
        expect(rows).toBeLessThanOrEqual(segments.length + 20 * 12);
      }
    });
  });
});
