// Many connected end users of one application, each with an event subscription, while some stream replies.
import assert from 'node:assert/strict';
import pLimit from 'p-limit';
import type { TestServer } from '../support/server.ts';
import { connectSocket, createEndUserIssuer, createHttpExecutor, mutate } from './client.ts';
import { withServer, type Options } from './fixtures.ts';
import { INSPECTOR_SETTINGS, readLiveHeapBytes } from './inspector.ts';
import { measureInterleaved, measureMs, readMemoryMiB, waitUntilIdle } from './measure.ts';
import { formatNumber, startTable } from './report.ts';
import { measureTokens, toThreadkeepStream } from './token-load.ts';

/** 1,250 tokens take 25 s, so every connection's heartbeat occurs during the replies. */
const SIZES = { connectionCount: 10_000, streamCount: 200, tokenCount: 1250, warmUpTokenCount: 50 };
const QUICK_SIZES = { connectionCount: 200, streamCount: 10, tokenCount: 25, warmUpTokenCount: 5 };
const WARM_UP_ROUNDS = 3;

type Connection = Awaited<ReturnType<typeof connectEndUser>>;

async function connectEndUser(url: string, credential: { authorization: string }) {
  const connection = { socket: await connectSocket(url, credential), eventCount: 0, onEvent() {} };
  void connection.socket.subscribe('subscription { events { kind } }', {}, () => {
    connection.eventCount++;
    connection.onEvent();
  });
  return connection;
}

async function readMemory(server: TestServer) {
  const pid = server.process.pid!;
  await waitUntilIdle(pid);
  const heapMiB = (await readLiveHeapBytes(server)) / 2 ** 20;
  return { heapMiB, residentMiB: readMemoryMiB(pid).now };
}

async function measureEventDelay(connection: Connection) {
  const [delayMs] = await measureInterleaved(
    [connection.socket],
    ({ run }) =>
      Promise.all([
        new Promise<void>((resolve) => (connection.onEvent = resolve)),
        mutate(run, 'createConversation', {}),
      ]),
    { rounds: 20, warmUp: 5 },
  );
  return delayMs!;
}

async function measureConnections(server: TestServer, pid: number, sizes: typeof SIZES) {
  const { connectionCount, streamCount, tokenCount, warmUpTokenCount } = sizes;
  const run = createHttpExecutor(server.url);
  const createCredential = await createEndUserIssuer(run);
  const limit = pLimit(50);
  const credentials = await limit.map(Array(connectionCount).keys(), (index) => createCredential(`${index}`));
  const connectAll = (subset: typeof credentials) =>
    limit.map(subset, (credential) => connectEndUser(server.url, credential));

  const activeConnections = await connectAll(credentials.slice(0, streamCount));
  const streams = activeConnections.map(({ socket }) => toThreadkeepStream(socket));
  for (let round = 0; round < WARM_UP_ROUNDS; round++) await measureTokens(streams, warmUpTokenCount, pid);
  const printRow = startTable(
    `Connected end users with event subscriptions, of whom ${streamCount} stream a reply of ${formatNumber(tokenCount)} tokens`,
    'Connections',
    'First token, ms',
    'Delay p50, ms',
    'Delay p99, ms',
    'Server CPU a token, µs',
    'From a mutation to its event, ms',
    'Peak memory, MiB',
  );
  async function measureLoad(count: number) {
    await waitUntilIdle(pid);
    const { first, p50, p99, lost, cpuMicroseconds } = await measureTokens(streams, tokenCount, pid);
    assert.equal(lost, 0, 'Tokens were lost.');
    await waitUntilIdle(pid);
    const eventDelayMs = await measureEventDelay(activeConnections[0]!);
    printRow(count, first, p50, p99, cpuMicroseconds, eventDelayMs, readMemoryMiB(pid).peak);
  }

  await measureLoad(streamCount);
  const before = await readMemory(server);
  const idleConnections = await connectAll(credentials.slice(streamCount));
  const after = await readMemory(server);
  await measureLoad(connectionCount);
  assert.ok(
    idleConnections.every(({ eventCount }) => eventCount === 0),
    "An end user received another's event.",
  );

  const formatGrowthKb = (metric: keyof typeof after) =>
    formatNumber(((after[metric] - before[metric]) * 2 ** 20) / 1000 / idleConnections.length);
  const deletionMs = await measureMs(() =>
    mutate(run, 'deleteEndUser', { externalId: `${connectionCount - 1}` }),
  );
  console.log(`
After garbage collection, each idle connection added ${formatGrowthKb('heapMiB')} kB of live JavaScript heap and ${formatGrowthKb('residentMiB')} kB of resident memory.
Deleting a connected end user took ${formatNumber(deletionMs)} ms.`);
  for (const { socket } of [...activeConnections, ...idleConnections]) socket.close();
}

export function benchmarkConnections(options: Options) {
  const sizes = options.quick ? QUICK_SIZES : SIZES;
  return withServer(options, (server, pid) => measureConnections(server, pid, sizes), INSPECTOR_SETTINGS);
}
