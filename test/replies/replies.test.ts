import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { LIMITS } from '../../api/lib/limits.ts';
import { waitUntil, type Data } from '../support/api.ts';
import { apiErrorMatching, createChatClient, getStreamedText } from '../support/chat.ts';
import { databaseKinds } from '../support/databases.ts';
import { startTestServer, type TestServer } from '../support/server.ts';

let server: TestServer;
const chat = createChatClient(() => server);

/** Starts a reply that has streamed "first ". The model request stays open until the test ends it. */
async function startHeldReply(
  start: () => Promise<Data> = () => chat.send('hold'),
  prompt: string | RegExp = /^/,
) {
  const heldCall = server.model.hold(prompt);
  const reply = await start();
  const [upstream, feed] = [(await heldCall).text('first '), chat.subscribeToReply(reply.id)];
  await waitUntil(() => getStreamedText(feed).endsWith('first '));
  return { reply, upstream, feed };
}

describe.each(databaseKinds)('a reply on the %s database', (database) => {
  beforeAll(async () => void (server = await startTestServer({ database })));
  afterAll(() => server.stop());

  test('stores reasoning separately, records its result, and resumes from every cursor', async () => {
    const heldCall = server.model.hold('think');
    const { id } = await chat.send('think');
    const [upstream, live] = [await heldCall, chat.subscribeToReply(id)];
    const steps = [
      () => upstream.reasoning('hm'),
      () => upstream.reasoning('m'),
      () => upstream.text('一😀'),
      () => upstream.text(' two'),
    ];
    for (const [index, step] of steps.entries()) {
      step();
      await waitUntil(() => live.events.length > index);
    }
    upstream.finish('length', { input: 20, output: 4 });
    await live.done;

    expect(await chat.getSwipe(id)).toMatchObject({
      status: 'COMPLETE',
      finishReason: 'LENGTH',
      model: 'openai/scripted',
      text: '一😀 two',
      parts: [
        { __typename: 'ReasoningPart', text: 'hmm' },
        { __typename: 'TextPart', text: '一😀 two' },
      ],
      usage: { inputTokens: 20, outputTokens: 4 },
      durationMs: expect.any(Number),
    });
    const resumedSubscriptions = await Promise.all(
      live.events.map(({ cursor }) => chat.subscribeToReply(id, cursor).done),
    );
    expect(
      resumedSubscriptions.map(({ events }) => events.map((event) => event.text ?? event.swipe.status)),
    ).toEqual([
      ['m', '一😀 two', 'COMPLETE'],
      ['一😀 two', 'COMPLETE'],
      [' two', 'COMPLETE'],
      ['COMPLETE'],
      ['COMPLETE'],
    ]);
  });

  test('can be read while it streams, and subscribed to from the end of the text that was read', async () => {
    const { reply, upstream, feed } = await startHeldReply();
    feed.stop();
    const { text, cursor } = await chat.getSwipe(reply.id);
    upstream.text('second').finish();
    expect([text, getStreamedText(await chat.subscribeToReply(reply.id, cursor).done)]).toEqual([
      'first ',
      'second',
    ]);
  });

  test('is stopped, and continued in the same swipe', async () => {
    const { reply, upstream, feed } = await startHeldReply();
    await expect(chat.start('continueReply', { swipeId: reply.id })).rejects.toMatchObject(
      apiErrorMatching('CONFLICT'),
    );
    const { swipe } = await server.api.mutate('stopReply', { swipeId: reply.id }, 'swipe { status text }');
    expect([swipe, await upstream.closed]).toEqual([{ status: 'STOPPED', text: 'first ' }, true]);
    const { cursor } = (await feed.done).events.at(-1);

    const continuedReply = await startHeldReply(() => chat.start('continueReply', { swipeId: reply.id }));
    expect(continuedReply.upstream.body.messages.slice(0, 2).map(({ content }) => content)).toEqual([
      'hold',
      'first ',
    ]);
    continuedReply.upstream.text('last').finish();
    expect(getStreamedText(await continuedReply.feed.done)).toBe('first first last');
    expect(getStreamedText(await chat.subscribeToReply(reply.id, cursor).done)).toBe('first last');
    expect(await chat.getMessage(reply.messageId)).toMatchObject({ swipeCount: 1, text: 'first first last' });
  });

  test('rejects a send without storing it, but allows concurrent appends and rerolls', async () => {
    const { reply, upstream } = await startHeldReply();
    const { conversationId, messageId } = reply;
    await expect(chat.send('too soon', { conversationId, idempotencyKey: 'soon' })).rejects.toMatchObject(
      apiErrorMatching('CONFLICT'),
    );
    const rerolledReply = await startHeldReply(() =>
      chat.start('rerollMessage', { messageId, background: true, model: 'openai/other' }),
    );
    await chat.append(conversationId, ['noted']);
    rerolledReply.upstream.text('beside').finish();
    upstream.finish();
    expect(await chat.waitUntilEnded(rerolledReply.reply.id)).toMatchObject({
      text: 'first beside',
      model: 'openai/other',
    });
    await chat.waitUntilEnded((await chat.send('too soon', { conversationId, idempotencyKey: 'soon' })).id);
    expect(await chat.getTexts(conversationId)).toEqual([
      'hold',
      'first ',
      'noted',
      'too soon',
      'You said: too soon',
    ]);
  });

  test('is started once, in one new conversation, however often its send is retried', async () => {
    const replies = await Promise.all([1, 2, 3, 4].map(() => chat.send('once', { idempotencyKey: 'once' })));
    await chat.waitUntilEnded(replies[0]!.id);
    expect(replies).toEqual(Array(4).fill(await chat.send('once', { idempotencyKey: 'once', model: null })));
    expect(server.model.requests.filter(({ prompt }) => prompt === 'once')).toHaveLength(1);
  });

  test('that is sent as temporary is never stored in a permanent conversation', async () => {
    const conversationId = await chat.create();
    await expect(chat.send('secret', { conversationId, temporary: true })).rejects.toMatchObject(
      apiErrorMatching('BAD_USER_INPUT'),
    );
    expect((await chat.getPage(conversationId)).nodes).toEqual([]);
    const firstReply = await chat.send('secret', { temporary: true });
    await chat.waitUntilEnded(firstReply.id);
    const secondReply = await chat.send('more', {
      conversationId: firstReply.conversationId,
      temporary: true,
    });
    expect((await chat.waitUntilEnded(secondReply.id)).status).toBe('COMPLETE');
  });

  test('that ends empty restores the previous selection', async () => {
    const [, messageId] = await chat.append(await chat.create(), ['refuse', 'kept']);
    const heldCalls = [server.model.hold('refuse'), server.model.hold('refuse')].reverse();
    for (const upstream of heldCalls) {
      await chat.start('rerollMessage', { messageId });
      await upstream;
    }
    const [, ...rerolls] = (await chat.getMessage(messageId!)).swipes.nodes;
    for (const [index, upstream] of heldCalls.entries()) {
      (await upstream).fail(400, 'No such model');
      expect(await chat.waitUntilEnded(rerolls[index].id)).toMatchObject({
        status: 'FAILED',
        error: expect.stringContaining('No such model'),
      });
    }
    expect(await chat.getMessage(messageId!)).toMatchObject({ text: 'kept', swipeCount: 3 });
  });

  test.each([
    ['deleteSwipe', ({ id }: Data) => ({ swipeId: id })],
    ['deleteMessage', ({ messageId }: Data) => ({ messageId })],
    ['deleteBranch', ({ messageId }: Data) => ({ messageId })],
    ['deleteConversation', ({ conversationId }: Data) => ({ conversationId })],
  ])('is ended by %s, and no other is', async (mutation, inputOf) => {
    const otherReply = await startHeldReply();
    const [, messageId] = await chat.append(await chat.create(), ['question', 'answer']);
    const { reply, upstream, feed } = await startHeldReply(() => chat.start('rerollMessage', { messageId }));
    await server.api.mutate(mutation, inputOf(reply));
    expect(await upstream.closed).toBe(true);
    expect((await feed.done).error).toMatchObject(apiErrorMatching('NOT_FOUND'));
    otherReply.upstream.text('on').finish();
    expect(getStreamedText(await otherReply.feed.done)).toBe('first on');
  });

  test('keeps its text when the stream disconnects, fails or exceeds the size limit', async () => {
    const [cut, failed, endless] = [await startHeldReply(), await startHeldReply(), await startHeldReply()];
    cut.upstream.dropConnection();
    failed.upstream.failMidStream('Overloaded');
    endless.upstream.text(...Array(5).fill('x'.repeat(LIMITS.messageBytes / 4)));
    expect(await chat.waitUntilEnded(cut.reply.id)).toMatchObject({ status: 'INTERRUPTED', text: 'first ' });
    expect(await chat.waitUntilEnded(failed.reply.id)).toMatchObject({ status: 'FAILED', text: 'first ' });
    const { swipe } = (await endless.feed.done).events.at(-1);
    expect([
      swipe.status,
      swipe.text === getStreamedText(endless.feed),
      await endless.upstream.closed,
    ]).toEqual(['INTERRUPTED', true, true]);
  });

  test.skipIf(database !== 'embedded')('keeps all that was shown when the server is killed', async () => {
    const { reply, upstream, feed } = await startHeldReply();
    const flow = setInterval(() => upstream.text('more '), 1);
    await waitUntil(() => feed.events.length > 20);
    await server.restart();
    clearInterval(flow);
    const { status, text } = await chat.getSwipe(reply.id);
    expect([status, text.startsWith(getStreamedText(feed))]).toEqual(['INTERRUPTED', true]);
  });
});
