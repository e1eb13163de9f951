import { finished } from 'node:stream';
import { ApiError } from '../../lib/errors.ts';
import { LIMITS } from '../../lib/limits.ts';
import { readJson } from '../http/json.ts';
import type { Route, RouteContext } from '../http/route.ts';
import { sendGraphiQL } from './graphiql.ts';
import type { GraphQLServer } from './yoga.ts';

function formatError({ code, message }: ApiError): object {
  return { errors: [{ message, extensions: { code } }] };
}

async function readOperation({ request, viewer }: RouteContext): Promise<unknown> {
  if (viewer) return readJson(request, LIMITS.requestBytes);
  return readJson(request, LIMITS.anonymousRequestBytes).catch((error: unknown) => {
    if (!(error instanceof ApiError) || error.code !== 'LIMIT_EXCEEDED') throw error;
    throw new ApiError(
      'UNAUTHENTICATED',
      `A request larger than ${LIMITS.anonymousRequestBytes.toLocaleString('en')} bytes needs a sign-in or a key.`,
    );
  });
}

export function createGraphQLRoutes(yoga: GraphQLServer): Route[] {
  const routeDefaults = { path: '/graphql', access: 'per-field', formatError } as const;

  async function handleOperation(context: RouteContext, body?: unknown): Promise<void> {
    const { request, response, services, viewer, requestId } = context;
    const onDelivered = (listener: () => void): void => void finished(response, listener);
    await yoga(request, response, { services, viewer, requestId, onDelivered, body, routeContext: context });
  }

  return [
    {
      ...routeDefaults,
      method: 'POST',
      handle: async (context: RouteContext) => handleOperation(context, await readOperation(context)),
    },
    {
      ...routeDefaults,
      method: 'GET',
      handle(context: RouteContext) {
        const acceptsHtml = context.request.headers.accept?.includes('text/html');
        return acceptsHtml ? sendGraphiQL(context) : handleOperation(context);
      },
    },
  ];
}
