import type { ExecutionResult } from 'graphql';
import { createYoga, type GraphQLParams, type Plugin, type YogaServerInstance } from 'graphql-yoga';
import type { Logger } from '../../lib/log.ts';
import { schema } from '../../schema/index.ts';
import type { RequestContext } from '../../schema/request-context.ts';
import type { RouteContext } from '../http/route.ts';
import { createDocumentsPlugin } from './documents.ts';
import { toClientError } from './errors.ts';
import { guardStream } from './event-stream.ts';
import { createExecutionPlugin } from './execution.ts';

interface ServerContext extends RequestContext {
  /** The parsed JSON body of a POST request. */
  body?: unknown;
  /** Undefined for an operation sent over a WebSocket. */
  routeContext?: RouteContext;
}

export type GraphQLServer = YogaServerInstance<ServerContext, object>;

function createHttpPlugin(logger: Logger): Plugin<object, ServerContext> {
  return {
    onRequestParse({ request, serverContext, setRequestParser }) {
      // Yoga validates the body's shape afterwards.
      if (request.method === 'POST') setRequestParser(() => serverContext.body as GraphQLParams);
    },
    onResultProcess(event) {
      const { result, serverContext } = event;
      if (Symbol.asyncIterator in result)
        return event.setResult(
          guardStream(result as AsyncIterable<ExecutionResult>, serverContext.routeContext!),
        );
      if (!('errors' in result) || !result.errors) return;
      event.setResult({ ...result, errors: result.errors.map((error) => toClientError(error, logger)) });
    },
  };
}

export function createGraphQLServer(logger: Logger): GraphQLServer {
  return createYoga<ServerContext, object>({
    schema,
    plugins: [createDocumentsPlugin(), createExecutionPlugin(logger), createHttpPlugin(logger)],
    // The router and the plugins above replace these features, without a hook that runs on each subscription
    // event.
    cors: false,
    graphiql: false,
    landingPage: false,
    logging: false,
    maskedErrors: false,
    maxRequestBodySize: false,
    parserAndValidationCache: false,
  });
}
