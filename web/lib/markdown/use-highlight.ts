import { startTransition, useEffect, useState } from 'react';
import type { HighlightRequest, HighlightResponse } from './highlight.worker.ts';

const pendingRequests = new Map<number, (lines: string[]) => void>();
let worker: Worker | undefined;
let nextId = 0;

function startWorker(): Worker {
  const newWorker = new Worker(new URL('./highlight.worker.ts', import.meta.url), { type: 'module' });
  newWorker.addEventListener('message', ({ data }: MessageEvent<HighlightResponse>) => {
    pendingRequests.get(data.id)?.(data.lines);
    pendingRequests.delete(data.id);
  });
  return newWorker;
}

function requestHighlight(code: string, language: string): Promise<string[]> {
  const id = nextId++;
  (worker ??= startWorker()).postMessage({ id, code, language } satisfies HighlightRequest);
  return new Promise((resolve) => pendingRequests.set(id, resolve));
}

/** Highlights `code` in a worker, one request at a time, so the result can lag behind streaming code. */
export function useHighlight(code: string, language: string): string[] {
  const [result, setResult] = useState({ code: '', language, lines: [] as string[] });
  const [request, setRequest] = useState({ code, language });
  const isIdle = result.code === request.code && result.language === request.language;
  if ((isIdle || !request.language) && (request.code !== code || request.language !== language))
    setRequest({ code, language });

  useEffect(() => {
    if (!request.language) return;
    void requestHighlight(request.code, request.language).then((lines) =>
      startTransition(() => setResult({ ...request, lines })),
    );
  }, [request]);

  return result.lines;
}
