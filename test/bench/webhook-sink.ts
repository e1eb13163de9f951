import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';

export const ALLOW_LOOPBACK = { WEBHOOK_ALLOWED_TARGETS: '127.0.0.1' };

/** Accepts every webhook, and keeps none. */
export async function startWebhookSink() {
  const deliveries = new EventEmitter();
  const server = createServer((request, response) => {
    request.resume().on('end', () => {
      deliveries.emit('delivery', performance.now());
      response.writeHead(204).end();
    });
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    /** Resolves with the time at which the next one arrives. */
    waitForDelivery: async (): Promise<number> =>
      (await once(deliveries, 'delivery', { signal: AbortSignal.timeout(60_000) }))[0],
  };
}
