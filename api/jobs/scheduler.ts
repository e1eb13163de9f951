import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from '../lib/log.ts';

/** Returns true if work remains. The job then runs again after `BATCH_DELAY_MS` instead of its interval. */
export type Job = (stopSignal: AbortSignal) => Promise<boolean | void>;

/** Long enough for waiting queries and token batches to use the embedded database's connection. */
const BATCH_DELAY_MS = 5;

/**
 * Runs periodic background jobs. Every instance runs every job, and each job reads its pending work from the
 * database, so a job must be safe to repeat, to run concurrently and to interrupt at any point.
 */
export class JobScheduler {
  readonly #logger: Logger;
  readonly #stopController = new AbortController();
  readonly #loops: Promise<void>[] = [];
  readonly #sleepControllers = new Map<string, AbortController>();

  constructor(logger: Logger) {
    this.#logger = logger;
  }

  /** Runs `job` now, and again `intervalMs` after each run that leaves no work. */
  schedule(name: string, intervalMs: number, job: Job): void {
    this.#loops.push(this.#runLoop(name, intervalMs, job));
  }

  /** Skips the rest of the job's current interval. Does nothing if the job is not scheduled in this process. */
  runNow(name: string): void {
    this.#sleepControllers.get(name)?.abort();
  }

  async stop(): Promise<void> {
    this.#stopController.abort();
    for (const sleepController of this.#sleepControllers.values()) sleepController.abort();
    await Promise.all(this.#loops);
  }

  async #runLoop(name: string, intervalMs: number, job: Job): Promise<void> {
    const { signal: stopSignal } = this.#stopController;
    while (!stopSignal.aborted) {
      const sleepController = new AbortController();
      this.#sleepControllers.set(name, sleepController);
      const hasMoreWork = await job(stopSignal).catch((err: unknown) => {
        this.#logger.warn({ err, job: name }, 'A background job failed and will be retried');
      });
      await sleep(hasMoreWork ? BATCH_DELAY_MS : intervalMs, null, { signal: sleepController.signal }).catch(
        () => {},
      );
    }
  }
}
