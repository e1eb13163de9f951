import { afterAll, beforeAll, expect, test } from 'vitest';
import { waitUntil, type Data } from '../support/api.ts';
import { createChatClient } from '../support/chat.ts';
import { startTestServer, type TestServer } from '../support/server.ts';
import { buildNotes, createFixtureFactory } from './fixture.ts';

let server: TestServer;
const chat = createChatClient(() => server);
const createFixture = createFixtureFactory(() => server);
const mutate = (name: string, input: object) => server.api.mutate(name, input);
const SUMMARY = 'Edited by the user.';

beforeAll(async () => void (server = await startTestServer()));
afterAll(() => server.stop());

async function createEditedFixture() {
  const fixture = await createFixture(60);
  await fixture.compact();
  const { checkpoint } = await fixture.context();
  await mutate('editSummary', { checkpointId: checkpoint.id, summary: SUMMARY });
  return { ...fixture, checkpoint };
}

async function readSummaries(conversationId: string) {
  const selection = 'context { summary } editedCheckpoints { nodes { summary } }';
  const { context, editedCheckpoints } = await chat.getNode(conversationId, 'Conversation', selection);
  return { active: context.summary, edited: editedCheckpoints.nodes.map(({ summary }: Data) => summary) };
}

const getSwipeId = async (messageId: string) => (await chat.getMessage(messageId)).selectedSwipe.id;
const isCovered = async (messageId: string) =>
  (await chat.getNode(messageId, 'Message', 'inEditedSummary')).inEditedSummary;

const CHANGES: Record<string, (messageId: string) => Promise<unknown>> = {
  'hiding a message': (messageId) => mutate('updateMessage', { messageId, hidden: true }),
  'deleting a message': (messageId) => mutate('deleteMessage', { messageId }),
  'deleting a branch': (messageId) => mutate('deleteBranch', { messageId }),
  async 'deleting a swipe'(messageId) {
    const swipeId = await getSwipeId(messageId);
    await mutate('editMessage', { messageId, text: 'Changed' });
    await mutate('deleteSwipe', { swipeId });
  },
  async 'continuing a reply'(messageId) {
    const swipeId = await getSwipeId(messageId);
    await mutate('continueReply', { swipeId });
    await chat.waitUntilEnded(swipeId);
  },
};

test.each(Object.keys(CHANGES))('%s invalidates an edited summary and keeps its text', async (name) => {
  const { id, ids } = await createEditedFixture();
  expect([await isCovered(ids[5]!), await isCovered(ids[59]!)]).toEqual([true, false]);
  await CHANGES[name]!(ids[5]!);
  const { active, edited } = await readSummaries(id);
  expect(active).not.toBe(SUMMARY);
  expect(edited).toEqual([SUMMARY]);
  expect(await isCovered(ids[0]!)).toBe(false);
});

test('a retired summary stays invalid through later changes, until undoCheckpoint deletes it', async () => {
  const { id, ids, checkpoint } = await createEditedFixture();
  await mutate('deleteMessage', { messageId: ids[5] });
  for (const isHidden of [true, false])
    await mutate('updateMessage', { messageId: ids[6], hidden: isHidden });
  expect(await readSummaries(id)).toEqual({ active: null, edited: [SUMMARY] });
  await mutate('undoCheckpoint', { checkpointId: checkpoint.id });
  expect(await readSummaries(id)).toEqual({ active: null, edited: [] });
});

test('edited summaries are paged newest first', async () => {
  const fixture = await createEditedFixture();
  await chat.append(fixture.id, buildNotes(60, 100));
  await fixture.compact();
  await mutate('editSummary', {
    checkpointId: (await fixture.context()).checkpoint.id,
    summary: 'Newer.',
  });
  async function readPage(after: string | null) {
    const selection = `editedCheckpoints(first: 1, after: ${JSON.stringify(after)}) {
      nodes { summary } pageInfo { hasNextPage endCursor } }`;
    return (await chat.getNode(fixture.id, 'Conversation', selection)).editedCheckpoints;
  }
  const firstPage = await readPage(null);
  expect([firstPage, await readPage(firstPage.pageInfo.endCursor)]).toMatchObject([
    { nodes: [{ summary: 'Newer.' }], pageInfo: { hasNextPage: true } },
    { nodes: [{ summary: SUMMARY }], pageInfo: { hasNextPage: false } },
  ]);
});

test('a retired summary whose last message was deleted survives export and import', async () => {
  const { id, ids } = await createEditedFixture();
  await mutate('deleteBranch', { messageId: ids[5] });
  const body = await (await server.api.fetch(`/export/${id}?format=threadkeep`)).text();
  await mutate('deleteConversation', { conversationId: id });
  await mutate('purgeConversation', { conversationId: id });

  const upload = await server.api.fetch('/files?name=chat.threadkeep.jsonl', { method: 'POST', body });
  const { id: fileId }: Data = await upload.json();
  const importResult = await server.api.mutate('importConversations', { fileId }, 'import { id }');
  await waitUntil(
    async () => (await chat.getNode(importResult.import.id, 'Import', 'status')).status === 'DONE',
  );
  const { conversations } = await chat.getNode(
    importResult.import.id,
    'Import',
    'conversations { nodes { id } }',
  );
  const copyId = conversations.nodes[0].id;
  const [firstMessage] = (await chat.getPage(copyId)).nodes;
  await mutate('updateMessage', { messageId: firstMessage.id, hidden: true });
  expect(await readSummaries(copyId)).toEqual({ active: null, edited: [SUMMARY] });
});
