import { STATUS_CODES, type IncomingMessage, type Server } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer, type ServerOptions, type WebSocket } from 'ws';
import { createNotFoundError, type ApiError } from '../../lib/errors.ts';
import { LIMITS } from '../../lib/limits.ts';
import type { Logger } from '../../lib/log.ts';
import { openSockets } from '../../lib/metrics.ts';
import { getHttpStatus, toApiError } from './errors.ts';
import type { Guard } from './guards.ts';

const HEARTBEAT_INTERVAL_MS = 25_000;
const GOING_AWAY = 1001;

type ConnectionHandler = (socket: WebSocket, stream: Duplex) => void;

export interface SocketEndpoint extends Pick<ServerOptions, 'handleProtocols'> {
  path: string;
  /** Returns the handler for the upgraded connection. A thrown `ApiError` rejects the upgrade with its status. */
  accept(request: IncomingMessage): ConnectionHandler | Promise<ConnectionHandler>;
  /** Builds the JSON body of a rejection. The default is the error's message as text. */
  formatError?: (apiError: ApiError) => object;
}

export interface Sockets {
  close(): void;
}

function rejectUpgrade(stream: Duplex, apiError: ApiError, formatError: SocketEndpoint['formatError']): void {
  const status = getHttpStatus(apiError);
  const [contentType, body] = formatError
    ? ['application/json', JSON.stringify(formatError(apiError))]
    : ['text/plain', apiError.message];
  const head = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\nContent-Type: ${contentType}`;
  stream.end(`${head}\r\n\r\n${body}\n`, () => stream.destroy());
}

/** Accepts WebSockets at the paths of `endpoints`, and closes those that miss a heartbeat. */
export function acceptSockets(
  server: Server,
  logger: Logger,
  guard: Guard,
  endpoints: SocketEndpoint[],
): Sockets {
  const targets = endpoints.map((endpoint) => {
    const { handleProtocols } = endpoint;
    const options = {
      noServer: true,
      clientTracking: false,
      maxPayload: LIMITS.requestBytes,
      handleProtocols,
    };
    return { endpoint, webSocketServer: new WebSocketServer(options) };
  });
  const sockets = new Set<WebSocket>();

  function trackSocket(socket: WebSocket, stream: Duplex): void {
    sockets.add(socket);
    openSockets.inc();
    let isAwaitingPong = false;
    // Each socket has its own timer, because pinging thousands in one tick would delay every stream.
    const heartbeat = setInterval(() => {
      if (isAwaitingPong) return socket.terminate();
      isAwaitingPong = true;
      socket.ping();
    }, HEARTBEAT_INTERVAL_MS).unref();
    // Any data counts as a pong, because the pong can be queued behind a long message.
    stream.on('data', () => (isAwaitingPong = false));
    socket.on('error', (error) => logger.debug({ err: error }, 'A WebSocket protocol error occurred'));
    socket.on('close', () => {
      clearInterval(heartbeat);
      sockets.delete(socket);
      openSockets.dec();
    });
  }

  async function handleUpgrade(request: IncomingMessage, stream: Duplex, head: Buffer): Promise<void> {
    // No closure here may capture `request`, or the error listener would retain it until the socket closes.
    const path = request.url?.split('?')[0];
    const target = targets.find(({ endpoint }) => endpoint.path === path);
    stream.on('error', () => stream.destroy());
    try {
      guard(request);
      if (!target) throw createNotFoundError('route');
      const handleConnection = await target.endpoint.accept(request);
      target.webSocketServer.handleUpgrade(request, stream, head, (socket) => {
        trackSocket(socket, stream);
        handleConnection(socket, stream);
      });
    } catch (error) {
      rejectUpgrade(stream, toApiError(error, logger), target?.endpoint.formatError);
    }
  }

  server.on('upgrade', (request, stream, head) => void handleUpgrade(request, stream, head));

  return {
    close() {
      for (const { webSocketServer } of targets) webSocketServer.close();
      for (const socket of sockets) socket.close(GOING_AWAY, 'The server is stopping');
    },
  };
}
