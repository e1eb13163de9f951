// Query plans for the reads that span a whole account: titles, quotas, usage, search and character names.
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { findCharacterIdByName } from '../../api/characters/queries.ts';
import type { Database } from '../../api/db/database.ts';
import { raw, sql } from '../../api/db/sql.ts';
import { FileService } from '../../api/files/files.ts';
import { searchHistoryTool } from '../../api/history-tools/search-history.ts';
import { createConversation, listConversations } from '../../api/history/index.ts';
import { UNLIMITED_BUDGET } from '../../api/lib/read-budget.ts';
import type { Viewer } from '../../api/lib/viewer.ts';
import {
  readAmount,
  selectConversationCount,
  selectMonthlyTokens,
  selectStorageBytes,
} from '../../api/quotas/measures.ts';
import { searchMessages } from '../../api/search/search.ts';
import { reportUsage, type UsageFilter } from '../../api/usage/report.ts';
import { addUser, appendDrafts, buildTextDraft } from '../context/support.ts';
import { indexBacklog, indexTitles, ONE_MESSAGE_BLOCK_BYTES } from '../search/support.ts';
import { createTempDirectory, databaseKinds, openTestDatabase } from '../support/databases.ts';
import { mergeStorage } from '../usage/support.ts';
import { measureWork } from './explain.ts';
import { reverseIndexOrder } from './index-order.ts';

vi.mock('../../api/db/embedded/maintenance.ts', () => ({ scheduleMaintenance: () => () => {} }));

type Account = Awaited<ReturnType<typeof buildAccount>>;
type Read = (db: Database, account: Account) => Promise<unknown>;

const SMALL_SIZE = { conversationCount: 40, blockCount: 6 };
const LARGE_SIZE = { conversationCount: 600, blockCount: 60 };
const WORKSPACE = '/project';
const TABLES = [
  'characters',
  'conversations',
  'conversation_usage',
  'daily_usage',
  'search_blocks',
  'search_directories',
  'search_directory_pages',
  'storage_changes',
  'title_terms',
  'usage',
];

const readTitles =
  (title: string): Read =>
  (db, { viewer }) =>
    listConversations(db, viewer, { title }, { first: 5 });
const readQuota =
  (selectAmount: typeof selectStorageBytes): Read =>
  (db, { viewer }) =>
    readAmount(db, selectAmount(viewer.userId));
const readUsage =
  (filter: UsageFilter): Read =>
  (db, { viewer }) =>
    reportUsage(db, viewer, { ...filter, first: 5 });
const readHits =
  (query: string): Read =>
  (db, { viewer, files }) =>
    searchMessages({ db, files }, viewer, { query, first: 1 });

const searchProject: Read = async (db, { viewer, files, projectConversationIds }) => {
  const [olderId, currentId] = projectConversationIds;
  const eligibility = {
    path: { conversationId: currentId!, leafId: 0, before: 1 },
    shared: {
      ownerId: viewer.userId,
      endUserId: null,
      workspace: WORKSPACE,
      projectId: null,
      until: new Date(),
    },
  };
  const context = { db, files, viewer, budget: UNLIMITED_BUDGET, eligibility };
  const result = await searchHistoryTool.run(
    context,
    searchHistoryTool.inputSchema.parse({ query: 'common' }),
  );
  expect(result).toMatchObject({ matches: [{ conversationId: olderId }] });
};

const READS: Record<string, Read> = {
  'a common title': readTitles('notes'),
  'a rare title': readTitles('ETE A'),
  'a rare character of a title': readTitles('鲸'),
  'no such title': readTitles('no such title'),
  'the storage quota': readQuota(selectStorageBytes),
  'the conversation quota': readQuota(selectConversationCount),
  'the token quota': readQuota(selectMonthlyTokens),
  'usage by day and model': readUsage({ groupBy: ['DAY', 'MODEL'], from: '2020-01-01' }),
  'usage by conversation': readUsage({ groupBy: ['CONVERSATION'] }),
  'the usage of one conversation': (db, { viewer, conversationId }) =>
    reportUsage(db, viewer, { conversationId }),
  'a rare word': readHits('quixotry'),
  'a rare Chinese word': readHits('鲸落'),
  'no such word': readHits('zyzzyva'),
  'a common word': readHits('common'),
  'a common word in a project': searchProject,
  'a character by name': (db, { characterOwner }) => findCharacterIdByName(db, characterOwner, 'Character 1'),
};

