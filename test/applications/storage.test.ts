// The work of an application's reads, the search index, and purges, without a server.
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { EndUserTokens } from '../../api/accounts/end-user-tokens.ts';
import { ensureEndUser } from '../../api/applications/end-users.ts';
import type { Database } from '../../api/db/database.ts';
import { raw, sql, type Sql } from '../../api/db/sql.ts';
import { getCurrentEventCursor, subscribeToEvents } from '../../api/events/feed.ts';
import { expireEvents, readEvents } from '../../api/events/log.ts';
import { FileService } from '../../api/files/files.ts';
import { createConversation, listConversations } from '../../api/history/index.ts';
import { deleteEndUser, purgeUserBatch } from '../../api/jobs/purge-users.ts';
import { createId } from '../../api/lib/ids.ts';
import { getOwnership, type Viewer } from '../../api/lib/viewer.ts';
import { readAmount, selectConversationCount } from '../../api/quotas/measures.ts';
import { SearchIndexer } from '../../api/search/indexer.ts';
import { searchMessages } from '../../api/search/search.ts';
import { TermLookup } from '../../api/search/term-lookup.ts';
import { hashToken } from '../../api/search/terms.ts';
import { addUser, appendDrafts, buildTextDraft } from '../context/support.ts';
import { measureWork } from '../plans/explain.ts';
import { createTempDirectory, databaseKinds, openTestDatabase } from '../support/databases.ts';

vi.mock('../../api/db/embedded/maintenance.ts', () => ({ scheduleMaintenance: () => () => {} }));

const END_USER_COUNT = 1000;
const FIRST_PAGE = { first: 5 };

