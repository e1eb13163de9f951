import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { encodeEventCursor } from '../../api/events/feed.ts';
import { waitUntil, type Subscription } from '../support/api.ts';
import { apiErrorMatching, createChatClient } from '../support/chat.ts';
import { databaseKinds } from '../support/databases.ts';
import { startTestServer, type TestServer } from '../support/server.ts';

let server: TestServer;
const chat = createChatClient(() => server);

async function readAllEvents(feed: Subscription) {
  const end = await chat.getEventCursor();
  await waitUntil(() => feed.events.at(-1)?.cursor === end);
  feed.stop();
  return feed.events;
}

describe.each(databaseKinds)('the event feed on the %s database', (database) => {
  beforeAll(async () => void (server = await startTestServer({ database })));
  afterAll(() => server.stop());

  test('delivers the events of concurrent writers once and in order, live, replayed or joined midway', async () => {
    const start = await chat.getEventCursor();
    const feeds = [chat.subscribeToEvents(start)];
    const writeResults = await Promise.all(
      Array.from({ length: 8 }, async () => {
        const [id, ids] = [await chat.create({ title: 'Race' }), [] as string[]];
        for (let round = 0; round < 10; round++) {
          ids.push(...(await chat.append(id, ['a', 'b', 'c'])));
          if (round === 5) feeds.push(chat.subscribeToEvents(start));
        }
        return ids;
      }),
    );
    const [live, ...others] = await Promise.all([...feeds, chat.subscribeToEvents(start)].map(readAllEvents));
    expect(live).toHaveLength(8 * 31);
    for (const events of others) expect(events).toEqual(live);
    const order = live!.map(({ messageId }) => messageId);
    for (const ids of writeResults) expect(order.filter((id) => ids.includes(id))).toEqual(ids);
  });

  test('filters by conversation, and reports a bulk write as one event', async () => {
    const start = await chat.getEventCursor();
    const conversationId = await chat.create({ title: 'Life' });
    const feed = chat.subscribeToEvents(start, conversationId);
    await chat.append(await chat.create(), ['elsewhere']);
    await chat.append(conversationId, Array(500).fill('bulk'));
    await server.api.mutate('updateConversation', { conversationId, pinned: true });
    await server.api.mutate('deleteConversation', { conversationId });
    await server.api.mutate('restoreConversation', { conversationId });
    expect((await readAllEvents(feed)).map(({ kind }) => kind)).toEqual([
      'CONVERSATION_CREATED',
      'MESSAGES_ADDED',
      'CONVERSATION_UPDATED',
      'CONVERSATION_DELETED',
      'CONVERSATION_RESTORED',
    ]);
  });

  test('rejects a cursor that it never issued', async () => {
    expect((await chat.subscribeToEvents('nonsense').done).error).toMatchObject(
      apiErrorMatching('BAD_USER_INPUT'),
    );
    expect((await chat.subscribeToEvents(encodeEventCursor(1e9)).done).error).toMatchObject(
      apiErrorMatching('CURSOR_EXPIRED'),
    );
  });
});
