import { Webhook } from 'standardwebhooks';
import { afterAll, expect, test } from 'vitest';
import { createClaudeEvents, getClaudeUrl, encodeSse } from '../capture/streams.ts';
import { waitUntil, type Data } from '../support/api.ts';
import type { Script } from '../support/model-server.ts';
import { startReceiver } from '../support/receiver.ts';
import { startTestServer } from '../support/server.ts';

const server = await startTestServer({ settings: { WEBHOOK_ALLOWED_TARGETS: '127.0.0.1' } });
afterAll(() => server.stop());
const { api, model } = server;

const DIRECTIVE = '{ target action argument }';
const EVENTS = `subscription ($after: String) { events(after: $after) { cursor kind swipeId directive ${DIRECTIVE} } }`;
const { eventCursor: start } = await api.query('{ eventCursor }');

const waitUntilEnded = (id: string) =>
  api.subscribe('subscription ($id: ID!) { replyStream(swipeId: $id) { cursor } }', { id }).done;
const formatDirective = ({ action, argument }: Data) => [action, argument].join(' ').trim();

async function generateReply(script: Script) {
  model.on(/^/, script);
  const { reply } = await api.mutate('sendMessage', { text: 'Go.' }, 'reply { id }');
  await waitUntilEnded(reply.id);
  return reply.id as string;
}

async function continueSwipe(swipeId: string, script: Script) {
  model.on(/^/, script);
  await api.mutate('continueReply', { swipeId });
  await waitUntilEnded(swipeId);
}

async function listDirectives(id: string) {
  const query = `query ($id: ID!) { node(id: $id) { ... on Swipe { directives ${DIRECTIVE} } } }`;
  return (await api.query(query, { id })).node.directives.map(formatDirective);
}

async function listDirectiveEvents(swipeId: string) {
  const { eventCursor } = await api.query('{ eventCursor }');
  const feed = api.subscribe(EVENTS, { after: start });
  await waitUntil(() => feed.events.some(({ cursor }) => cursor === eventCursor));
  feed.stop();
  const events = feed.events.filter((event) => event.kind === 'DIRECTIVE' && event.swipeId === swipeId);
  return events.map(({ directive }) => directive && formatDirective(directive));
}

test.each<[string, Script, string[]]>([
  ['ends normally', (reply) => reply.finish(), ['one', 'one', 'last /ho']],
  ['reaches the length limit', (reply) => reply.finish('length'), ['one', 'one']],
  ['is interrupted', (reply) => reply.end(), ['one', 'one']],
  ['fails', (reply) => reply.failMidStream('broken'), ['one', 'one']],
])('the last line of a reply that %s', async (_name, end, expected) => {
  const id = await generateReply((reply) =>
    end(reply.reasoning('@a::thought\n').text('@a::o', 'ne\r\n@a::one\n@a::last /ho')),
  );
  expect([await listDirectives(id), await listDirectiveEvents(id)]).toEqual([expected, expected]);
});

test('a stopped reply keeps the directives on its complete lines', async () => {
  const pendingRequest = model.hold('Stop.');
  const { reply } = await api.mutate('sendMessage', { text: 'Stop.' }, 'reply { id }');
  (await pendingRequest).text('@a::whole\n@a::cut');
  await waitUntil(async () => (await listDirectives(reply.id)).length);
  await api.mutate('stopReply', { swipeId: reply.id });
  expect(await listDirectiveEvents(reply.id)).toEqual(['whole']);
});

test('a continued reply completes a truncated line, and repeats nothing', async () => {
  const id = await generateReply((reply) => reply.text('@a::one\n@a::read /ho').finish('length'));
  await continueSwipe(id, (reply) => reply.text('me'));
  await continueSwipe(id, (reply) => reply.end());
  await continueSwipe(id, (reply) => reply.text('\n@a::three'));
  expect(await listDirectiveEvents(id)).toEqual(['one', 'read /home', 'three']);
});

test('a capture that is truncated, completed and repeated emits each directive once', async () => {
  const events = createClaudeEvents({ chunks: ['@a::one\n@a::read /ho', 'me'] });
  const capture = (captured: unknown[]) =>
    api.mutate('ingestCapture', { url: getClaudeUrl(), body: encodeSse(captured) }, 'swipe { id }');
  const { swipe } = await capture(events.slice(0, -3));
  expect(await listDirectiveEvents(swipe.id)).toEqual(['one']);
  await capture(events);
  await capture(events);
  expect(await listDirectiveEvents(swipe.id)).toEqual(['one', 'read /home']);
});

test('stored history yields no event, even when it is continued', async () => {
  const { conversation } = await api.mutate('createConversation', {}, 'conversation { id }');
  const input = ['USER', 'ASSISTANT'].map((role) => ({ role, text: '@a::old' }));
  const { messages } = await api.mutate(
    'appendMessages',
    { conversationId: conversation.id, messages: input },
    'messages { selectedSwipe { id } }',
  );
  const [prompt, answer] = messages.map(({ selectedSwipe }: Data) => selectedSwipe.id);
  await continueSwipe(answer, (reply) => reply.text('\n@a::new'));
  expect([
    await listDirectives(prompt),
    await listDirectives(answer),
    await listDirectiveEvents(answer),
  ]).toEqual([[], ['old', 'new'], ['new']]);
});

test("a deleted reply's directive is no longer shown", async () => {
  const id = await generateReply((reply) => reply.text('@a::secret words'));
  const { node } = await api.query('query ($id: ID!) { node(id: $id) { ... on Swipe { message { id } } } }', {
    id,
  });
  await api.mutate('deleteMessage', { messageId: node.message.id });
  expect(await listDirectiveEvents(id)).toEqual([null]);
});

test('a directive is delivered to a webhook with a signature, and can be redelivered', async () => {
  const receiver = await startReceiver();
  const { webhook, secret } = await api.mutate(
    'createWebhook',
    { url: receiver.url, kinds: ['DIRECTIVE'] },
    'webhook { id } secret',
  );
  const swipeId = await generateReply((reply) => reply.text('@files::read näme.txt'));
  const firstRequest = await waitUntil(() => receiver.requests[0]);
  expect(new Webhook(secret).verify(firstRequest.body, firstRequest.headers)).toMatchObject({
    type: 'directive',
    data: {
      kind: 'DIRECTIVE',
      swipeId,
      directive: { target: 'files', action: 'read', argument: 'näme.txt' },
    },
  });

  const DELIVERIES_QUERY =
    '{ webhooks { kinds deliveries(status: DELIVERED) { nodes { id type responseStatus attempts } } } }';
  const delivery = await waitUntil(
    async () => (await api.query(DELIVERIES_QUERY)).webhooks[0].deliveries.nodes[0],
  );
  expect(delivery).toEqual({
    id: firstRequest.headers['webhook-id'],
    type: 'directive',
    responseStatus: 204,
    attempts: 1,
  });
  const rotationResult = await api.mutate('rotateWebhookSecret', { webhookId: webhook.id }, 'secret');
  await api.mutate('redeliverWebhook', { deliveryId: delivery.id });
  const redeliveredRequest = await waitUntil(() => receiver.requests[1]);
  expect(
    new Webhook(rotationResult.secret).verify(redeliveredRequest.body, redeliveredRequest.headers),
  ).toEqual(firstRequest.event);
  expect(() => new Webhook(secret).verify(redeliveredRequest.body, redeliveredRequest.headers)).toThrow();

  await api.mutate('deleteWebhook', { webhookId: webhook.id });
  expect(await api.query(DELIVERIES_QUERY)).toEqual({ webhooks: [] });
});
