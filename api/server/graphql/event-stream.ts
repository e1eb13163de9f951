import { finished } from 'node:stream';
import type { ExecutionResult } from 'graphql';
import { createClosableIterator, DONE } from '../../lib/async-iterator.ts';
import { ApiError } from '../../lib/errors.ts';
import type { RouteContext } from '../http/route.ts';
import { toClientError } from './errors.ts';

/**
 * Wraps a subscription's results for Yoga's server-sent events. The stream ends when the client disconnects
 * or its credential is revoked. An error is sent as a last result, because throwing it would only close the
 * connection.
 */
export function guardStream(
  results: AsyncIterable<ExecutionResult>,
  { services: { accounts, logger }, viewer, request, response }: RouteContext,
): AsyncIterableIterator<ExecutionResult> {
  const source = results[Symbol.asyncIterator]();
  let isOpen = true;
  let failure: unknown;

  function closeStream(cause?: unknown): typeof DONE {
    if (!isOpen) return DONE;
    isOpen = false;
    failure = cause;
    unwatch();
    source.return?.().catch((err: unknown) => logger.error({ err }, 'A subscription failed to end'));
    return DONE;
  }

  const unwatch = accounts.credentialWatcher.watchCredentials(request.headers, viewer!, () => {
    closeStream(new ApiError('UNAUTHENTICATED', 'The credential is no longer valid.'));
  });
  // Also fires if the client has already disconnected, or gets 406 because it does not accept a stream.
  finished(response, () => closeStream());
  // Disables nginx's response buffering, which would delay events.
  response.setHeader('x-accel-buffering', 'no');

  return createClosableIterator({
    async next() {
      const result = isOpen ? await source.next().catch(closeStream) : DONE;
      if (isOpen && !result.done) return result;
      closeStream();
      if (!failure) return DONE;
      const errors = [toClientError(failure, logger)];
      failure = undefined;
      return { done: false, value: { errors } };
    },
    close: closeStream,
  });
}
