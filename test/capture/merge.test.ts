import { afterAll, expect, test } from 'vitest';
import type { Data } from '../support/api.ts';
import { startTestServer } from '../support/server.ts';
import { importBytes } from '../support/transfer.ts';
import { addUser } from '../support/users.ts';
import {
  CHATGPT_URL,
  createChatGptEvents,
  createChatGptMessage,
  createClaudeEvents,
  createGeminiEnvelopes,
  createGeminiRequest,
  encodeGeminiFrames,
  encodeSse,
  GEMINI_PATH,
  getClaudeUrl,
} from './streams.ts';

const server = await startTestServer();
afterAll(() => server.stop());

/** In these tests a message's id on the site is its text. */
async function createAccount() {
  const { api } = await addUser(server);
  const ingest = (input: object) => api.mutate('ingestCapture', input, 'outcome reason swipe { status }');
  return {
    api,
    ingest,
    captureChatGpt: (prompt: string, reply: string) => {
      const events = createChatGptEvents({ id: reply, prompt, promptId: prompt, chunks: [reply, ''] });
      return ingest({ url: CHATGPT_URL, body: encodeSse(events) });
    },
    /** Each of `paths` is a list of texts that starts with a prompt. The last path is the active one. */
    importChatGpt: (...paths: string[][]) => {
      const nodes = paths.flatMap((path) =>
        path.map((id, index) => {
          const message = createChatGptMessage(id, index % 2 ? 'assistant' : 'user', id, {
            create_time: 1.7e9 + index,
          });
          return [id, { id, parent: path[index - 1] ?? null, message }];
        }),
      );
      const record = { conversation_id: 'thread', title: 'Exported', current_node: paths.at(-1)!.at(-1) };
      return importBytes(api, JSON.stringify([{ ...record, mapping: Object.fromEntries(nodes) }]));
    },
    /** Returns each conversation's title and active path. A message with several swipes shows their number. */
    listConversations: async () => {
      const query = '{ conversations { nodes { title messages { nodes { text swipeCount } } } } }';
      return (await api.query(query)).conversations.nodes.map(({ title, messages }: Data) => [
        title,
        ...messages.nodes.map(({ text, swipeCount }: Data) =>
          swipeCount > 1 ? `${text} of ${swipeCount}` : text,
        ),
      ]);
    },
  };
}

test('an import continues a captured conversation, and later captures and imports join it', async () => {
  const { captureChatGpt, importChatGpt, listConversations } = await createAccount();
  await captureChatGpt('Q1', 'A1');
  await captureChatGpt('Q1', 'A1b');
  await importChatGpt(['Q1', 'A1'], ['Q1', 'A1b', 'Q2', 'A2']);
  expect(await listConversations()).toEqual([['Exported', 'Q1', 'A1b of 2', 'Q2', 'A2']]);
  await captureChatGpt('Q2', 'A2b');
  await captureChatGpt('Q3', 'A3');
  const paths = [
    ['Q1', 'A1'],
    ['Q1', 'A1b', 'Q2', 'A2'],
    ['Q1', 'A1b', 'Q2', 'A2b', 'Q3', 'A3', 'Q4', 'A4'],
  ];
  await importChatGpt(...paths);
  expect(await listConversations()).toEqual([
    ['Exported', 'Q1', 'A1b of 2', 'Q2', 'A2b of 2', 'Q3', 'A3', 'Q4', 'A4'],
  ]);
  expect(await importChatGpt(...paths)).toMatchObject({ addedCount: 0, unchangedCount: 1 });
});

test('an import supplies the turns before the first captured one', async () => {
  const { captureChatGpt, importChatGpt, listConversations } = await createAccount();
  await captureChatGpt('Q2', 'A2');
  await importChatGpt(['Q1', 'A1', 'Q2', 'A2']);
  await captureChatGpt('Q2', 'A2b');
  await captureChatGpt('Q3', 'A3');
  await importChatGpt(['Q1', 'A1', 'Q2', 'A2'], ['Q1', 'A1', 'Q2', 'A2b', 'Q3', 'A3']);
  expect(await listConversations()).toEqual([['Exported', 'Q1', 'A1', 'Q2', 'A2b of 2', 'Q3', 'A3']]);
});

test('a capture continues an imported conversation', async () => {
  const { captureChatGpt, importChatGpt, listConversations } = await createAccount();
  await importChatGpt(['Q1', 'A1']);
  await captureChatGpt('Q2', 'A2');
  expect(await listConversations()).toEqual([['Exported', 'Q1', 'A1', 'Q2', 'A2']]);
});

test('a capture continues a conversation that was deleted and imported again', async () => {
  const { api, captureChatGpt, importChatGpt, listConversations } = await createAccount();
  await importChatGpt(['Q1', 'A1']);
  const conversationId = (await api.query('{ conversations { nodes { id } } }')).conversations.nodes[0].id;
  await api.mutate('deleteConversation', { conversationId });
  await importChatGpt(['Q1', 'A1']);
  await captureChatGpt('Q2', 'A2');
  expect(await listConversations()).toEqual([['Exported', 'Q1', 'A1', 'Q2', 'A2']]);
});

test("a Claude export completes a truncated capture, and adds the prompt's file", async () => {
  const { api, ingest, listConversations } = await createAccount();
  const body = encodeSse(createClaudeEvents({ chunks: ['The tide'] }).slice(0, -2));
  await ingest({ url: getClaudeUrl(), body, requestBody: '{"prompt":"When?"}' });
  const messages = [
    {
      uuid: 'prompt',
      sender: 'human',
      text: 'When?',
      attachments: [{ file_name: 'a.txt', extracted_content: 'Table' }],
    },
    { uuid: 'reply', sender: 'assistant', text: 'The tide is at six.' },
  ];
  await importBytes(api, JSON.stringify([{ uuid: 'thread', name: 'Tides', chat_messages: messages }]));
  expect(await listConversations()).toEqual([['Tides', 'When? of 2', 'The tide is at six. of 2']]);
});

test('Gemini turns continue, regenerate and branch, and an error is reported', async () => {
  const { ingest, listConversations } = await createAccount();
  const url = `https://gemini.google.com/u/1${GEMINI_PATH}?rt=c`;
  function captureTurn(prompt: string, reply: string, previous?: string[]) {
    const chunks = [reply, 'http://googleusercontent.com/image_generation_content/0'];
    const body = encodeGeminiFrames(createGeminiEnvelopes({ id: reply, chunks }));
    return ingest({ url, body, requestBody: createGeminiRequest(prompt, previous) });
  }
  expect(await captureTurn('Q1', 'A1')).toMatchObject({ outcome: 'STORED', swipe: { status: 'COMPLETE' } });
  expect((await captureTurn('Q1', 'A1')).outcome).toBe('DUPLICATE');
  await captureTurn('Q2', 'A2', ['c_1', 'r_A1', 'A1']);
  await captureTurn('Q2', 'A2b', ['c_1', 'r_A1', 'A1']);
  expect(await listConversations()).toEqual([['Q1', 'Q1', 'A1', 'Q2', 'A2b of 2']]);
  await captureTurn('Edited', 'A3', ['c_1', 'r_A1', 'A1']);
  expect(await listConversations()).toEqual([['Q1', 'Q1', 'A1', 'Edited', 'A3']]);
  const failure = ['wrb.fr', null, null, null, null, [3, null, [['type', [1037]]]]];
  expect(await ingest({ url, body: encodeGeminiFrames([failure]) })).toMatchObject({
    outcome: 'NO_ANSWER',
    reason: 'Gemini reported error 1037.',
  });
});