/** Each conversation has usage and a file. Only the oldest title and the oldest message outside the project have the rare words. */
async function buildAccount(db: Database, { conversationCount, blockCount }: typeof SMALL_SIZE) {
  const viewer: Viewer = await addUser(db);
  const projectConversationIds: string[] = [];
  for (const title of ['Older', 'Current'])
    projectConversationIds.push((await createConversation(db, viewer, { title, workspace: WORKSPACE })).id);
  await appendDrafts(db, viewer, projectConversationIds[0]!, [buildTextDraft('common project', 0)]);
  const { id: conversationId } = await createConversation(db, viewer, { title: 'Messages' });
  for (let index = 0; index < blockCount; index++) {
    const text = index === 0 ? 'common quixotry 鲸落' : `common w${index} 落鲸`;
    await appendDrafts(db, viewer, conversationId, [buildTextDraft(text, index)]);
  }
  await db.query(sql`
    WITH c AS (
      INSERT INTO conversations (id, owner_id, title, bytes, updated_at)
      SELECT gen_random_uuid(), ${viewer.userId}, CASE WHEN n = 1 THEN 'Été à 鲸' ELSE 'Notes ' || n END, n,
        '2020-01-01'::timestamptz + n * interval '1 minute'
      FROM generate_series(1, ${conversationCount}::int) n RETURNING id, owner_id, bytes),
    f AS (
      INSERT INTO files (id, owner_id, name, media_type, size, keep_until)
      SELECT id, owner_id, 'a.txt', 'text/plain', bytes, now() FROM c)
    INSERT INTO usage (owner_id, day, conversation_id, model, requests, input_tokens, output_tokens, cached_input_tokens)
    SELECT ${viewer.userId}, current_date, id, 'model', 1, bytes, 1, 0
    FROM (SELECT id, bytes FROM c UNION ALL SELECT ${conversationId}, 0) used`);
  // A separate owner, because each character leaves a dead row in `storage_changes` that the quota reads would count.
  const characterOwner = await addUser(db);
  await db.query(sql`
    INSERT INTO characters (id, owner_id, card, name, short_description, terms)
    SELECT gen_random_uuid(), ${characterOwner.userId}, '{}', 'Character ' || n, '', ''
    FROM generate_series(1, ${conversationCount}::int) n`);
  const files = new FileService(db, createTempDirectory());
  await indexBacklog({ db, files }, ONE_MESSAGE_BLOCK_BYTES, { withDirectories: true });
  await indexTitles(db, viewer);
  await mergeStorage(db, viewer);
  return { viewer, files, conversationId, projectConversationIds, characterOwner };
}

describe.each(databaseKinds)('on %s', (kind) => {
  let db: Database;
  let largeAccount: Account;
  const smallWork = new Map<string, { rows: number; buffers: number }>();

  beforeAll(async () => {
    db = await openTestDatabase(kind);
    for (const table of TABLES) await db.query(raw(`ALTER TABLE ${table} SET (autovacuum_enabled = false)`));
    const smallAccount = await buildAccount(db, SMALL_SIZE);
    for (const generation of ['missing', 'small']) {
      if (generation === 'small') await db.query(raw('ANALYZE'));
      for (const [name, read] of Object.entries(READS))
        smallWork.set(
          name,
          await measureWork(db, generation, (recordingDb) => read(recordingDb, smallAccount)),
        );
    }
    largeAccount = await buildAccount(db, LARGE_SIZE);
  }, 300_000);
  afterAll(() => db.close());

  test.each([
    ['plans made without statistics', 'missing'],
    ['plans made for small tables', 'small'],
    ['stale statistics', 'stale'],
    ['indexes created in reverse order', 'reversed'],
    ['fresh statistics', 'fresh'],
  ])(
    'with %s, no read accesses 1.5 times as many rows for 10 to 15 times the data',
    async (_title, generation) => {
      if (generation === 'reversed') await reverseIndexOrder(db, TABLES);
      if (generation === 'fresh') await db.query(raw('ANALYZE'));
      for (const [name, read] of Object.entries(READS)) {
        const { rows, buffers } = await measureWork(db, generation, (recordingDb) =>
          read(recordingDb, largeAccount),
        );
        const small = smallWork.get(name)!;
        expect.soft(rows, name).toBeGreaterThan(0);
        expect.soft(rows, name).toBeLessThanOrEqual(1.5 * small.rows);
        // Row counts omit the index entries that a scan skips. A larger index is also one level deeper.
        expect.soft(buffers, name).toBeLessThanOrEqual(2 * small.buffers + 10);
      }
    },
  );
});
