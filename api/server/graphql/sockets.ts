import { handleProtocols } from 'graphql-ws';
import type { Services } from '../../services.ts';
import { getRequestId } from '../http/request-record.ts';
import type { SocketEndpoint } from '../http/sockets.ts';
import { openChannel } from './socket-channel.ts';
import { createProtocol } from './socket-protocol.ts';
import type { GraphQLServer } from './yoga.ts';

/** A client authenticates after the upgrade, in the protocol's first message. */
export function createGraphQLSocketEndpoint(services: Services, yoga: GraphQLServer): SocketEndpoint {
  const { logger } = services;
  const protocol = createProtocol(services, yoga);
  return {
    path: '/graphql',
    handleProtocols,
    accept(request) {
      // The closures below live as long as the socket, so they must not capture `request`.
      const { authorization, cookie } = request.headers;
      const requestId = getRequestId(request);
      return (socket, stream) => {
        const notifyClosed = protocol.opened(openChannel(socket, stream, logger), {
          socket,
          credentials: { authorization, cookie },
          requestId,
          viewer: null,
          deliveryListeners: new Map(),
        });
        socket.on('close', (code, reason) => {
          notifyClosed(code, String(reason)).catch((error) =>
            logger.error({ err: error }, 'A subscription failed to end'),
          );
        });
      };
    },
  };
}
