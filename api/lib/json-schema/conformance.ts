// Validates a document against a user's JSON Schema. Patterns and `uniqueItems` can take unbounded time, so
// validation runs in a worker thread that is terminated after a timeout.
import { once } from 'node:events';
import pLimit from 'p-limit';
import type { JsonObject } from '../json.ts';
import { LIMITS } from '../limits.ts';
import { startWorker } from '../threads.ts';

export interface ConformanceTask {
  document: string;
  schema: JsonObject;
}

const MAX_CONCURRENT_WORKERS = 4;
const limitConcurrency = pLimit(MAX_CONCURRENT_WORKERS);

async function runWorker(task: ConformanceTask, timeoutMs: number): Promise<string | undefined> {
  const worker = startWorker(new URL('conformance-worker', import.meta.url), {});
  try {
    // The first message signals readiness, so that the timeout excludes loading modules.
    await once(worker, 'message');
    worker.postMessage(task);
    const [problem] = await once(worker, 'message', { signal: AbortSignal.timeout(timeoutMs) });
    return problem as string | undefined;
  } catch (error) {
    if ((error as Error).name !== 'AbortError') throw error;
    return `could not be validated within ${timeoutMs / 1000} s. Simplify the patterns in the schema.`;
  } finally {
    await worker.terminate();
  }
}

/**
 * Returns undefined if `document` is JSON that conforms to `schema`. Otherwise returns the cause, worded to
 * follow a subject such as "The answer".
 */
export function findConformanceProblem(
  task: ConformanceTask,
  timeoutMs: number = LIMITS.schemaValidationMs,
): Promise<string | undefined> {
  return limitConcurrency(() => runWorker(task, timeoutMs));
}
