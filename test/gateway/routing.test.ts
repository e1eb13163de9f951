import OpenAI from 'openai';
import type { ChatCompletionMessageParam as Message } from 'openai/resources';
import { afterAll, describe, expect, test } from 'vitest';
import { createChatClient } from '../support/chat.ts';
import { ADMIN_KEY, startTestServer } from '../support/server.ts';
import { addUser } from '../support/users.ts';

const HEADER = 'x-threadkeep-conversation-id';
const server = await startTestServer();
afterAll(() => server.stop());
const chat = createChatClient(() => server);
const openai = new OpenAI({ baseURL: `${server.url}/v1`, apiKey: ADMIN_KEY });

/** Texts that start with "a" are the assistant's. */
function toMessage(message: string | Message): Message {
  if (typeof message !== 'string') return message;
  return { role: message.startsWith('a') ? 'assistant' : 'user', content: message };
}

/** Returns the id of the conversation in which the exchange was stored. */
async function sendRequest(
  messages: (string | Message)[],
  answer: string,
  { conversationId, ...options }: { conversationId?: string; user?: string; safety_identifier?: string } = {},
) {
  server.model.on(/^/, (reply) => reply.text(answer));
  const { response } = await openai.chat.completions
    .create(
      { model: 'default', messages: messages.map(toMessage), ...options },
      { headers: { [HEADER]: conversationId } },
    )
    .withResponse();
  return response.headers.get(HEADER)!;
}

test.each(['user', 'safety_identifier'])(
  'different values of %s are stored in separate conversations',
  async (field) => {
    const openingText = `Hello, ${field}`;
    const options = [{ [field]: 'first' }, { [field]: 'second' }, {}];
    const conversationIds = [];
    for (const option of options) conversationIds.push(await sendRequest([openingText], 'a1', option));
    expect(new Set(conversationIds).size).toBe(3);

    for (const [index, option] of options.entries()) {
      expect(await sendRequest([openingText, 'a1', `q${index}`], 'a2', option)).toBe(conversationIds[index]);
      expect(await chat.getTexts(conversationIds[index]!)).toEqual([openingText, 'a1', `q${index}`, 'a2']);
    }
  },
);

test.each([
  [50, true],
  [150, false],
])('an extension after %i unsent system messages is merged: %s', async (count, isMerged) => {
  const conversationId = await chat.create();
  const messages = Array.from({ length: count }, () => ({ role: 'SYSTEM', text: 'Note' }));
  await server.api.mutate('appendMessages', { conversationId, messages });
  const prompt = `q${count}`;
  await sendRequest([prompt], 'a1', { conversationId });

  const storedId = await sendRequest([prompt, 'a1', 'q2'], 'a2');
  expect(storedId === conversationId).toBe(isMerged);
  expect((await chat.getTexts(storedId)).slice(-4)).toEqual([prompt, 'a1', 'q2', 'a2']);
});

describe('a request that names its conversation', () => {
  const history = ['q1', 'a1', 'q2', 'a2'];

  test.each([
    ['the whole history', [...history, 'q3'], [...history, 'q3', 'a3'], {}],
    ['the last messages', ['q2', 'a2', 'q3'], [...history, 'q3', 'a3'], {}],
    ['only a new message', ['q3'], [...history, 'q3', 'a3'], {}],
    ['only a repeated message', ['q2'], [...history, 'q2', 'a3'], {}],
    ['a repeated request', ['a1', 'q2'], ['q1', 'a1', 'q2', 'a3'], { swipeCount: 2 }],
    ['an edited history', ['q1', 'a1', 'q3'], ['q1', 'a1', 'q3', 'a3'], { branchCount: 2 }],
  ])('may hold %s', async (_name, messages, expectedTexts, expectedMessage) => {
    const conversationId = await chat.create();
    await chat.append(conversationId, history);
    expect(await sendRequest(messages, 'a3', { conversationId })).toBe(conversationId);
    expect(server.model.requests.at(-1)!.body.messages).toEqual(messages.map(toMessage));
    expect(await chat.getTexts(conversationId)).toEqual(expectedTexts);
    const { nodes } = await chat.getPage(conversationId, undefined, 'swipeCount branchCount');
    expect(nodes).toContainEqual({ swipeCount: 1, branchCount: 1, ...expectedMessage });
  });

  test('is not merged with an identical exchange in another conversation', async () => {
    const conversationIds = [await chat.create(), await chat.create()];
    for (const conversationId of conversationIds) await sendRequest(['same'], 'a1', { conversationId });
    for (const conversationId of conversationIds) {
      await sendRequest(['same', 'a1', conversationId.toUpperCase()], 'a2', { conversationId });
      expect(await chat.getTexts(conversationId)).toEqual(['same', 'a1', conversationId.toUpperCase(), 'a2']);
    }
  });

  test('adds tool results to their calls, in a truncated history', async () => {
    const conversationId = await chat.create();
    await chat.append(conversationId, history);
    server.model.on(/^/, (reply) => reply.toolCall('weather', {}, 'call_1'));
    const { choices } = await openai.chat.completions.create(
      {
        model: 'default',
        messages: [toMessage('q3')],
        tools: [{ type: 'function', function: { name: 'weather' } }],
      },
      { headers: { [HEADER]: conversationId } },
    );
    const result: Message = { role: 'tool', tool_call_id: 'call_1', content: 'sunny' };
    await sendRequest(['q3', choices[0]!.message, result], 'a3', { conversationId });
    expect(await chat.getTexts(conversationId)).toEqual([...history, 'q3', '', 'a3']);
    const { nodes } = await chat.getPage(
      conversationId,
      { last: 2 },
      'selectedSwipe { parts { ... on ToolPart { output } } }',
    );
    expect(nodes[0].selectedSwipe.parts).toEqual([{ output: 'sunny' }]);
  });

  test("is rejected for a malformed id, a deleted conversation or another user's", async () => {
    const deletedId = await chat.create();
    await server.api.mutate('deleteConversation', { conversationId: deletedId });
    const foreignId = await (await addUser(server)).chat.create();
    const requestCount = server.model.requests.length;
    for (const conversationId of ['malformed', deletedId, foreignId]) {
      await expect(sendRequest(['q1'], 'a1', { conversationId })).rejects.toMatchObject({
        status: 404,
        code: 'not_found',
        message: expect.stringContaining(conversationId),
      });
    }
    expect(server.model.requests).toHaveLength(requestCount);
  });
});
