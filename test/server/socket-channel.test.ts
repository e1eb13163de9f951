import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { createLogger } from '../../api/lib/log.ts';
import { openChannel } from '../../api/server/graphql/socket-channel.ts';
import { waitUntil } from '../support/api.ts';

async function connectPair() {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  const client = new WebSocket(`ws://127.0.0.1:${(server.address() as AddressInfo).port}`);
  const [[socket, request]] = await Promise.all([once(server, 'connection'), once(client, 'open')]);
  onTestFinished(() => {
    client.terminate();
    server.close();
  });
  const channel = openChannel(socket, request.socket, createLogger('silent'));

  // Sends sequentially, as graphql-ws does, far more than the kernel's socket buffers hold.
  const sender = { sent: 0, total: 1000 };
  const sendPromise = (async () => {
    await yieldToEventLoop();
    for (; sender.sent < sender.total; sender.sent++) await channel.send('x'.repeat(64 * 1024));
  })();
  return { client, socket: socket as WebSocket, sender, finished: sendPromise };
}

test('a client that stops reading blocks the sender, and loses no message', async () => {
  const { client, socket, sender, finished } = await connectPair();
  let receivedCount = 0;
  client.on('message', () => receivedCount++).pause();
  await waitUntil(() => socket.bufferedAmount > 0);
  expect(sender.sent).toBeLessThan(sender.total);
  expect(socket.bufferedAmount).toBeLessThan(512 * 1024);
  client.resume();
  await finished;
  await expect.poll(() => receivedCount, { timeout: 30_000 }).toBe(sender.total);
});

test('a blocked sender is released when the client disconnects', async () => {
  const { client, socket, finished } = await connectPair();
  client.pause();
  await waitUntil(() => socket.bufferedAmount > 0);
  client.terminate();
  await expect(finished).resolves.toBeUndefined();
});
