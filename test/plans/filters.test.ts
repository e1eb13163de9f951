// Query plans for the filters and sort orders of conversations and ratings.
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { getEndUser } from '../../api/applications/end-users.ts';
import type { Database } from '../../api/db/database.ts';
import { raw, sql } from '../../api/db/sql.ts';
import type { Swipe } from '../../api/domain/records.ts';
import type { ConversationFilter, ConversationOrder } from '../../api/history/conversations/filter.ts';
import { listConversations } from '../../api/history/conversations/list.ts';
import { listDeletedConversations } from '../../api/history/conversations/trash.ts';
import { countRatings, listRatedSwipes, type RatingFilter } from '../../api/history/ratings/list.ts';
import { insertRatingTerms } from '../../api/history/storage/rating-terms.ts';
import type { Viewer } from '../../api/lib/viewer.ts';
import { addUser } from '../context/support.ts';
import { databaseKinds, openTestDatabase } from '../support/databases.ts';
import { measureWork } from './explain.ts';
import { reverseIndexOrder } from './index-order.ts';

vi.mock('../../api/db/embedded/maintenance.ts', () => ({ scheduleMaintenance: () => () => {} }));

type Read = (db: Database, viewer: Viewer) => Promise<unknown>;

const SMALL_SIZE = 100;
/** `docs/performance.md` has the results for 100,000. */
const LARGE_SIZE = Number(process.env.THREADKEEP_FILTER_SIZE ?? 1000);
const BATCH_SIZE = 2000;
const TABLES = ['conversations', 'conversation_terms', 'end_users', 'rating_terms', 'swipes'];
const PAGE = { first: 5 };
const [COMMON_ASSISTANT, RARE_ASSISTANT] = [crypto.randomUUID(), crypto.randomUUID()];
/** The conversations are created over one year, and last updated in reverse order over the next. */
const MID_2020 = new Date('2020-07-01');
const MID_2021 = new Date('2021-07-01');

const readConversations =
  (filter: ConversationFilter, orderBy?: ConversationOrder): Read =>
  (db, viewer) =>
    listConversations(db, viewer, filter, { ...PAGE, orderBy });
const readRatings =
  (filter: RatingFilter): Read =>
  (db, viewer) =>
    listRatedSwipes(db, viewer, filter, PAGE);

async function getEndUserViewer(db: Database, { userId: applicationId, ...viewer }: Viewer): Promise<Viewer> {
  const { id } = await getEndUser(db, { userId: applicationId }, '3');
  const limits = { requestsPerMinute: null, totalRequestsPerMinute: null };
  return { ...viewer, userId: id, endUser: { applicationId, assistantId: COMMON_ASSISTANT, ...limits } };
}

const READS: Record<string, Read> = {
  'no filter': readConversations({}),
  'least recently active': readConversations({}, 'UPDATED_AT_ASC'),
  newest: readConversations({}, 'CREATED_AT_DESC'),
  oldest: readConversations({ archived: null }, 'CREATED_AT_ASC'),
  'created before a date': readConversations({ createdUntil: MID_2020 }),
  'created after a date': readConversations({ createdSince: MID_2020 }),
  'updated before a date': readConversations({ updatedUntil: MID_2021 }),
  'a common tag': readConversations({ tag: 'all' }),
  'a common and a rare tag': readConversations({ tags: ['all', 'rare'] }),
  'two common tags, oldest first': readConversations({ tags: ['all', 'even'] }, 'CREATED_AT_ASC'),
  'common metadata': readConversations({ metadata: { plan: 'free' } }),
  'rare metadata': readConversations({ metadata: { plan: 'pro' } }),
  'unique metadata': readConversations({ metadata: { region: 'eu', ticket: 50 } }),
  'a common assistant': readConversations({ assistantId: COMMON_ASSISTANT }),
  'a rare assistant': readConversations({ assistantId: RARE_ASSISTANT }),
  'an assistant and a date': readConversations({ assistantId: COMMON_ASSISTANT, createdUntil: MID_2020 }),
  'an end user': readConversations({ externalId: '3' }),
  'an end user and a tag, newest first': readConversations(
    { externalId: '3', tag: 'all' },
    'CREATED_AT_DESC',
  ),
  'the lookup of an end user': (db, viewer) => getEndUser(db, viewer, '9'),
  "the application's own": readConversations({ hasEndUser: false, pinned: false }),
  "an end user's trash": async (db, viewer) =>
    listDeletedConversations(db, await getEndUserViewer(db, viewer), PAGE),
  ratings: readRatings({}),
  'ratings before a date': readRatings({ until: MID_2020 }),
  "a rare assistant's ratings": readRatings({ assistantId: RARE_ASSISTANT }),
  "an end user's ratings": readRatings({ externalId: '3' }),
  "the count of a rare assistant's ratings": (db, viewer) =>
    countRatings(db, viewer, { assistantId: RARE_ASSISTANT }),
};