describe.each(databaseKinds)('on %s', (kind) => {
  let db: Database;
  let files: FileService;

  beforeAll(async () => {
    db = await openTestDatabase(kind);
    files = new FileService(db, createTempDirectory('files'));
  }, 120_000);
  afterAll(() => db.close());

  async function addApplication(): Promise<Viewer> {
    const application = await addUser(db);
    await db.prisma.user.update({ where: { id: application.userId }, data: { isApplication: true } });
    return application;
  }

  async function authenticateEndUser(
    application: Viewer,
    externalId: string,
    connection = db,
  ): Promise<Viewer> {
    const tokens = new EndUserTokens({ appSecret: 'secret' }, connection);
    const { id: endUserId } = await ensureEndUser(db, application, externalId);
    const claims = { endUserId, assistantId: createId('Assistant'), expiresAt: Date.now() + 600_000 };
    return { ...(await tokens.findIdentity(tokens.createToken(claims)))!, quotas: {} };
  }

  async function addConversation(viewer: Viewer, text: string): Promise<string> {
    const { id } = await createConversation(db, viewer, {});
    await appendDrafts(db, viewer, id, [buildTextDraft(text, 0)]);
    return id;
  }

  test('the search index separates end users', async () => {
    const application = await addApplication();
    const ann = await authenticateEndUser(application, 'ann');
    await addConversation(ann, 'Ann parcel');
    await addConversation(await authenticateEndUser(application, 'bob'), 'Bob parcel');
    const indexer = new SearchIndexer({ db, files });
    while ((await db.prisma.searchBatch.count()) > 0)
      await indexer.buildNextBlock(new AbortController().signal);
    const searchSnippets = async (viewer: Viewer, externalId?: string) =>
      (await searchMessages({ db, files }, viewer, { query: 'parcel', externalId })).items
        .map(({ snippet }) => snippet.text)
        .sort();
    expect(await searchSnippets(ann)).toEqual(['Ann parcel']);
    expect(await searchSnippets(application, 'bob')).toEqual(['Bob parcel']);
    expect(await searchSnippets(application)).toEqual(['Ann parcel', 'Bob parcel']);
  });

  test("an end user's search and recall read only its own blocks", async () => {
    const application = await addApplication();
    const ann = await authenticateEndUser(application, 'ann');
    const conversationId = await addConversation(ann, 'Ann parcel');
    const indexer = new SearchIndexer({ db, files });
    while ((await db.prisma.searchBatch.count()) > 0)
      await indexer.buildNextBlock(new AbortController().signal);
    await db.query(sql`
      WITH copies AS (
        INSERT INTO search_blocks
          (id, owner_id, oldest, newest, bytes, deletions, conversation_ids, starts, postings, term_filter, entries)
        SELECT gen_random_uuid(), owner_id, oldest, newest, bytes, 0, ARRAY[gen_random_uuid()], '{}', '', '', ''
        FROM search_blocks, generate_series(1, 300) WHERE owner_id = ${application.userId} RETURNING *)
      INSERT INTO search_block_members (conversation_id, block_id) SELECT conversation_ids[1], id FROM copies`);
    const recallScope = { ownerId: application.userId, conversationIds: [conversationId] };
    const reads: ((recordingDb: Database) => Promise<unknown>)[] = [
      (recordingDb) => searchMessages({ db: recordingDb, files }, ann, { query: 'parcel' }),
      (recordingDb) =>
        new TermLookup(recordingDb, recallScope).readPostings(new Map([[hashToken('parcel'), 1]])),
    ];
    for (const read of reads) {
      const { returned, rows } = await measureWork(db, 'blocks', read);
      expect(returned).toBeGreaterThan(0);
      expect(rows).toBeLessThan(50);
    }
    await db.prisma.searchBlock.deleteMany({ where: { ownerId: application.userId } });
  });

  test("an end user's subscription fails if its events expire before it reads them", async () => {
    const ann = await authenticateEndUser(await addApplication(), 'ann');
    const feed = await subscribeToEvents(db, ann, { after: await getCurrentEventCursor(db, ann) });
    await addConversation(ann, 'Missed');
    while (await expireEvents(db, -60_000));
    await expect(feed.next()).rejects.toMatchObject({ code: 'CURSOR_EXPIRED' });
  });

  test('a purge removes the rows and files of a deleted end user, and of a deleted application', async () => {
    const application = await addApplication();
    const endUserIds: string[] = [];
    for (const externalId of ['ann', 'bob']) {
      const endUser = await authenticateEndUser(application, externalId);
      await addConversation(endUser, 'Text');
      await files.save(endUser.userId, { name: 'upload.txt', bytes: [Buffer.from('Text')] });
      endUserIds.push(endUser.userId);
    }
    async function purgeAndCountRows(): Promise<number[]> {
      while (await purgeUserBatch(db, files));
      return Promise.all([
        db.prisma.endUser.count({ where: { applicationId: application.userId } }),
        db.prisma.conversation.count({ where: { ownerId: application.userId } }),
        db.prisma.file.count({ where: { ownerId: { in: [application.userId, ...endUserIds] } } }),
        db.prisma.user.count({ where: { id: application.userId } }),
      ]);
    }
    await deleteEndUser(db, application, 'ann');
    expect(await purgeAndCountRows()).toEqual([1, 1, 1, 1]);
    await db.prisma.user.update({ where: { id: application.userId }, data: { deleted: true } });
    expect(await purgeAndCountRows()).toEqual([0, 0, 0, 0]);
  });

  test("an end user's event causes no query for the other end users' subscriptions", async () => {
    const application = await addApplication();
    const ann = await authenticateEndUser(application, 'ann');
    const bob = await authenticateEndUser(application, 'bob');
    const query = vi.fn<(statement: Sql) => Promise<never[]>>((statement) => db.query(statement));
    const annFeed = await subscribeToEvents(db, ann, {});
    const bobFeed = await subscribeToEvents(Object.assign(Object.create(db), { query }), bob, {});
    await createConversation(db, bob, {});
    await bobFeed.next();
    const pendingResult = bobFeed.next();
    query.mockClear();

    await createConversation(db, ann, {});
    expect((await annFeed.next()).value.externalId).toBe('ann');
    expect(query).not.toHaveBeenCalled();

    await createConversation(db, bob, {});
    expect((await pendingResult).value.externalId).toBe('bob');
    expect(query).toHaveBeenCalled();
    await Promise.all([annFeed.return!(), bobFeed.return!()]);
  });

  test('reads do not grow with the number of end users and conversations', async () => {
    const application = await addApplication();
    const ann = await authenticateEndUser(application, 'ann');
    await addConversation(ann, 'The oldest');
    await db.query(sql`
      WITH added AS (
        INSERT INTO end_users (id, application_id, external_id)
        SELECT gen_random_uuid(), ${application.userId}, n FROM generate_series(1, ${END_USER_COUNT}::int) n RETURNING *
      ), conversations AS (
        INSERT INTO conversations (id, owner_id, end_user_id)
        SELECT gen_random_uuid(), application_id, id FROM added, generate_series(1, 3) RETURNING *)
      INSERT INTO events (user_id, number, kind, conversation_id, end_user_id)
      SELECT owner_id, 100 + row_number() OVER (), 'CONVERSATION_CREATED', id, end_user_id FROM conversations`);
    const reads: Record<string, (recordingDb: Database) => Promise<unknown>> = {
      authentication: (recordingDb) => authenticateEndUser(application, 'ann', recordingDb),
      "the application's list": (recordingDb) => listConversations(recordingDb, application, {}, FIRST_PAGE),
      'the filter': (recordingDb) =>
        listConversations(recordingDb, application, { externalId: 'ann' }, FIRST_PAGE),
      "the end user's list": (recordingDb) => listConversations(recordingDb, ann, {}, FIRST_PAGE),
      "the end user's events": (recordingDb) => readEvents(recordingDb, getOwnership(ann), 0, 200),
      "the end user's quota": (recordingDb) => readAmount(recordingDb, selectConversationCount(ann.userId)),
    };
    const failures = [];
    for (const generation of ['missing', 'fresh']) {
      if (generation === 'fresh') await db.query(raw('ANALYZE'));
      for (const [name, read] of Object.entries(reads)) {
        const { returned, rows, buffers } = await measureWork(db, generation, read);
        if (returned === 0 || rows >= 30 || buffers >= 60)
          failures.push({ name, generation, returned, rows, buffers });
      }
    }
    expect(failures).toEqual([]);
  });
});
