import * as fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { Database } from '../../api/db/database.ts';
import { sql } from '../../api/db/sql.ts';
import { toTextParts } from '../../api/domain/parts.ts';
import { FileService, type FileServices } from '../../api/files/files.ts';
import { forkConversation } from '../../api/history/bulk/fork.ts';
import { createConversation, updateConversation } from '../../api/history/conversations/conversations.ts';
import { encodeConversationCursor, listConversations } from '../../api/history/conversations/list.ts';
import {
  deleteConversation,
  purgeConversation,
  purgeConversationBatch,
  restoreConversation,
} from '../../api/history/conversations/trash.ts';
import { appendMessages } from '../../api/history/messages/append.ts';
import { addBranch } from '../../api/history/messages/branches.ts';
import { deleteBranch, deleteMessage } from '../../api/history/messages/deletion.ts';
import { addMessages } from '../../api/history/messages/messages.ts';
import { deleteSwipe, editMessage, updateSwipeContent } from '../../api/history/messages/swipes.ts';
import {
  withLockedConversation,
  withLockedMessage,
  withLockedSwipe,
} from '../../api/history/storage/conversation-transaction.ts';
import { createId } from '../../api/lib/ids.ts';
import { foldText } from '../../api/lib/text-folding.ts';
import { SCOPES, type Viewer } from '../../api/lib/viewer.ts';
import { readTerms, storeBlock } from '../../api/search/blocks.ts';
import { unpackEntries } from '../../api/search/entries.ts';
import { SearchIndexer } from '../../api/search/indexer.ts';
import { planBlock } from '../../api/search/plan.ts';
import { searchMessages, type SearchHit, type SearchInput } from '../../api/search/search.ts';
import { createTempDirectory, databaseKinds, openTestDatabase } from '../support/databases.ts';
import { createNaiveMatcher } from './naive-matcher.ts';
import { anyQuery, anyText } from './arbitraries.ts';
import { indexTitles, ONE_MESSAGE_BLOCK_BYTES } from './support.ts';

const toMinuteDate = (count: number) => new Date(Date.UTC(2026, 0, 1, 0, count));

