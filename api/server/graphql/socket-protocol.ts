import type { ExecutionArgs, ExecutionResult, GraphQLError, GraphQLFormattedError } from 'graphql';
import { CloseCode, makeServer, type Server } from 'graphql-ws';
import type { WebSocket } from 'ws';
import type { Credentials } from '../../accounts/credentials.ts';
import type { Viewer } from '../../lib/viewer.ts';
import type { Services } from '../../services.ts';
import { toApiError } from '../http/errors.ts';
import { toClientError } from './errors.ts';
import { requireOperation } from './execution.ts';
import type { GraphQLServer } from './yoga.ts';

const TRY_AGAIN_LATER = 1013;

export interface Client {
  socket: WebSocket;
  credentials: Credentials;
  requestId: string;
  /** Null until the connection is accepted. */
  viewer: Viewer | null;
  /** Keyed by the payload of each operation whose response is not yet written. */
  deliveryListeners: Map<object, () => void>;
}

type Engine = ReturnType<GraphQLServer['getEnveloped']>;

/** Creates a graphql-ws server that runs operations through the same Yoga plugins as HTTP requests. */
export function createProtocol(services: Services, yoga: GraphQLServer): Server<Client> {
  /** Removes `extensions.http`, which only Yoga's HTTP handler uses. */
  function formatError(error: unknown): GraphQLFormattedError {
    const formattedError = toClientError(error, services.logger).toJSON();
    const { http: _http, ...extensions } = formattedError.extensions ?? {};
    return { ...formattedError, extensions };
  }

  /** Returns errors as results: graphql-ws closes the socket if `execute` or `subscribe` throws. */
  function createExecutor(method: 'execute' | 'subscribe') {
    return async ({ rootValue, ...args }: ExecutionArgs): Promise<ExecutionResult> => {
      try {
        return await (rootValue as Engine)[method](args);
      } catch (error) {
        return { errors: [toClientError(error, services.logger)] };
      }
    };
  }

  return makeServer<Record<string, unknown>, Client>({
    // A phone that resumes from sleep can take longer than the default of 3 s.
    connectionInitWaitTimeout: 10_000,
    async onConnect({ connectionParams, extra: client }) {
      const authorization = connectionParams?.authorization ?? connectionParams?.Authorization;
      if (typeof authorization === 'string') client.credentials.authorization = authorization;
      try {
        client.viewer = await services.accounts.authenticate(client.credentials);
      } catch (error) {
        client.socket.close(TRY_AGAIN_LATER, toApiError(error, services.logger).code);
      }
      const { socket, credentials, viewer } = client;
      if (!viewer || socket.readyState !== socket.OPEN) return false;
      const closeAsForbidden = (): void => socket.close(CloseCode.Forbidden, 'Forbidden');
      socket.on(
        'close',
        services.accounts.credentialWatcher.watchCredentials(credentials, viewer, closeAsForbidden),
      );
      return true;
    },
    async onSubscribe({ extra: { viewer, requestId, deliveryListeners } }, _id, params) {
      try {
        services.rateLimiter.countRequest(viewer!);
        const onDelivered = (listener: () => void): void => void deliveryListeners.set(params, listener);
        const engine = yoga.getEnveloped({ services, viewer, requestId, onDelivered, params });
        const document = engine.parse(params.query);
        const errors: GraphQLError[] = engine.validate(engine.schema, document);
        if (errors.length > 0) return errors;
        requireOperation(document, params.operationName);
        return {
          schema: engine.schema,
          document,
          operationName: params.operationName,
          variableValues: params.variables,
          contextValue: await engine.contextFactory(),
          // graphql-ws has no other way to pass this operation's engine to `execute` and `subscribe`.
          rootValue: engine,
        };
      } catch (error) {
        return [toClientError(error, services.logger)];
      }
    },
    execute: createExecutor('execute'),
    subscribe: createExecutor('subscribe'),
    onNext: (_context, _id, _params, _args, result) =>
      result.errors ? { ...result, errors: result.errors.map(formatError) } : undefined,
    onComplete({ extra: { deliveryListeners } }, _id, params) {
      deliveryListeners.get(params)?.();
      deliveryListeners.delete(params);
    },
    // If a result cannot be serialised, the socket is closed without `onComplete`.
    onClose: ({ extra: { deliveryListeners } }) => deliveryListeners.forEach((listener) => listener()),
    onError: (_context, _id, _params, errors) => errors.map(formatError),
  });
}
