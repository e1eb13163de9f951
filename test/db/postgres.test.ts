import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import type { Database } from '../../api/db/database.ts';
import { openDatabase } from '../../api/db/open.ts';
import { sql } from '../../api/db/sql.ts';
import { OperatorError } from '../../api/lib/errors.ts';
import {
  createPostgresDatabase,
  hasPostgres,
  silentLogger as logger,
  startPostgresCluster,
} from '../support/databases.ts';

const POLL_OPTIONS = { timeout: 30_000 };

async function openPostgresDatabase(databaseUrl: string, listenUrl?: string) {
  const db = await openDatabase({ databaseUrl, listenUrl, dataDir: 'unused', logger });
  onTestFinished(() => db.close());
  return db;
}

function countSignals(db: Database, topic: string) {
  const wake = vi.fn<() => void>();
  db.signals.listen(topic, wake);
  return () => wake.mock.calls.length;
}

/** A TCP proxy to `url`. After `stopForwarding`, existing connections stay open but carry no data. */
async function startProxy(url: string) {
  const sockets: Socket[] = [];
  const proxyUrl = new URL(url);
  const server = createServer((client) => {
    const upstream = connect(Number(new URL(url).port), '127.0.0.1');
    sockets.push(
      client.on('error', () => {}),
      upstream.on('error', () => {}),
    );
    client.pipe(upstream).pipe(client);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  proxyUrl.port = String((server.address() as AddressInfo).port);
  return { url: proxyUrl.href, stopForwarding: () => sockets.forEach((socket) => socket.unpipe()) };
}

describe.skipIf(!hasPostgres)('PostgreSQL', () => {
  test('a signal wakes each instance once, and notifyOtherInstances only the others', async () => {
    const url = await createPostgresDatabase();
    const [a, b] = await Promise.all([openPostgresDatabase(url), openPostgresDatabase(url)]);
    const topics = Array.from({ length: 1000 }, (_, n) => `réponse:${'é'.repeat(20)}:${n}`);
    const [onA, onB, ownTopic, reply] = [
      countSignals(a, 'x'),
      countSignals(b, 'x'),
      countSignals(a, topics[0]!),
      countSignals(a, 'y'),
    ];
    const notificationCounters = topics.map((topic) => countSignals(b, topic));

    await a.transaction(async (tx) => tx.signal('x'));
    a.signals.notifyOtherInstances(topics);
    await expect
      .poll(() => notificationCounters.map((getSignalCount) => getSignalCount()), POLL_OPTIONS)
      .toEqual(topics.map(() => 1));
    // Notifications arrive in order, so after this one A has seen all of its own.
    b.signals.notifyOtherInstances(['y']);
    await expect.poll(reply, POLL_OPTIONS).toBe(1);
    expect([onA(), onB(), ownTopic()]).toEqual([1, 1, 0]);
  });

  test('queries fail clearly during an outage, and signals resume after it', async () => {
    const cluster = await startPostgresCluster();
    const [a, b] = [await openPostgresDatabase(cluster.url), await openPostgresDatabase(cluster.url)];
    const getSignalCount = countSignals(b, 'x');
    const expectedError = { code: 'INTERNAL', message: expect.stringContaining('unavailable') };

    const interruptedTransaction = a.transaction(async (tx) => {
      await tx.query(sql`SELECT 1`);
      await cluster.stop('immediate');
    });
    await expect(interruptedTransaction).rejects.toMatchObject(expectedError);
    await expect(a.query(sql`SELECT 1`)).rejects.toMatchObject(expectedError);
    await expect(a.prisma.user.count()).rejects.toMatchObject(expectedError);
    const openPromise = openPostgresDatabase(cluster.url.replace('postgres@', 'postgres:hunter2@'));
    await expect(openPromise).rejects.toThrow(OperatorError);
    await expect(openPromise).rejects.toThrow(/^Cannot connect(?!.*hunter2).*DATABASE_URL\.$/);

    await cluster.start();
    await expect.poll(getSignalCount, POLL_OPTIONS).toBe(1);
    await a.transaction(async (tx) => tx.signal('x'));
    await expect.poll(getSignalCount, POLL_OPTIONS).toBe(2);
  });

  test('a listening connection that stops responding is replaced', async () => {
    const url = await createPostgresDatabase();
    const proxy = await startProxy(url);
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'] });
    const getSignalCount = countSignals(await openPostgresDatabase(url, proxy.url), 'x');
    proxy.stopForwarding();
    vi.advanceTimersByTime(10_000);
    vi.useRealTimers();
    await expect.poll(getSignalCount, POLL_OPTIONS).toBe(1);
  });

  test('a deadlocked transaction is run again', async () => {
    const db = await openPostgresDatabase(await createPostgresDatabase());
    let lockCount = 0;
    const lockBoth = (first: number, second: number) =>
      db.transaction(async (tx) => {
        tx.write(sql`SET LOCAL deadlock_timeout = 20`);
        await tx.query(sql`SELECT pg_advisory_xact_lock(${first})`);
        lockCount++;
        await vi.waitUntil(() => lockCount >= 2, POLL_OPTIONS);
        tx.write(sql`SELECT pg_advisory_xact_lock(${second})`);
      });
    await Promise.all([lockBoth(1, 2), lockBoth(2, 1)]);
    expect(lockCount).toBe(3);
  });

  test('sessions get their settings', async () => {
    const db = await openPostgresDatabase(await createPostgresDatabase());
    const settings = await db.query(sql`
      SELECT current_setting('enable_seqscan') AS scans,
             current_setting('idle_in_transaction_session_timeout') AS idle`);
    expect(settings).toEqual([{ scans: 'off', idle: '5s' }]);
  });

  test('a database that is not UTF-8 is rejected', async () => {
    const url = await createPostgresDatabase(`ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0`);
    await expect(openPostgresDatabase(url)).rejects.toThrow('encoding is LATIN1');
  });
});
