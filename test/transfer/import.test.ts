import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { sql } from '../../api/db/sql.ts';
import type { FilePart } from '../../api/domain/parts.ts';
import { updateConversation } from '../../api/history/conversations/conversations.ts';
import { deleteConversation } from '../../api/history/conversations/trash.ts';
import { appendMessages } from '../../api/history/messages/append.ts';
import { selectBranch } from '../../api/history/messages/branches.ts';
import { deleteMessage } from '../../api/history/messages/deletion.ts';
import { editMessage } from '../../api/history/messages/swipes.ts';
import { databaseKinds } from '../support/databases.ts';
import {
  chatGpt,
  createChatGptChat,
  createChatGptNode,
  createReplyLine,
  createUserLine,
  createZip,
  FILES,
  sillyTavernHeader,
  toJsonl,
} from './fixtures.ts';
import { openImportHarness, type HarnessUser, type ImportHarness } from './import-harness.ts';

const createTurns = (...texts: string[]) =>
  texts.map((text, i) => createChatGptNode(text, texts[i - 1] ?? null, i % 2 ? 'assistant' : 'user', text));
const createOpenAiChat = (...texts: string[]) => ({
  messages: texts.map((content) => ({ role: 'user', content })),
});

describe.each(databaseKinds)('importing on %s', (kind) => {
  let harness: ImportHarness;
  let user: HarnessUser;
  beforeAll(async () => void (harness = await openImportHarness(kind)));
  beforeEach(async () => void (user = await harness.createUser()));
  afterAll(() => harness.db.close());

  test('every format is imported once, with one event per conversation', async () => {
    const archive = await createZip(FILES);
    const firstImport = await user.import(archive);
    expect(firstImport).toMatchObject({ status: 'DONE', added: 8, progress: 1 });
    expect(await user.import(archive)).toMatchObject({
      added: 0,
      updated: 0,
      unchanged: 8,
      ids: firstImport.ids,
    });
    expect(await harness.db.prisma.event.count({ where: { userId: user.viewer.userId } })).toBe(8);
    expect((await (await harness.createUser()).import(archive)).added).toBe(8);
  });

  test('the upload is deleted after an import without problems, and attached files are kept', async () => {
    const { ids, fileId } = await user.import(
      await createZip({ 'conversations.json': FILES.CHATGPT, 'file_00aa-bird.png': 'pixels' }),
    );
    const attachedPart = (await user.readPath(ids[0]!))[0]!.selectedSwipe.parts[1] as FilePart;
    await harness.files.removeUnusedFiles();
    expect(await harness.files.find(user.viewer.userId, fileId)).toBeUndefined();
    expect(await harness.files.find(user.viewer.userId, attachedPart.fileId)).toMatchObject({ size: 6 });
  });

  test('an invalid conversation is reported, an empty one is skipped, and the rest is imported', async () => {
    const nestedValue = JSON.parse(`${'['.repeat(1100)}${']'.repeat(1100)}`);
    const result = await user.import(
      toJsonl([
        { ...createOpenAiChat('deep'), nested: nestedValue },
        createOpenAiChat(' '),
        createOpenAiChat('fine'),
      ]),
    );
    expect(result).toMatchObject({
      status: 'DONE',
      added: 1,
      skipped: 1,
      problems: [{ location: 'line 1', message: expect.stringContaining('nested') }],
    });
    expect(await user.import('{"shopping":[]}')).toMatchObject({
      status: 'FAILED',
      error: expect.stringContaining('not a chat'),
    });
  });

  test('conversations that share only an id or a first message stay separate', async () => {
    await user.import(JSON.stringify(createChatGptChat('same', null, createTurns('a'))));
    expect((await user.import(JSON.stringify(createChatGptChat('same', null, createTurns('b'))))).added).toBe(
      1,
    );
    const lines = toJsonl([
      createOpenAiChat('hi', 'a'),
      createOpenAiChat('hi', 'a'),
      createOpenAiChat('hi', 'a', 'b'),
    ]);
    const { ids } = await user.import(lines);
    expect([ids.length, (await user.import(lines)).ids]).toEqual([3, ids]);
    expect((await user.import(toJsonl([createOpenAiChat('hi', 'c')]))).added).toBe(1);
  });

  test('a deleted conversation is added when it is imported again', async () => {
    await deleteConversation(harness.db, user.viewer, (await user.import(FILES.CLAUDE)).ids[0]!);
    expect((await user.import(FILES.CLAUDE)).added).toBe(1);
  });

  test('a newer export adds messages and branches, and the active path follows it', async () => {
    const [id] = (await user.import(JSON.stringify(createChatGptChat('g', 'b', createTurns('a', 'b')))))
      .ids as [string];
    const nodes = [...createTurns('a', 'b', 'c'), ...createTurns('a', 'B', 'C').slice(1)];
    expect(await user.import(JSON.stringify(createChatGptChat('g', 'C', nodes)))).toMatchObject({
      updated: 1,
      ids: [id],
    });
    expect(await user.readTexts(id)).toEqual(['a', 'B', 'C']);
    expect(
      await user.import(JSON.stringify(createChatGptChat('g', 'b', createTurns('a', 'b')))),
    ).toMatchObject({
      unchanged: 1,
    });
    expect((await user.readPath(id))[1]).toMatchObject({ branchIndex: 1, branchCount: 2 });
    await selectBranch(harness.db, user.viewer, (await user.readTree(id))[1]!.id);
    expect([await user.readTexts(id), (await user.getConversation(id)).messageCount]).toEqual([
      ['a', 'b', 'c'],
      3,
    ]);
  });

  test("a newer export keeps the user's edits, deletes, title and own continuation", async () => {
    const oldLines = [
      sillyTavernHeader,
      createUserLine('one', 1),
      createReplyLine('two', 2),
      createUserLine('three', 3),
      createReplyLine('four', 4),
    ];
    const [id] = (await user.import(toJsonl(oldLines))).ids as [string];
    const [, two, three] = await user.readPath(id);
    await editMessage(harness.db, user.viewer, two!.id, 'my two');
    await deleteMessage(harness.db, user.viewer, three!.id);
    await updateConversation(harness.db, user.viewer, id, { title: 'Mine' });
    await appendMessages(harness.db, user.viewer, {
      conversationId: id,
      messages: [{ role: 'USER', text: 'my five' }],
    });

    const createRerolledLine = (text: string, minute: number) =>
      createReplyLine(`new ${text}`, minute, { swipes: [text, `new ${text}`], swipe_id: 1 });
    const newerFile = toJsonl([
      sillyTavernHeader,
      oldLines[1],
      createRerolledLine('two', 8),
      oldLines[3],
      createRerolledLine('four', 9),
      createUserLine('their five', 10),
    ]);
    expect(await user.import(newerFile)).toMatchObject({ updated: 1, ids: [id] });
    expect(await user.readTexts(id)).toEqual(['one', 'my two', 'new four', 'my five']);
    expect((await user.readTree(id)).map(({ swipeCount, branchCount }) => [swipeCount, branchCount])).toEqual(
      [
        [1, 1],
        [3, 1],
        [2, 1],
        [1, 2],
        [1, 2],
      ],
    );
    expect((await user.getConversation(id)).title).toBe('Mine');
  });

  test('messages without ids are still matched after an edit or a deletion at the source', async () => {
    const [id] = (
      await user.import(
        toJsonl([
          sillyTavernHeader,
          createUserLine('ok', 1),
          createReplyLine('a', 2),
          createUserLine('b', 3),
          createReplyLine('c', 4),
        ]),
      )
    ).ids as [string];
    await user.import(
      toJsonl([
        sillyTavernHeader,
        createUserLine('ok', 1),
        createReplyLine('a, edited', 2),
        createReplyLine('c', 4),
        createUserLine('ok', 5),
      ]),
    );
    expect(await user.readTexts(id)).toEqual(['ok', 'a, edited', 'b', 'c', 'ok']);
  });

  test('a repeated export that includes the attached files adds them', async () => {
    const [id] = (await user.import(JSON.stringify(chatGpt))).ids as [string];
    await user.import(await createZip({ 'conversations.json': FILES.CHATGPT, 'file_00aa.png': 'pixels' }));
    expect((await user.readPath(id))[0]!.selectedSwipe.parts.map(({ type }) => type)).toEqual([
      'text',
      'file',
    ]);
  });

  test('an import interrupted at any step exposes only complete conversations, and resumes without duplicates', async () => {
    const longChat = createOpenAiChat(...Array.from({ length: 450 }, (_, i) => `line ${i}`));
    const { id } = await user.startImport(
      [toJsonl([createOpenAiChat('first')]), '{broken', toJsonl([longChat, createOpenAiChat('last')])].join(
        '\n',
      ),
    );
    const drafts = new Set<string>();
    for (let maxChecks = 1; (await user.getReport(id)).status === 'RUNNING'; maxChecks += 0.4) {
      let checkCount = 0;
      await harness.runImport({
        get aborted() {
          return ++checkCount > maxChecks;
        },
      } as AbortSignal);
      for (const { id: conversationId, state, messageCount } of await harness.db.prisma.conversation.findMany(
        {
          where: { ownerId: user.viewer.userId },
        },
      )) {
        if (state === 'IMPORTING') drafts.add(conversationId);
        const storedCount = await harness.db.prisma.message.count({
          where: { conversationId: conversationId },
        });
        expect(storedCount === messageCount).toBe(state === 'LIVE');
      }
    }
    expect(await user.getReport(id)).toMatchObject({
      status: 'DONE',
      added: 3,
      unchanged: 0,
      problems: [{ location: 'line 2' }],
    });
    const states = await harness.db.prisma.conversation.findMany({
      where: { id: { in: [...drafts] } },
      distinct: 'state',
    });
    expect(states).toMatchObject([{ state: 'PURGING' }]);
  });

  test.runIf(kind === 'postgres')(
    "another instance's lease is respected until it expires, and blocks only its user",
    async () => {
      const [leased, queued] = [await user.startImport(FILES.CLAUDE), await user.startImport(FILES.CLAUDE)];
      await harness.db.query(
        sql`UPDATE imports SET lease_until = now() + interval '1 hour' WHERE id = ${leased.id}`,
      );
      expect((await (await harness.createUser()).import(FILES.CLAUDE)).status).toBe('DONE');
      expect(await harness.runImport()).toBe(false);
      await harness.db.query(sql`UPDATE imports SET lease_until = now() WHERE id = ${leased.id}`);
      while ((await Promise.all([harness.runImport(), harness.runImport()])).includes(true));
      expect([(await user.getReport(leased.id)).added, (await user.getReport(queued.id)).unchanged]).toEqual([
        1, 1,
      ]);
    },
  );
});
