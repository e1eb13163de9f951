import type { Duplex } from 'node:stream';
import { CloseCode, type WebSocket as Channel } from 'graphql-ws';
import type { WebSocket } from 'ws';
import { exceedsJsonNodeLimit } from '../../lib/json-nodes.ts';
import type { Logger } from '../../lib/log.ts';

const HIGH_WATER_MARK_BYTES = 256 * 1024;

/** Adapts a socket to graphql-ws, with bounded memory and few system calls. */
export function openChannel(socket: WebSocket, stream: Duplex, logger: Logger): Channel {
  const uncorkStream = (): void => stream.uncork();
  stream.on('drain', () => socket.resume());
  return {
    protocol: socket.protocol,
    close: (code, reason) => socket.close(code, reason),
    send(message) {
      if (socket.readyState !== socket.OPEN) return;
      // One commit publishes an event for every running reply. Corking sends them in one write.
      if (!stream.writableCorked) {
        stream.cork();
        process.nextTick(uncorkStream);
      }
      if (socket.bufferedAmount + message.length < HIGH_WATER_MARK_BYTES) return socket.send(message);
      // graphql-ws pulls no further event from the subscription until this resolves.
      return new Promise((resolve) => socket.send(message, () => resolve()));
    },
    onMessage(handle) {
      socket.on('message', (data: Buffer) => {
        // A client whose credential was revoked could ignore the closing handshake and keep sending.
        if (socket.readyState !== socket.OPEN) return;
        // Backpressure: stops reading from a client that does not read its responses.
        if (socket.bufferedAmount >= HIGH_WATER_MARK_BYTES) socket.pause();
        const message = data.toString();
        if (exceedsJsonNodeLimit(message))
          return socket.close(CloseCode.BadRequest, 'The message has too many JSON objects, arrays and keys');
        handle(message).catch((error: unknown) => {
          logger.error({ err: error }, 'A socket message failed');
          socket.close(CloseCode.BadRequest, 'The message could not be handled');
        });
      });
    },
  };
}