describe.each(databaseKinds)('search on %s', (kind) => {
  let db: Database;
  let services: FileServices;
  beforeAll(async () => {
    db = await openTestDatabase(kind);
    services = { db, files: new FileService(db, createTempDirectory()) };
  });
  afterAll(() => db.close());

  async function createUser(): Promise<Viewer> {
    const id = createId('User');
    await db.prisma.user.create({ data: { id, name: 'Someone', email: `${id}@example.com` } });
    return { userId: id, scopes: SCOPES, quotas: {} };
  }

  async function createMessages(viewer: Viewer, texts: string[], settings = {}) {
    const { id: conversationId } = await createConversation(db, viewer, settings);
    const messages = texts.map((text) => ({ role: 'USER' as const, text }));
    return appendMessages(db, viewer, { conversationId, messages });
  }

  async function runIndexer(maxSteps = Infinity, indexer = new SearchIndexer(services)) {
    for (let step = 0; step < maxSteps && (await indexer.buildNextBlock());) step++;
  }

  async function listAllHits(viewer: Viewer, input: SearchInput) {
    const hits: SearchHit[] = [];
    for (let afterCursor: string | undefined; ; afterCursor = hits.at(-1)!.cursor) {
      const page = await searchMessages(services, viewer, { ...input, after: afterCursor });
      hits.push(...page.items);
      if (!page.hasNext) return hits;
    }
  }

  const findMessageIds = async (viewer: Viewer, query: string) =>
    (await listAllHits(viewer, { query })).map(({ message }) => message.id);

  async function listIndexedSwipeIds({ userId }: Viewer) {
    const blocks = await db.prisma.searchBlock.findMany({ where: { ownerId: userId } });
    return blocks
      .flatMap(({ entries }) => unpackEntries(Buffer.from(entries)).map(({ swipeId }) => swipeId))
      .sort();
  }

  async function listStoredSwipes({ userId }: Viewer) {
    return db.prisma.swipe.findMany({
      where: { message: { segment: { conversation: { ownerId: userId, state: 'LIVE', temporary: false } } } },
      include: { message: true },
      orderBy: [{ message: { createdAt: 'desc' } }, { messageId: 'desc' }],
    });
  }

  async function expectNaiveResults(viewer: Viewer, conversationIds: string[], seed: number) {
    const swipes = await listStoredSwipes(viewer);
    const inputs = fc.record(
      {
        query: anyQuery,
        first: fc.constantFrom(15, 60, 200),
        conversationId: fc.option(fc.constantFrom(...conversationIds), { freq: 2 }),
        role: fc.option(fc.constantFrom('USER' as const, 'ASSISTANT' as const), { freq: 2 }),
        since: fc.option(fc.nat(100).map(toMinuteDate), { freq: 2 }),
        until: fc.option(fc.integer({ min: 150, max: 300 }).map(toMinuteDate), { freq: 2 }),
      },
      { requiredKeys: ['query', 'first'] },
    );
    let total = 0;
    for (const input of [
      { query: 'common', first: 200 },
      ...(await fc.sample(inputs, { seed, numRuns: 12 })),
    ] as SearchInput[]) {
      const isMatch = createNaiveMatcher(input.query);
      const matchingSwipes = swipes.filter(
        ({ text, conversationId, message: { role, createdAt } }) =>
          conversationId === (input.conversationId ?? conversationId) &&
          role === (input.role ?? role) &&
          createdAt >= (input.since ?? createdAt) &&
          (!input.until || createdAt < input.until) &&
          isMatch(text),
      );
      const hits = await listAllHits(viewer, input);
      expect({ input, ids: hits.map(({ message }) => message.id) }).toEqual({
        input,
        ids: [...new Set(matchingSwipes.map(({ messageId }) => messageId))],
      });
      const ids = new Set(matchingSwipes.map(({ id }) => id));
      const isWrong = ({ message: { selectedSwipe }, swipe }: SearchHit) =>
        !ids.has(swipe.id) || (ids.has(selectedSwipe.id) && swipe.id !== selectedSwipe.id);
      expect(hits.filter(isWrong)).toEqual([]);
      total += hits.length;
    }
    expect(total).toBeGreaterThan(600);
  }

  test('agrees with the naive matcher before, during and after indexing', async () => {
    const [viewer, otherViewer] = [await createUser(), await createUser()];
    const texts = await fc.sample(anyText, { seed: 1, numRuns: 1200 });
    const takeNextText = () => `${texts.length % 4 ? 'common ' : ''}${texts.pop()}`;
    const times = await fc.sample(fc.nat(300), { seed: 2, numRuns: 900 });
    const conversationIds: string[] = [];
    const messages = [];
    while (times.length > 0) {
      const { id } = await createConversation(db, viewer, {});
      const drafts = times.splice(0, 300).map((time, position) => ({
        role: position % 2 ? ('ASSISTANT' as const) : ('USER' as const),
        swipe: { parts: toTextParts(takeNextText()), createdAt: toMinuteDate(time) },
      }));
      messages.push(...(await withLockedConversation(db, viewer, id, (edit) => addMessages(edit, drafts))));
      conversationIds.push(id);
    }
    await createMessages(otherViewer, texts.slice(0, 50));
    await createMessages(viewer, texts.slice(0, 50), { temporary: true });
    await deleteConversation(
      db,
      viewer,
      (await createMessages(viewer, texts.slice(0, 50)))[0]!.conversationId,
    );
    await expectNaiveResults(viewer, conversationIds, 1);

    const indexer = new SearchIndexer(services, 200_000);
    await runIndexer(3, indexer);
    expect(await db.prisma.searchBatch.count({ where: { ownerId: viewer.userId } })).toBeGreaterThan(0);
    for (const [position, { id, selectedSwipe }] of messages
      .filter((_, messageIndex) => messageIndex % 23 === 0)
      .entries()) {
      const parts = [...selectedSwipe.parts, ...toTextParts(` ${takeNextText()}`)];
      await [
        () => editMessage(db, viewer, id, takeNextText()),
        () =>
          withLockedSwipe(db, viewer, selectedSwipe.id, (edit, _, swipe) =>
            updateSwipeContent(edit, { ...swipe, parts }),
          ),
        () =>
          withLockedMessage(db, viewer, id, (edit, message) =>
            addBranch(edit, message, [{ role: 'USER', swipe: { parts } }]),
          ),
        () => deleteMessage(db, viewer, id),
      ][position % 4]!();
    }
    await forkConversation(db, viewer, { messageId: messages[30]!.id });
    await expectNaiveResults(viewer, conversationIds, 2);

    // A second indexer simulates another instance or a restart.
    await Promise.all([
      expectNaiveResults(viewer, conversationIds, 3),
      runIndexer(Infinity, indexer),
      runIndexer(Infinity, new SearchIndexer(services, 200_000)),
    ]);
    expect(await db.prisma.searchBatch.count()).toBe(0);
    expect(await db.prisma.searchBlock.count({ where: { ownerId: viewer.userId } })).toBeGreaterThan(2);
    await expectNaiveResults(viewer, conversationIds, 4);
  });

  test('finds words at both ends of a huge message, and past a huge word', async () => {
    const viewer = await createUser();
    const filler = Array.from({ length: 7000 }, (_, count) => `w${count}`).join(' ');
    const [long, word] = await createMessages(viewer, [
      `alpha ${filler} 灯塔 omega`,
      `${'a'.repeat(2 ** 20)} omega`,
    ]);
    for (const maxSteps of [0, 2, Infinity]) {
      await runIndexer(maxSteps);
      expect(await findMessageIds(viewer, 'alpha omega "w1999 w2000" 灯塔')).toEqual([long!.id]);
      expect(await findMessageIds(viewer, 'omega')).toEqual([word!.id, long!.id]);
      expect(await findMessageIds(viewer, 'alpha w7000')).toEqual([]);
      expect(await findMessageIds(viewer, `"${'a'.repeat(998)}"`)).toEqual([]);
    }
  });

  test('finds a continued swipe by its latest text, and removes a deleted one from the index', async () => {
    const viewer = await createUser();
    const { id, selectedSwipe } = (await createMessages(viewer, ['light']))[0]!;
    await runIndexer();
    await withLockedSwipe(db, viewer, selectedSwipe.id, (edit, _, swipe) =>
      updateSwipeContent(edit, { ...swipe, parts: toTextParts('lighthouse') }),
    );
    expect([await findMessageIds(viewer, '"light"'), await findMessageIds(viewer, 'lighthouse')]).toEqual([
      [],
      [id],
    ]);
    await runIndexer();
    expect([await findMessageIds(viewer, '"light"'), await findMessageIds(viewer, 'lighthouse')]).toEqual([
      [],
      [id],
    ]);
    expect(await listIndexedSwipeIds(viewer)).toEqual([selectedSwipe.id]);
    await deleteMessage(db, viewer, id);
    await runIndexer();
    expect(await listIndexedSwipeIds(viewer)).toEqual([]);
  });

  test('drops text from the index however it is deleted', async () => {
    const viewer = await createUser();
    const [retained, purged] = [
      await createMessages(viewer, ['one', 'two', 'three']),
      await createMessages(viewer, ['four']),
    ];
    await editMessage(db, viewer, retained[0]!.id, 'five');
    for (const remove of [
      async () => {},
      () => deleteSwipe(db, viewer, retained[0]!.selectedSwipe.id),
      () => deleteBranch(db, viewer, retained[1]!.id),
      async () => {
        await deleteConversation(db, viewer, purged[0]!.conversationId);
        await purgeConversation(db, viewer, purged[0]!.conversationId);
        while (await purgeConversationBatch(db));
      },
    ]) {
      await remove();
      await runIndexer();
      expect(await listIndexedSwipeIds(viewer)).toEqual(
        (await listStoredSwipes(viewer)).map(({ id }) => id).sort(),
      );
    }
    expect(await listIndexedSwipeIds(viewer)).toHaveLength(1);
  });

  test('drops text that is deleted while its block is being built, and builds a block only once', async () => {
    const viewer = await createUser();
    const [retained, deleted] = await createMessages(viewer, ['one', 'two']);
    const plan = await planBlock(db, viewer.userId, 2 ** 20);
    const swipes = await readTerms(services, [retained!.selectedSwipe.id, deleted!.selectedSwipe.id]);
    await deleteMessage(db, viewer, deleted!.id);
    await Promise.all([storeBlock(db, plan, swipes), storeBlock(db, plan, swipes)]);
    expect(await listIndexedSwipeIds(viewer)).toHaveLength(2);
    await runIndexer();
    expect(await listIndexedSwipeIds(viewer)).toEqual([retained!.selectedSwipe.id]);
  });

  test('merges the blocks of messages that are indexed one at a time', async () => {
    const viewer = await createUser();
    for (let itemCount = 0; itemCount < 24; itemCount++) {
      await createMessages(viewer, [`tide ${itemCount}`]);
      await runIndexer();
    }
    expect(await db.prisma.searchBlock.count({ where: { ownerId: viewer.userId } })).toBeLessThan(5);
    expect(await findMessageIds(viewer, 'tide')).toHaveLength(24);
  });

  test('finds the same messages while a directory is built, extended and invalidated', async () => {
    const viewer = await createUser();
    const where = { ownerId: viewer.userId };
    const indexer = new SearchIndexer(services, ONE_MESSAGE_BLOCK_BYTES);
    const ids: string[] = [];
    const getRareWords = (index: number) => [
      `w${index}`,
      `${'abcdefghijkl'[index]}ighthouse`,
      `灯${'一二三四五六七八九十百千'[index]}`,
    ];
    async function addBlocks(count: number) {
      for (let index = 0; index < count; index++)
        ids.push((await createMessages(viewer, [`common ${getRareWords(ids.length).join(' ')}`]))[0]!.id);
      await runIndexer(Infinity, indexer);
    }
    async function expectEveryMessageFound() {
      expect(await findMessageIds(viewer, 'common')).toEqual(ids.toReversed());
      for (const index of [0, 5, ids.length - 1])
        for (const word of getRareWords(index))
          expect(await findMessageIds(viewer, `common ${word.slice(0, 5)}`)).toEqual([ids[index]]);
    }
    async function buildDirectories() {
      while (await indexer.buildNextDirectoryPages());
    }

    for (const count of [8, 4]) {
      await addBlocks(count);
      await indexer.buildNextDirectoryPages();
      await expectEveryMessageFound();
      await Promise.all([buildDirectories(), buildDirectories(), expectEveryMessageFound()]);
      const directories = await db.prisma.searchDirectory.findMany({ where });
      expect(directories.map(({ blockIds }) => blockIds.length)).toEqual([ids.length]);
      await expectEveryMessageFound();
    }
    await deleteMessage(db, viewer, ids.pop()!);
    await runIndexer(Infinity, indexer);
    expect(await db.prisma.searchDirectory.count({ where })).toBe(0);
    await expectEveryMessageFound();
  });

  test("finds a conversation restored from the trash, and never another user's", async () => {
    const viewer = await createUser();
    const { id, conversationId } = (await createMessages(viewer, ['harbour']))[0]!;
    await deleteConversation(db, viewer, conversationId);
    await runIndexer();
    expect(await findMessageIds(viewer, 'harbour')).toEqual([]);
    await restoreConversation(db, viewer, conversationId);
    expect(await findMessageIds(viewer, 'harbour')).toEqual([id]);
    await expect(
      searchMessages(services, await createUser(), { query: 'harbour', conversationId }),
    ).rejects.toThrow(/No conversation .*was found/);
  });

  test('filters titles case- and accent-insensitively, at any depth in the list', async () => {
    const viewer = await createUser();
    const { id } = await createConversation(db, viewer, { title: 'L’ÉTÉ à Łódź' });
    await db.query(sql`
      INSERT INTO conversations (id, owner_id, title, updated_at)
      SELECT gen_random_uuid(), ${viewer.userId}, 'Other', now() + interval '1 day' FROM generate_series(1, 600)`);
    const listByTitle = (title: string) => listConversations(db, viewer, { title }, { first: 2 });
    expect(await listByTitle('ete A lod')).toMatchObject({ items: [{ id }], hasNext: false });
    expect(await listByTitle('ＯＴＨ')).toMatchObject({ items: [{}, {}], hasNext: true });
    expect((await listByTitle('%')).items).toEqual([]);
  });

  test('the title index gives the results of a scan, also for titles that changed since', async () => {
    const viewer = await createUser();
    const unit = fc.constantFrom(...Array.from('abcÉß 灯塔😀'));
    const titles = await fc.sample(fc.string({ unit, maxLength: 12 }), { seed: 1, numRuns: 80 });
    const ids: string[] = [];
    for (const [index, title] of titles.entries())
      ids.push((await createConversation(db, viewer, { title: `${title}.`, archived: index % 9 === 0 })).id);
    await createConversation(db, await createUser(), { title: titles.join('').slice(0, 100) });

    async function expectScanResults() {
      const { items } = await listConversations(db, viewer, {}, { first: 100 });
      for (const title of ['a', 'SS', '塔😀', 'e b', 'abc', 'cab.', '灯塔', 'renamed', 'z', '\u0301']) {
        const foundIds: string[] = [];
        for (let after: string | undefined, hasNext = true; hasNext;) {
          const page = await listConversations(db, viewer, { title }, { first: 4, after });
          foundIds.push(...page.items.map(({ id }) => id));
          after = page.items.map(({ updatedAt, id }) => encodeConversationCursor(updatedAt, id)).at(-1);
          hasNext = page.hasNext;
        }
        const matches = items.filter((item) => foldText(item.title!).includes(foldText(title)));
        expect({ title, ids: foundIds }).toEqual({ title, ids: matches.map(({ id }) => id) });
      }
    }
    await indexTitles(db, viewer);
    await expectScanResults();
    for (const id of ids.slice(0, 3)) await updateConversation(db, viewer, id, { title: 'Renamed' });
    await deleteConversation(db, viewer, ids[1]!);
    await expectScanResults();
    await indexTitles(db, viewer);
    await expectScanResults();
    // Both the indexed title and the new one match.
    await updateConversation(db, viewer, ids[2]!, { title: 'Renamed again' });
    await expectScanResults();
  });
});
