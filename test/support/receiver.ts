import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import type { Data } from './api.ts';

export interface Received {
  path: string;
  headers: IncomingHttpHeaders & Record<string, string>;
  body: string;
  event: Data;
}

/**
 * Returns the response status, or undefined if it writes the response itself or leaves the request pending.
 */
type Responder = (received: Received, response: ServerResponse) => number | undefined | void;

/** Starts a webhook receiver on loopback. It is closed when the test finishes. */
export async function startReceiver(answer: Responder = () => 204) {
  const server = createServer((request, response) => {
    void text(request).then((body) => {
      const receivedRequest = {
        path: request.url,
        headers: request.headers,
        body,
        event: JSON.parse(body),
      } as Received;
      receiver.requests.push(receivedRequest);
      const status = receiver.answer(receivedRequest, response);
      if (status) response.writeHead(status).end();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address() as AddressInfo;
  const receiver = {
    port,
    url: `http://127.0.0.1:${port}/hook`,
    requests: [] as Received[],
    connections: 0,
    answer,
  };
  server.on('connection', () => receiver.connections++);
  return receiver;
}
