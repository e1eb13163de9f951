import { once } from 'node:events';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import { serverAudits } from 'graphql-http';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { createApiClient, waitUntil, type Data } from '../support/api.ts';
import { ADMIN_KEY, startTestServer } from '../support/server.ts';

const server = await startTestServer();
afterAll(() => server.stop());
const { api, model } = server;

const EVENTS = 'subscription ($after: String) { events(after: $after) { kind } }';
const WATCH = 'subscription ($id: ID!) { replyStream(swipeId: $id) { cursor ... on ReplyDelta { text } } }';

describe('GraphQL over HTTP', () => {
  const audits = serverAudits({
    url: `${server.url}/graphql`,
    fetchFn: (url: string, init: Data) => api.fetch(url, init),
  });
  test.each(audits.map((audit) => [audit.name, audit] as const))('%s', async (_name, audit) => {
    expect(await audit.fn()).toMatchObject({ status: 'ok' });
  });
});

describe('graphql-ws closes', () => {
  const init = { type: 'connection_init', payload: { authorization: `Bearer ${ADMIN_KEY}` } };
  const subscribe = { type: 'subscribe', id: '1', payload: { query: EVENTS } };

  async function openSocket(protocols = ['graphql-transport-ws']) {
    const socket = new WebSocket(`${server.url}/graphql`, protocols);
    const code = once(socket, 'close').then(([code]) => code);
    await once(socket, 'open');
    return { socket, code };
  }

  // Opened first, so that its timeout elapses while the other tests run.
  const idleSocket = openSocket();

  test.each<[number, string, (object | string)[]]>([
    [4400, 'text that is not JSON', ['{']],
    [4400, 'an unknown type of message', [init, { type: 'unknown' }]],
    [4401, 'a subscription before the acknowledgement', [subscribe]],
    [4403, 'a wrong key', [{ ...init, payload: { authorization: 'Bearer wrong' } }]],
    [4409, 'an id that is in use', [init, subscribe, subscribe]],
    [4429, 'a second connection_init', [init, init]],
    [1009, 'a message above the size limit', [init, 'x'.repeat(32 * 2 ** 20 + 1)]],
  ])('with %i on %s', async (expected, _name, messages) => {
    const { socket, code } = await openSocket();
    for (const [index, message] of messages.entries()) {
      socket.send(typeof message === 'string' ? message : JSON.stringify(message));
      if (index === 0 && message === init) await once(socket, 'message');
    }
    expect(await code).toBe(expected);
  });

  test('with 4406 on no subprotocol', async () => expect(await (await openSocket([])).code).toBe(4406));
  test('with 4408 on no connection_init', async () => expect(await (await idleSocket).code).toBe(4408));
});

describe('server-sent events', () => {
  const accept = { accept: 'text/event-stream' };

  async function readResults(response: Response) {
    const results: Data[] = [];
    const events = response
      .body!.pipeThrough(new TextDecoderStream())
      .pipeThrough(new EventSourceParserStream());
    for await (const { event, data } of events) results.push(event === 'next' ? JSON.parse(data) : event);
    return results;
  }

  async function startReply(text: string) {
    const pendingRequest = model.hold(text);
    const { reply } = await api.mutate('sendMessage', { text }, 'reply { id message { id } }');
    const modelResponse = await pendingRequest;
    onTestFinished(() => modelResponse.end());
    return { id: reply.id, messageId: reply.message.id, exchange: modelResponse };
  }

  const matchFailure = (code: string) => [
    { errors: [expect.objectContaining({ extensions: { code } })] },
    'complete',
  ];
  const joinText = (results: Data[]) => results.map((result) => result.data?.replyStream.text ?? '').join('');

  test('carry a reply over POST, and resume it over GET', async () => {
    const { id, exchange: modelResponse } = await startReply('stream');
    const response = await api.post('/graphql', { query: WATCH, variables: { id } }, accept);
    modelResponse.reasoning('one ').text('two').finish();
    const results = await readResults(response);
    expect([joinText(results), results.at(-1)]).toEqual(['one two', 'complete']);
    const { cursor } = results.findLast((result) => result.data?.replyStream.text?.endsWith(' ')).data
      .replyStream;
    const query = `subscription { replyStream(swipeId: "${id}", after: "${cursor}") { ... on ReplyDelta { text } } }`;
    const resumedResponse = await api.fetch(`/graphql?${new URLSearchParams({ query }).toString()}`, {
      headers: accept,
    });
    expect(joinText(await readResults(resumedResponse))).toBe('two');
  });

  test('a slow reader receives all of a long reply', async () => {
    const { id, exchange: modelResponse } = await startReply('long');
    const response = await api.post('/graphql', { query: WATCH, variables: { id } }, accept);
    const chunks = Array.from({ length: 300 }, (_, index) => `${index} `.padEnd(10_000, 'x'));
    modelResponse.text(...chunks).finish();
    const STATUS = 'query ($id: ID!) { node(id: $id) { ... on Swipe { status } } }';
    await waitUntil(async () => (await api.query(STATUS, { id })).node.status === 'COMPLETE');
    expect(joinText(await readResults(response)) === chunks.join('')).toBe(true);
  });

  test('reject an unauthenticated client, and a query above the limits', async () => {
    expect(
      await readResults(await createApiClient(server.url).post('/graphql', { query: EVENTS }, accept)),
    ).toMatchObject(matchFailure('UNAUTHENTICATED'));
    const query = `subscription { events { ${'kind '.repeat(2001)} } }`;
    expect(await readResults(await api.post('/graphql', { query }, accept))).toMatchObject(
      matchFailure('LIMIT_EXCEEDED'),
    );
  });

  test('end with the error of a subscription that fails later', async () => {
    const { id, messageId } = await startReply('deleted');
    const response = await api.post('/graphql', { query: WATCH, variables: { id } }, accept);
    await api.mutate('deleteMessage', { messageId });
    expect(await readResults(response)).toEqual(matchFailure('NOT_FOUND'));
  });

  test('end when their credential is revoked', async () => {
    const browser = createApiClient(server.url, { cookie: await server.signIn() });
    const response = await browser.post('/graphql', { query: EVENTS }, accept);
    await browser.post('/auth/sign-out', {});
    expect(await readResults(response)).toEqual(matchFailure('UNAUTHENTICATED'));
  });
});
