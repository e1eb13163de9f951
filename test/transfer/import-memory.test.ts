import { afterAll, beforeAll, expect, test } from 'vitest';
import { waitUntil, type Data } from '../support/api.ts';
import { startTestServer, type TestServer } from '../support/server.ts';
import { createZip, FILES, toJsonl } from './fixtures.ts';

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer({ settings: { NODE_OPTIONS: '--max-old-space-size=192' } });
});
afterAll(() => server.stop());

async function getImport(id: string) {
  const fields = 'id status error addedCount problems { nodes { cause } }';
  return (await server.api.query(`{ node(id: "${id}") { ... on Import { ${fields} } } }`)).node;
}

async function importArchive(entries: Record<string, string | Buffer>) {
  const response = await server.api.fetch('/files?name=chats.zip', {
    method: 'POST',
    body: await createZip(entries),
  });
  const fileId = ((await response.json()) as Data).id;
  const { id } = (await server.api.mutate('importConversations', { fileId }, 'import { id }')).import;
  return waitUntil(() => getImport(id).then((job) => job.status !== 'RUNNING' && job), 50_000);
}

const createEmptyObjects = (count: number) => `[${'{},'.repeat(count)}{}]`;
const createChat = (extra: string) => `{"messages":[{"role":"user","content":"hi"}],"extra":${extra}}`;
const MEMORY_ERROR = expect.stringContaining('needs more memory than is available');

test('a file that exhausts the heap fails its own import, and is not retried after a restart', async () => {
  const failedImport = await importArchive({ 'chat.json': createChat(createEmptyObjects(3_000_000)) });
  expect(failedImport).toMatchObject({ status: 'FAILED', error: MEMORY_ERROR });
  await server.restart();
  expect(await importArchive({ 'chat.json': FILES.CLAUDE })).toMatchObject({ status: 'DONE', addedCount: 1 });
  expect(await getImport(failedImport.id)).toEqual(failedImport);
}, 180_000);

test('JSON inside a string, which is parsed in one call, fails only its own import', async () => {
  const call = { function: { name: 'add', arguments: createEmptyObjects(3_000_000) } };
  const chat = JSON.stringify({ messages: [{ role: 'assistant', tool_calls: [call] }] });
  expect(await importArchive({ 'chat.json': chat })).toMatchObject({ status: 'FAILED', error: MEMORY_ERROR });
});

test('a message that fits the parser but not the server is reported, and the next conversation is imported', async () => {
  const chat = JSON.stringify({ mes: '', swipes: Array.from({ length: 50_000 }, () => '') });
  expect(await importArchive({ 'a.jsonl': chat, 'b.json': FILES.OPENAI })).toMatchObject({
    status: 'DONE',
    addedCount: 1,
    problems: { nodes: [{ cause: MEMORY_ERROR }] },
  });
});

test.each([
  ['SillyTavern', (index: number, note: string) => ({ mes: `Message ${index}`, note }), []],
  [
    'Threadkeep',
    (index: number, metadata: string) => {
      const swipes = [{ parts: [{ type: 'text', text: `Message ${index}` }] }];
      return { threadkeep: 'message', id: `m${index}`, role: 'USER', swipes, metadata };
    },
    [{ threadkeep: 'end' }],
  ],
])(
  'a %s conversation that is larger than the heap is imported',
  async (_format, createLine, lastLines) => {
    // One character outside Latin-1 doubles a string's heap size, so the lines would take 200 MiB.
    const lines = Array.from({ length: 200 }, (_, index) =>
      createLine(index, `€${index}`.padEnd(2 ** 19, 'x')),
    );
    expect(await importArchive({ 'chat.jsonl': toJsonl([...lines, ...lastLines]) })).toMatchObject({
      status: 'DONE',
      problems: { nodes: [] },
    });
    const { conversations } = await server.api.query(
      '{ conversations(first: 1) { nodes { messageCount messages(last: 1) { nodes { text } } } } }',
    );
    expect(conversations.nodes).toEqual([
      { messageCount: 200, messages: { nodes: [{ text: 'Message 199' }] } },
    ]);
  },
  120_000,
);

test('nested archives and their attachments are read through the parser process', async () => {
  const innerArchive = await createZip({ 'conversations.json': FILES.CHATGPT, 'file_00aa.png': 'pixels' });
  expect(await importArchive({ 'inner.zip': innerArchive })).toMatchObject({
    status: 'DONE',
    addedCount: 1,
    problems: { nodes: [] },
  });
});
