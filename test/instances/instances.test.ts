import { once } from 'node:events';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { openDatabase } from '../../api/db/open.ts';
import { listExpiredLeases } from '../../api/replies/leases.ts';
import { waitUntil, type ApiClient, type Data } from '../support/api.ts';
import { hasPostgres, silentLogger, startPostgresCluster } from '../support/databases.ts';
import { startModelServer, type ModelServer } from '../support/model-server.ts';
import { dropConnections, queryAt, type PostgresCluster } from '../support/postgres-cluster.ts';
import { ADMIN_KEY, startTestServer, type TestServer } from '../support/server.ts';
import {
  waitForFinalSwipe,
  REPLY_STREAM,
  joinStreamedText,
  startWatchedReply,
  getStoredSwipe,
} from './support.ts';

describe.skipIf(!hasPostgres)('three instances on one PostgreSQL', () => {
  let cluster: PostgresCluster;
  let model: ModelServer;
  let a: TestServer, b: TestServer, c: TestServer;

  beforeAll(async () => {
    [cluster, model] = await Promise.all([startPostgresCluster(), startModelServer()]);
    const settings = { DATABASE_URL: cluster.url, OPENAI_BASE_URL: model.url, SHUTDOWN_GRACE_SECONDS: '3' };
    const startInstance = () => startTestServer({ settings });
    [a, b, c] = await Promise.all([startInstance(), startInstance(), startInstance()]);
  });
  afterAll(() => Promise.all([a.stop(), b.stop(), c.stop(), model.close()]));

  const runSql = (text: string, ...values: unknown[]) => queryAt(cluster.url, text, values);
  const expireLease = (swipeId: string) =>
    runSql(`UPDATE leases SET expires_at = now() - interval '1s' WHERE swipe_id = $1`, swipeId);
  const appendMessage = (api: ApiClient, conversationId: string, text: string) =>
    api.mutate(
      'appendMessages',
      { conversationId, messages: [{ role: 'USER', text }], idempotencyKey: text },
      'messages { id }',
    );

  async function subscribeToEvents(api: ApiClient, conversationId: string) {
    const { eventCursor: after } = await api.query('{ eventCursor }');
    const query =
      'subscription ($after: String, $conversationId: ID) { events(after: $after, conversationId: $conversationId) { kind } }';
    const feed = api.subscribe(query, { after, conversationId });
    return {
      ...feed,
      getKinds: () => feed.events.map(({ kind }) => kind).filter((kind) => kind !== 'CONVERSATION_UPDATED'),
    };
  }

  test('a reply is started on one, watched on another and stopped on a third', async () => {
    const { conversationId, swipeId, provider, feed } = await startWatchedReply(model, a.api, b.api);
    const events = await subscribeToEvents(b.api, conversationId);
    provider.text(' two');
    await waitUntil(() => joinStreamedText(feed) === 'One two');
    const { swipe } = await c.api.mutate('stopReply', { swipeId }, 'swipe { status text }');
    expect(swipe).toEqual({ status: 'STOPPED', text: 'One two' });
    expect(await waitForFinalSwipe(feed)).toEqual(swipe);
    expect(await provider.closed).toBe(true);
    await expect.poll(events.getKinds).toEqual(['REPLY_ENDED']);
    events.stop();
  });

  test('a sign-in and an idempotency key hold on every instance', async () => {
    const cookie = await a.signIn();
    expect(
      (await fetch(`${b.url}/graphql?query={eventCursor}`, { headers: { cookie } }).then((r) =>
        r.json(),
      )) as Data,
    ).toHaveProperty('data.eventCursor');
    const input = { text: 'once', idempotencyKey: 'once' };
    const [first, ...others] = await Promise.all(
      [a, b, c].map(({ api }) => api.mutate('sendMessage', input, 'reply { id }')),
    );
    expect(others).toEqual([first, first]);
  });

  test("a crashed instance's reply ends as INTERRUPTED, with every streamed token", async () => {
    const { swipeId, provider, feed } = await startWatchedReply(model, a.api, a.api);
    const otherFeed = b.api.subscribe(REPLY_STREAM, { swipeId });
    const tokenTimer = setInterval(() => provider.text(' more'), 1);
    await waitUntil(() => feed.events.length > 20);
    await a.kill().finally(() => clearInterval(tokenTimer));
    // A reply must end within 20 s. The rest is for the other instances, which check every 2 s.
    const [lease] = await runSql(
      `SELECT expires_at < now() + interval '15s' AS soon FROM leases WHERE swipe_id = $1`,
      swipeId,
    );
    expect(lease).toEqual({ soon: true });
    await expireLease(swipeId);

    const finalSwipe = await waitForFinalSwipe(otherFeed);
    expect(finalSwipe).toEqual({ status: 'INTERRUPTED', text: joinStreamedText(otherFeed) });
    expect(finalSwipe.text.slice(0, joinStreamedText(feed).length)).toBe(joinStreamedText(feed));
    await a.start();
  });

  test('a frozen instance that resumes cannot overwrite its reply or the continuation', async () => {
    const { swipeId, provider, feed } = await startWatchedReply(model, a.api, a.api);
    a.process.kill('SIGSTOP');
    provider.text(' late').finish();
    await waitUntil(
      async () => (
        await expireLease(swipeId),
        (await getStoredSwipe(b.api, swipeId)).status === 'INTERRUPTED'
      ),
    );
    const pendingRequest = model.hold(/^/);
    await b.api.mutate('continueReply', { swipeId });
    const continuation = await pendingRequest;

    a.process.kill('SIGCONT');
    continuation.text(' anew');
    await waitUntil(() => joinStreamedText(feed).length > 3 || feed.ended);
    continuation.finish();
    expect(await waitForFinalSwipe(feed)).toEqual({ status: 'COMPLETE', text: 'One anew' });
    expect(joinStreamedText(feed)).toBe('One anew');
    expect(await getStoredSwipe(a.api, swipeId)).toEqual({ status: 'COMPLETE', text: 'One anew' });
  });

  test('on SIGTERM an instance fails its health check, lets a reply finish, and interrupts one that does not', async () => {
    const quickReply = await startWatchedReply(model, c.api, c.api);
    const slowReply = await startWatchedReply(model, c.api, b.api);
    const exit = c.kill('SIGTERM');
    await waitUntil(async () => (await c.api.fetch('/healthz')).status === 503);
    quickReply.provider.text(' two').finish();
    expect(await waitForFinalSwipe(quickReply.feed)).toEqual({ status: 'COMPLETE', text: 'One two' });
    expect(await waitForFinalSwipe(slowReply.feed)).toEqual({ status: 'INTERRUPTED', text: 'One' });
    expect((await exit).code).toBe(0);
  });

  test('after dropped connections, a reply and the subscriptions continue', async () => {
    const { conversationId, provider, feed } = await startWatchedReply(model, a.api, b.api);
    const events = await subscribeToEvents(b.api, conversationId);
    await dropConnections(cluster.url);
    provider.text(' two');
    await waitUntil(() => appendMessage(a.api, conversationId, 'after the drop').catch(() => {}));
    await waitUntil(() => joinStreamedText(feed) === 'One two');
    provider.finish();
    expect(await waitForFinalSwipe(feed)).toEqual({ status: 'COMPLETE', text: 'One two' });
    await expect.poll(events.getKinds).toEqual(['MESSAGE_ADDED', 'REPLY_ENDED']);
    events.stop();
  });

  test('during an outage nothing is acknowledged or streamed, and everything resumes after it', async () => {
    const { conversationId, swipeId, provider, feed } = await startWatchedReply(model, a.api, a.api);
    const otherFeed = b.api.subscribe(REPLY_STREAM, { swipeId });
    const events = await subscribeToEvents(b.api, conversationId);
    await waitUntil(() => joinStreamedText(otherFeed) === 'One');
    await cluster.stop('immediate');
    provider.text(' two').finish();
    await waitUntil(() => a.output.includes('held back'));
    await expect(appendMessage(a.api, conversationId, 'rejected')).rejects.toMatchObject({
      code: 'INTERNAL',
      message: expect.stringContaining('database is unavailable'),
    });
    expect([joinStreamedText(feed), joinStreamedText(otherFeed)]).toEqual(['One', 'One']);

    await cluster.start();
    for (const each of [feed, otherFeed])
      expect(await waitForFinalSwipe(each)).toEqual({ status: 'COMPLETE', text: 'One two' });
    await waitUntil(() => appendMessage(b.api, conversationId, 'after the restart').catch(() => {}));
    await expect.poll(events.getKinds).toEqual(['REPLY_ENDED', 'MESSAGE_ADDED']);
    events.stop();
  });

  test('an outage that outlasts the leases ends no reply of a running instance', async () => {
    const { swipeId, provider, feed } = await startWatchedReply(model, a.api, b.api);
    for (const { process } of [a, b]) process.kill('SIGSTOP');
    await expireLease(swipeId);
    await cluster.restart('immediate');
    // Simulates the first instance to reconnect.
    const db = await openDatabase({ databaseUrl: cluster.url, dataDir: '', logger: silentLogger });
    const expiredLeases = await listExpiredLeases(db).finally(() => db.close());
    for (const { process } of [a, b]) process.kill('SIGCONT');
    expect(expiredLeases).toEqual([]);
    provider.text(' two').finish();
    expect(await waitForFinalSwipe(feed)).toEqual({ status: 'COMPLETE', text: 'One two' });
  });

  test("with PostgreSQL's disk full, writes fail clearly and tokens are buffered", async () => {
    const { conversationId, provider, feed } = await startWatchedReply(model, b.api, b.api);
    await runSql(`
      CREATE FUNCTION raise_disk_full() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
      CREATE TRIGGER raise_disk_full BEFORE INSERT ON chunks EXECUTE FUNCTION raise_disk_full();
      CREATE TRIGGER raise_disk_full BEFORE INSERT ON swipes EXECUTE FUNCTION raise_disk_full()`);
    provider.text(' two').finish();
    await waitUntil(() => /disk is full.*held back/.test(b.output));
    await expect(appendMessage(a.api, conversationId, 'disk full')).rejects.toThrow('disk is full');
    expect(joinStreamedText(feed)).toBe('One');
    await runSql('DROP FUNCTION raise_disk_full CASCADE');
    expect(await waitForFinalSwipe(feed)).toEqual({ status: 'COMPLETE', text: 'One two' });
  });

  test('nothing is queued for a subscriber that stops reading, and it delays no other subscriber', async () => {
    const { swipeId, provider, feed } = await startWatchedReply(model, a.api, b.api);
    const socket = new WebSocket(`${b.url.replace('http', 'ws')}/graphql`, 'graphql-transport-ws');
    const receivedItems: Data[] = [];
    socket.on('message', (data: Buffer) => receivedItems.push(JSON.parse(data.toString())));
    await once(socket, 'open');
    socket.send(
      JSON.stringify({ type: 'connection_init', payload: { authorization: `Bearer ${ADMIN_KEY}` } }),
    );
    await waitUntil(() => receivedItems.pop());
    // Aliases multiply each delta, so that the socket buffers fill quickly.
    const copies = Array.from({ length: 16 }, (_, copy) => `copy${copy}: text`).join(' ');
    const query = REPLY_STREAM.replace('ReplyDelta { text', `ReplyDelta { text ${copies}`);
    socket.send(JSON.stringify({ type: 'subscribe', id: '1', payload: { query, variables: { swipeId } } }));
    await waitUntil(() => receivedItems.length === 1);
    socket.pause();

    async function streamTokens(token: string, count: number) {
      for (let sentCount = 0; sentCount < count; sentCount++) {
        const length = joinStreamedText(feed).length + token.length;
        provider.text(token);
        await waitUntil(() => joinStreamedText(feed).length === length);
      }
    }
    await streamTokens('x'.repeat(100_000), 15);
    await streamTokens(' small', 40);
    provider.finish();
    const finalSwipe = await waitForFinalSwipe(feed);

    socket.resume();
    await waitUntil(() => receivedItems.at(-1).type === 'complete');
    socket.close();
    const events = receivedItems.flatMap(({ payload }) => payload?.data.replyStream ?? []);
    expect(joinStreamedText({ events })).toBe(finalSwipe.text);
    // If the small tokens had been queued, each would have arrived as a separate event.
    expect(events.filter(({ text }) => text?.includes('small'))).toHaveLength(1);
  });
});
