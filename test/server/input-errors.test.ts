import { createClient } from 'graphql-ws';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { createChatClient } from '../support/chat.ts';
import { ADMIN_KEY, startTestServer } from '../support/server.ts';

const server = await startTestServer();
afterAll(() => server.stop());
const { api } = server;
const conversationId = await createChatClient(() => server).create();

const socketClient = createClient({
  url: `${server.url.replace('http', 'ws')}/graphql`,
  webSocketImpl: WebSocket,
  connectionParams: { authorization: `Bearer ${ADMIN_KEY}` },
});
afterAll(() => socketClient.dispose());

/** Returns the errors of `query` over HTTP and over a WebSocket. */
async function getErrorsByTransport(query: string) {
  const httpResult = await (await api.post('/graphql', { query })).json();
  const results = socketClient.iterate({ query });
  onTestFinished(() => void results.return?.());
  return { http: httpResult.errors, webSocket: (await results.next()).value.errors };
}

test.each([
  ['first: -1', 'first', 'BAD_USER_INPUT', 'first must be between 0 and 200; received -1.'],
  ['last: 201', 'last', 'LIMIT_EXCEEDED', 'last must be between 0 and 200; received 201.'],
  ['after: "x"', 'after', 'BAD_USER_INPUT', 'after must be an unmodified message cursor; received "x".'],
  ['before: "x"', 'before', 'BAD_USER_INPUT', 'before must be an unmodified message cursor; received "x".'],
])('the error for messages(%s) names the argument and its value', async (args, name, code, message) => {
  const query = `{ conversation(id: "${conversationId}") { messages(${args}) { nodes { id } } } }`;
  const expected = [expect.objectContaining({ message, extensions: { code, inputPath: [name] } })];
  expect(await getErrorsByTransport(query)).toEqual({ http: expected, webSocket: expected });
});

test('extensions.inputPath has the keys and indexes of a nested input', async () => {
  const query = 'mutation { createConversation(input: { sampling: { stop: ["a", ""] } }) { __typename } }';
  const extensions = { code: 'BAD_USER_INPUT', inputPath: ['sampling', 'stop', 1] };
  const expected = [expect.objectContaining({ extensions })];
  expect(await getErrorsByTransport(query)).toEqual({ http: expected, webSocket: expected });
});

test.each([
  ['messages.1.name', 413, { name: 'x'.repeat(1001) }, {}],
  ['messages.1.content', 413, { content: 'x'.repeat(4 * 2 ** 20 + 1) }, {}],
  ['model', 404, {}, { model: 'missing/model' }],
])('a /v1 error has %s in param', async (param, status, messageFields, requestFields) => {
  const message = { role: 'user', content: 'Hello' };
  const messages = [message, { ...message, ...messageFields }];
  const response = await api.post('/v1/chat/completions', { messages, ...requestFields });
  expect([response.status, (await response.json()).error.param]).toEqual([status, param]);
});

test('a share token that decodes to U+0000 is not found', async () => {
  expect((await api.fetch('/shares/%00')).status).toBe(404);
});
