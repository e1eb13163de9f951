import type { Worker } from 'node:worker_threads';
import { startWorker } from '../../lib/threads.ts';

const RESOURCE_LIMITS = {
  maxYoungGenerationSizeMb: 4,
  // PostgreSQL's stack depth check must fail before V8's stack overflows, which would crash the database.
  stackSizeMb: 64,
};

/** Runs a module of this directory in a worker thread. */
export function startThread(name: 'worker' | 'initdb', directory: string): Worker {
  return startWorker(new URL(name, import.meta.url), {
    workerData: directory,
    resourceLimits: RESOURCE_LIMITS,
  });
}
