import { createHash } from 'node:crypto';
import { text as readText } from 'node:stream/consumers';
import { isDeepStrictEqual } from 'node:util';
import * as fc from 'fast-check';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { getAnswerText, listFileParts } from '../../api/domain/parts.ts';
import { createConversation } from '../../api/history/conversations/conversations.ts';
import { deleteConversation } from '../../api/history/index.ts';
import { appendMessages } from '../../api/history/messages/append.ts';
import { deleteMessage } from '../../api/history/messages/deletion.ts';
import { editMessage } from '../../api/history/messages/swipes.ts';
import { computeOrigin } from '../../api/transfer/import/origins.ts';
import { validateConversation } from '../../api/transfer/import/validated-conversation.ts';
import { getFingerprints, hashStrings } from '../../api/transfer/read/spool/fingerprints.ts';
import { createReplyLine, createUserLine, createZip, FILES, sillyTavernHeader, toJsonl } from './fixtures.ts';
import { openImportHarness, type HarnessUser, type ImportHarness } from './import-harness.ts';
import { parseUpload } from './parse-upload.ts';

let harness: ImportHarness;
let user: HarnessUser;
beforeAll(async () => void (harness = await openImportHarness('embedded')));
beforeEach(async () => void (user = await harness.createUser()));
afterAll(() => harness.db.close());

/** An Open WebUI chat whose message ids are 1, 2, 3 and so on. */
function createChat(id: string | undefined, texts: string[], startTime?: number) {
  const messages = texts.map((content, index) => [
    index + 1,
    {
      parentId: index === 0 ? null : String(index),
      role: index % 2 ? 'assistant' : 'user',
      timestamp: startTime && startTime + index,
      content,
    },
  ]);
  return { id, chat: { history: { messages: Object.fromEntries(messages) } } };
}

function createSillyTavernFile(header: object | undefined, texts: string[]) {
  const lines = texts.map((text, index) => (index % 2 ? createReplyLine : createUserLine)(text, index));
  return toJsonl(header ? [header, ...lines] : lines);
}

const BRANCH_HEADER = { ...sillyTavernHeader, chat_metadata: { integrity: 'c1', main_chat: 'Tern' } };
const START_TIME = 1_750_000_000;

const importJson = (value: unknown) => user.import(JSON.stringify(value));
const importNamed = async (name: string, content: string) =>
  user.import(await createZip({ [name]: content }));

/** The text of every swipe of every message, on all branches. */
async function listSwipeTexts(id: string) {
  return (await user.readTree(id)).map(({ swipes }) => swipes.map(({ parts }) => getAnswerText(parts)));
}

function appendTexts(conversationId: string, ...texts: string[]) {
  const messages = texts.map((text, index) => ({ role: index % 2 ? 'ASSISTANT' : 'USER', text }) as const);
  return appendMessages(harness.db, user.viewer, { conversationId, messages });
}

test('with any ids, unrelated chats stay separate and each newer export extends its own chat', async () => {
  const chat = fc.record({
    id: fc.constantFrom(undefined, '', 'reused'),
    sharedLength: fc.constantFrom(0, 1, 2, 4),
    ownLength: fc.integer({ min: 2, max: 3 }),
    addedLength: fc.integer({ min: 0, max: 2 }),
  });
  const timestamps = fc.constantFrom('none', 'equal', 'distinct');
  const scenario = fc.tuple(fc.array(chat, { minLength: 2, maxLength: 4 }), timestamps, fc.boolean());
  const property = fc.asyncProperty(scenario, async ([chats, timing, isOneUpload]) => {
    user = await harness.createUser();
    const getTexts = (index: number, isNewer: boolean) => {
      const { sharedLength, ownLength, addedLength } = chats[index]!;
      const length = sharedLength + ownLength + (isNewer ? addedLength : 0);
      return Array.from({ length }, (_, position) =>
        position < sharedLength ? `Hello ${position}` : `Chat ${index}, ${position}`,
      );
    };
    async function importAll(isNewer: boolean) {
      const records = chats.map(({ id }, index) => {
        const startTime = { none: undefined, equal: START_TIME, distinct: START_TIME + 100 * index }[timing];
        return createChat(id, getTexts(index, isNewer), startTime);
      });
      const ids: string[] = [];
      for (const upload of isOneUpload ? [records] : records) ids.push(...(await importJson(upload)).ids);
      return ids;
    }

    const ids = await importAll(false);
    expect(new Set(ids).size).toBe(chats.length);
    expect(await importAll(true)).toEqual(ids);
    expect(await importAll(false)).toEqual(ids);
    for (const [index, id] of ids.entries())
      expect(await listSwipeTexts(id)).toEqual(getTexts(index, true).map((text) => [text]));
  });
  await fc.assert(property, { seed: 7, numRuns: 12 });
}, 300_000);

