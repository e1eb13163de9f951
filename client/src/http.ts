import { waitBeforeRetry } from './backoff.ts';
import { ThreadkeepError, unwrapResult, type Result } from './errors.ts';
import type { TokenCache } from './token.ts';

export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

/** With `waitBeforeRetry`, these retries span about 30 seconds. */
const MAX_RETRY_COUNT = 11;

/** Creates a `fetch` that authenticates, and repeats a request once if its token was rejected. */
export function createAuthenticatedFetch(serverUrl: URL, tokens: TokenCache): Fetch {
  return async (input, init) => {
    const url = new URL(input, serverUrl);
    if (url.origin !== serverUrl.origin)
      throw new TypeError(`url must have the origin ${serverUrl.origin}; received ${url.href}.`);
    const headers = new Headers(init?.headers);
    for (let isRepeat = false; ; isRepeat = true) {
      const authorization = await tokens.getAuthorization();
      if (authorization) headers.set('authorization', authorization);
      const response = await fetch(url, { ...init, headers });
      // GraphQL reports a rejected token with status 200, so the header is checked instead of the status.
      const isRejected = response.headers.has('www-authenticate');
      if (!isRejected || !tokens.invalidate(authorization) || isRepeat) return response;
      await response.body?.cancel();
    }
  };
}

/** Returns the JSON body of `pendingResponse`. Throws a `ThreadkeepError` for any failure outside GraphQL. */
export async function readJson<Body>(pendingResponse: Promise<Response>): Promise<Body> {
  const body: Body & { code?: string; message: string } = await pendingResponse
    .then(async (response) => {
      const json = await response.json();
      // A proxy's error can also be JSON.
      if (response.ok || json.code || json.errors) return json;
      throw new Error(`status ${response.status}`);
    })
    .catch((cause: unknown) => {
      throw new ThreadkeepError('NETWORK_ERROR', `The request failed: ${String(cause)}`, { cause });
    });
  if (body.code) throw new ThreadkeepError(body.code, body.message);
  return body;
}

/** Returns the operation's data. With `retry`, repeats it after a network or server failure. */
export async function postOperation<Data>(
  authenticatedFetch: Fetch,
  operation: { query: string; variables?: object },
  retry: boolean,
): Promise<Data> {
  const headers = { 'content-type': 'application/json' };
  const init = { method: 'POST', headers, body: JSON.stringify(operation) };
  for (let retryIndex = 0; ; retryIndex++) {
    try {
      return unwrapResult(await readJson<Result<Data>>(authenticatedFetch('/graphql', init)));
    } catch (error) {
      const isTransient = ['NETWORK_ERROR', 'INTERNAL'].includes((error as ThreadkeepError).code);
      if (!retry || !isTransient || retryIndex === MAX_RETRY_COUNT) throw error;
      await waitBeforeRetry(retryIndex);
    }
  }
}
