import { once } from 'node:events';
import http from 'node:http';
import { isIPv6, type AddressInfo } from 'node:net';
import type { Config } from '../../config.ts';
import { OperatorError } from '../../lib/errors.ts';

type ListenAddress = Pick<Config, 'host' | 'port'>;

function describeListenError(
  { code, message }: NodeJS.ErrnoException,
  { host, port }: ListenAddress,
): string {
  if (code === 'EADDRINUSE') return `Port ${port} is in use. Stop what is using it, or set PORT to another.`;
  if (code === 'EACCES') return `This user may not listen on port ${port}. Set PORT to 1024 or above.`;
  return `Cannot listen on ${host} (${message}). Set HOST to an address of this machine.`;
}

/** Binds the port, and responds 503 until the application replaces the request listener. */
export async function startHttpServer(config: ListenAddress): Promise<http.Server> {
  // Java's client and `curl --http2` request an upgrade to HTTP/2, and expect a normal response if it is
  // ignored.
  const shouldUpgradeCallback = ({ headers }: http.IncomingMessage): boolean =>
    headers.upgrade?.toLowerCase() === 'websocket' && server.listenerCount('upgrade') > 0;
  // `keepAliveTimeout` exceeds the 60 s for which proxies reuse a connection: they fail a request if this
  // side closes first. `requestTimeout` is for uploads; the router limits other bodies to 5 minutes.
  const server = http.createServer(
    { keepAliveTimeout: 65_000, requestTimeout: 12 * 3600_000, shouldUpgradeCallback },
    (_request, response) => {
      response.writeHead(503, { 'retry-after': '1', refresh: '1' }).end('Threadkeep is starting.\n');
    },
  );
  try {
    await once(server.listen({ host: config.host, port: config.port, backlog: 2048 }), 'listening');
  } catch (error) {
    throw new OperatorError(describeListenError(error as Error, config));
  }
  return server;
}

/** Returns the URL at which a client on this machine reaches `server`. */
export function getLocalUrl(server: http.Server): string {
  const { address, port } = server.address() as AddressInfo;
  if (address === '0.0.0.0' || address === '::') return `http://127.0.0.1:${port}`;
  return `http://${isIPv6(address) ? `[${address}]` : address}:${port}`;
}