test('equal text at different times is not evidence', async () => {
  await importJson(createChat('', ['Hi', 'Hello'], START_TIME));
  expect((await importJson(createChat('', ['Hi', 'Hello'], START_TIME + 30))).added).toBe(1);
  expect(await importJson(createChat('', ['Hi', 'Hello', 'More'], START_TIME + 60))).toMatchObject({
    added: 1,
  });
});

test('more chats than the candidate limit can share one id', async () => {
  const createExport = (...added: string[]) =>
    Array.from({ length: 12 }, (_, index) => createChat('1', [`Question ${index}`, ...added], START_TIME));
  const { ids } = await importJson(createExport());
  expect(await importJson(createExport('Answer'))).toMatchObject({ updated: 12, ids });
});

test('a reply or a prompt that was edited at the source becomes a swipe', async () => {
  const { ids } = await importJson(createChat('w', ['Q', 'A'], START_TIME));
  await importJson(createChat('w', ['Q', 'B', 'R', 'C'], START_TIME));
  await importJson(createChat('w', ['Q', 'B', 'S', 'C'], START_TIME));
  expect(await listSwipeTexts(ids[0]!)).toEqual([['Q'], ['A', 'B'], ['R', 'S'], ['C']]);
});

test.each([
  ['a header', BRANCH_HEADER],
  ['no header', undefined],
])('two branch files with %s and the same name stay separate', async (_, header) => {
  const importBranch = (...texts: string[]) =>
    user.import(createSillyTavernFile(header, ['Go', 'Where?', ...texts]));
  const [left, right] = [await importBranch('Left', 'A cave'), await importBranch('Right', 'A lake')];
  expect(right.added).toBe(1);
  await appendTexts(left.ids[0]!, 'Added here');
  expect(await importBranch('Left', 'A cave', 'Enter')).toMatchObject({ updated: 1, ids: left.ids });
  expect(await user.readTexts(right.ids[0]!)).toEqual(['Go', 'Where?', 'Right', 'A lake']);
});

test('a checkpoint file is not extended by a later checkpoint of the same chat', async () => {
  const { ids } = await importNamed('First.jsonl', createSillyTavernFile(BRANCH_HEADER, ['a', 'b']));
  expect(
    (await importNamed('Second.jsonl', createSillyTavernFile(BRANCH_HEADER, ['a', 'b', 'c']))).added,
  ).toBe(1);
  const newerFile = createSillyTavernFile(BRANCH_HEADER, ['a', 'b', 'd']);
  expect(await importNamed('First (1).jsonl', newerFile)).toMatchObject({ updated: 1, ids });
});

test.each([
  ['a SillyTavern chat', FILES.SILLYTAVERN],
  ['a branch file', createSillyTavernFile(BRANCH_HEADER, ['a', 'b'])],
  ['a chat with no header or dates', toJsonl([{ is_user: true, mes: 'a' }, { mes: 'b' }, { mes: 'c' }])],
  ['a ChatGPT chat with tool calls', FILES.CHATGPT],
  ['OpenAI messages', FILES.OPENAI],
  ['a conversation that was created here', undefined],
])('the SillyTavern export of %s adds only what was added to it', async (_, original) => {
  const id = original
    ? (await user.import(original)).ids[0]!
    : (await createConversation(harness.db, user.viewer, {})).id;
  await appendTexts(id, 'Added here', 'Deleted here', 'Added here', 'Last');
  const path = await user.readPath(id);
  await editMessage(harness.db, user.viewer, path[0]!.id, 'Edited here');
  await deleteMessage(harness.db, user.viewer, path.at(-3)!.id);
  const [exported, expected] = [await user.export(id, 'SILLYTAVERN'), await listSwipeTexts(id)];

  expect(await importNamed('Renamed.jsonl', exported)).toMatchObject({ unchanged: 1, ids: [id] });
  expect(await listSwipeTexts(id)).toEqual(expected);
  const continuedFile = `${exported}\n${toJsonl([createUserLine('Added there', 50)])}`;
  expect(await importNamed('Renamed.jsonl', continuedFile)).toMatchObject({ updated: 1, ids: [id] });
  expect((await user.readTexts(id)).slice(-2)).toEqual(['Last', 'Added there']);
  expect(await user.readTree(id)).toHaveLength(expected.length + 1);
  expect(await user.import(original ?? exported)).toMatchObject({ unchanged: 1, ids: [id] });
});

test('a branch that SillyTavern made from an export is a new conversation', async () => {
  const [id] = (await user.import(FILES.CLAUDE)).ids as [string];
  const exportedText = await user.export(id, 'SILLYTAVERN');
  const branch = exportedText.replace('"chat_metadata":{', '"chat_metadata":{"main_chat":"Bread",');
  expect((await user.import(branch)).added).toBe(1);
});

test("a Threadkeep file that reuses a stored conversation's ids for other content is imported", async () => {
  const [id] = (await user.import(createSillyTavernFile(sillyTavernHeader, ['Old question', 'Old answer'])))
    .ids;
  const exportedText = await user.export(id!, 'THREADKEEP');
  expect((await user.import(exportedText.replaceAll('Old ', 'New '))).added).toBe(1);
});