/**
 * An application with `size` conversations, each with a rated swipe: 10 for each end user, and 10 rare ones.
 * Each end user also has one in the trash, and the application has one of its own.
 */
async function buildApplication(db: Database, size: number): Promise<Viewer> {
  const viewer = await addUser(db);
  const { userId } = viewer;
  for (let start = 0; start < size; start += BATCH_SIZE)
    await db.transaction(async (tx) => {
      const swipes = await tx.query<Pick<Swipe, 'id' | 'rating'>>(sql`
      WITH e AS (
        INSERT INTO end_users (id, application_id, external_id)
        SELECT gen_random_uuid(), ${userId}, (n / 10)::text
        FROM generate_series(${start}::int, ${Math.min(size, start + BATCH_SIZE) - 1}::int, 10) n RETURNING *),
      c AS (
        INSERT INTO conversations (id, owner_id, end_user_id, created_at, updated_at, assistant_id, tags, metadata)
        SELECT gen_random_uuid(), ${userId}, e.id, '2020-01-01'::timestamptz + age, '2022-01-01'::timestamptz - age,
          CASE WHEN is_rare THEN ${RARE_ASSISTANT}::uuid ELSE ${COMMON_ASSISTANT}::uuid END,
          ARRAY['all', CASE WHEN is_rare THEN 'rare' WHEN n % 2 = 0 THEN 'even' ELSE 'odd' END],
          jsonb_build_object('region', 'eu', 'ticket', n, 'plan', CASE WHEN is_rare THEN 'pro' ELSE 'free' END)
        FROM e, generate_series(e.external_id::int * 10, e.external_id::int * 10 + 9) n,
          LATERAL (SELECT interval '365 days' * n / ${size}::int AS age, n % (${size}::int / 10) = 1 AS is_rare) derived
        RETURNING id, created_at, assistant_id, (metadata -> 'ticket')::int AS n),
      segment AS (INSERT INTO segments (conversation_id, id) SELECT id, 0 FROM c),
      message AS (
        INSERT INTO messages (id, conversation_id, segment_id, position, role, selected_swipe_id)
        SELECT id, id, 0, 1, 'ASSISTANT', id FROM c)
      INSERT INTO swipes (id, conversation_id, message_id, number, index, status, text, bytes, assistant_id, rating, rated_at)
      SELECT id, id, id, 0, 0, 'COMPLETE', '', 0, assistant_id, CASE WHEN n % 2 = 0 THEN 'GOOD' ELSE 'BAD' END::rating, created_at
      FROM c RETURNING id, rating`);
      insertRatingTerms(tx, swipes as Swipe[]);
    });
  await db.query(sql`
    INSERT INTO conversations (id, owner_id, end_user_id, state, deleted_at, created_at, updated_at)
    SELECT gen_random_uuid(), application_id, id, 'TRASHED'::conversation_state, now(), now(), now() FROM end_users WHERE application_id = ${userId}
    UNION ALL SELECT gen_random_uuid(), ${userId}, NULL, 'LIVE', NULL, '2019-01-01', '2019-01-01'`);
  return viewer;
}

describe.each(databaseKinds)('on %s', (kind) => {
  let db: Database;
  let largeViewer: Viewer;
  const smallRowCounts = new Map<string, number>();

  beforeAll(async () => {
    db = await openTestDatabase(kind);
    const smallViewer = await buildApplication(db, SMALL_SIZE);
    for (const [name, read] of Object.entries(READS))
      smallRowCounts.set(
        name,
        (await measureWork(db, 'small', (recordingDb) => read(recordingDb, smallViewer))).rows,
      );
    await db.query(raw('ANALYZE'));
    for (const read of Object.values(READS))
      await measureWork(db, 'analyzed', (recordingDb) => read(recordingDb, smallViewer));
    largeViewer = await buildApplication(db, LARGE_SIZE);
  }, 600_000);
  afterAll(() => db.close());

  test.each([
    ['plans made without statistics', 'small'],
    ['plans made for small tables', 'analyzed'],
    ['stale statistics', 'stale'],
    ['indexes created in reverse order', 'reversed'],
    ['fresh statistics', 'fresh'],
  ])(
    'with %s, each read accesses at most 1.5 times as many rows as for 100 conversations',
    async (_title, generation) => {
      if (generation === 'reversed') await reverseIndexOrder(db, TABLES);
      if (generation === 'fresh') await db.query(raw('ANALYZE'));
      for (const [name, read] of Object.entries(READS)) {
        const { returned, rows, buffers } = await measureWork(db, generation, (recordingDb) =>
          read(recordingDb, largeViewer),
        );
        expect.soft(returned, name).toBeGreaterThan(0);
        expect.soft(rows, name).toBeLessThanOrEqual(1.5 * smallRowCounts.get(name)!);
        // Row counts omit the index entries that a scan skips.
        expect.soft(buffers, name).toBeLessThanOrEqual(6 * rows + 20);
      }
    },
  );
});
