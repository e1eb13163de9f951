import { CombinedError } from 'urql';
import { getUserHeaders } from './user-scope.ts';

interface Options {
  signal?: AbortSignal;
  /** `fraction` is between 0 and 1. */
  onProgress?: (fraction: number) => void;
}

/** Posts `body` to `path`. Failures are returned as `error`, as in a mutation result. */
export function postBytes<Data>(
  path: string,
  body: Blob,
  { signal, onProgress }: Options = {},
): Promise<{ data?: Data; error?: Error }> {
  return new Promise((resolve) => {
    // `fetch` does not report upload progress.
    const request = new XMLHttpRequest();
    request.open('POST', path);
    for (const [name, value] of Object.entries(getUserHeaders())) request.setRequestHeader(name, value);
    request.responseType = 'json';
    request.upload.addEventListener('progress', ({ loaded, total }) => onProgress?.(loaded / (total || 1)));
    request.addEventListener('loadend', () => {
      const { status, statusText } = request;
      const responseBody = request.response as (Data & { message?: string }) | null;
      if (status === 200 && responseBody) resolve({ data: responseBody });
      else if (status === 0) resolve({ error: new CombinedError({ networkError: new Error('No answer.') }) });
      else resolve({ error: new Error(responseBody?.message ?? `${status} ${statusText}`) });
    });
    signal?.addEventListener('abort', () => request.abort());
    request.send(body);
  });
}

/** Fetches JSON from a route outside GraphQL. Failures are returned as `error`. */
export async function fetchJson<Data>(
  path: string,
  init?: RequestInit,
): Promise<{ data?: Data; error?: Error; status?: number }> {
  try {
    const response = await fetch(path, init);
    const { ok, status, statusText } = response;
    const data = (await response.json()) as Data & { message?: string };
    return ok ? { data } : { error: new Error(data.message ?? statusText), status };
  } catch (error) {
    return { error: new CombinedError({ networkError: error as Error }) };
  }
}