test('a Threadkeep export with messages that its conversation lacks is reported', async () => {
  const texts = ['Question', 'Answer', 'Thanks'];
  const [id] = (await user.import(createSillyTavernFile(sillyTavernHeader, texts))).ids as [string];
  const exportedText = await user.export(id, 'THREADKEEP');
  expect(await user.import(exportedText)).toMatchObject({ unchanged: 1, problems: [] });
  await deleteMessage(harness.db, user.viewer, (await user.readPath(id)).at(-1)!.id);
  expect(await user.import(exportedText)).toMatchObject({
    unchanged: 1,
    problems: [{ message: expect.stringContaining("lacks 1 of the file's messages") }],
  });
  await deleteConversation(harness.db, user.viewer, id);
  expect(await user.readTexts((await user.import(exportedText)).ids[0]!)).toEqual(texts);
});

/** The hash function of version 0.1.0, which stored rows depend on. */
function hashAsReleased(...chunks: string[]) {
  return createHash('sha256')
    .update(`${chunks.join('\0')}\0`)
    .digest('base64url')
    .slice(0, 16);
}

test.each([
  ['OPEN_WEBUI', 'w', (texts: string[]) => JSON.stringify(createChat('w', texts, START_TIME))],
  ['OPEN_WEBUI', '1', (texts: string[]) => JSON.stringify(createChat('', texts, START_TIME))],
  ['SILLYTAVERN', 'c1 Tern', (texts: string[]) => createSillyTavernFile(BRANCH_HEADER, texts)],
])(
  'a %s chat that version 0.1.0 stored with id "%s" merges with a newer export',
  async (format, sourceId, createFile) => {
    const [conversationId] = (await user.import(createFile(['Q', 'A']))).ids as [string];
    const [question, answer] = (await user.readPath(conversationId)).map(({ id }) => id) as [string, string];
    const isTavern = format === 'SILLYTAVERN';
    const time = isTavern ? Date.UTC(2025, 2, 1, 9) : 0;
    const entries = [
      {
        id: question,
        source: isTavern ? ['USER', null] : '1',
        selected: 0,
        marks: [[hashAsReleased('text', 'Q'), time, 0]],
      },
      {
        id: answer,
        source: isTavern ? ['ASSISTANT', question] : '2',
        selected: 0,
        marks: [[hashAsReleased('text', 'A'), time && time + 60_000, 0]],
      },
    ];
    const [where, key] = [{ conversationId }, hashAsReleased(user.viewer.userId, format, sourceId)];
    await harness.db.prisma.importedMessagePage.updateMany({ where, data: { entries } });
    await harness.db.prisma.importSource.update({ where, data: { key, digest: 'of an older file' } });

    expect(await user.import(createFile(['Q', 'A, continued', 'R']))).toMatchObject({
      updated: 1,
      ids: [conversationId],
    });
    expect(await listSwipeTexts(conversationId)).toEqual([['Q'], ['A', 'A, continued'], ['R']]);
  },
);

test('the digest of a conversation does not depend on the pages in which its outlines are read', async () => {
  const lines = Array.from({ length: 1001 }, (_, index) => createUserLine(`Line ${index}`, index));
  const conversation = (await parseUpload(toJsonl(lines))).conversations[0]!;
  const { key, digest } = await computeOrigin('owner', validateConversation(conversation));
  const { messages } = conversation.tree;
  const outlines = messages.map((message) => ['', message.role, message.parent, getFingerprints(message)]);
  const times = messages.map(({ createdAt }) => createdAt!.getTime());
  expect(digest).toBe(hashStrings([hashStrings([key, outlines.join('\n')]), times.join()]));
});

test('messages and inline files that overflow the spool buffer are stored, merged and exported intact', async () => {
  const createLine = (index: number) => {
    const files = [{ name: `${index}.txt`, text: `${index}`.padEnd(900_000, 'é') }];
    return createUserLine(`${index}`.padEnd(300_000, 'x'), index, { extra: { files } });
  };
  const lines = [sillyTavernHeader, ...[0, 1, 2].map(createLine)];
  await user.import(toJsonl(lines.slice(0, -1)));
  const { ids, updated, problems } = await user.import(toJsonl(lines));
  expect([updated, problems]).toEqual([1, []]);

  const otherUser = await harness.createUser();
  const copy = await otherUser.import(await user.export(ids[0]!, 'THREADKEEP'));
  expect(copy.problems).toEqual([]);
  const contents = [];
  for (const { selectedSwipe } of await otherUser.readPath(copy.ids[0]!)) {
    const { fileId } = listFileParts(selectedSwipe.parts)[0]!;
    const file = await harness.files.get(otherUser.viewer.userId, fileId);
    contents.push([getAnswerText(selectedSwipe.parts), await readText(harness.files.read(file))]);
  }
  const expected = ['0', '1', '2'].map((index) => [index.padEnd(300_000, 'x'), index.padEnd(900_000, 'é')]);
  expect(isDeepStrictEqual(contents, expected)).toBe(true);
});
