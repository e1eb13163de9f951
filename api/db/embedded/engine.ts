import type { Worker } from 'node:worker_threads';
import type { Logger } from '../../lib/log.ts';
import { startThread } from './thread.ts';
import type { FromWorker, ToWorker } from './worker.ts';

interface Request {
  resolve(response: Uint8Array): void;
  reject(error: Error): void;
}

/** Wraps one worker thread that runs PGlite, until it exits. Responses arrive in the order of the requests. */
export class Engine {
  /** Resolves with the reason once the thread has exited and no longer accesses the directory. */
  readonly stopped: Promise<Error>;
  readonly #worker: Worker;
  readonly #requests: Request[] = [];
  #failure: Error | undefined;

  constructor(directory: string, logger: Logger) {
    let reason = 'it was closed';
    this.#worker = startThread('worker', directory)
      .on('message', (message: FromWorker) => {
        if (message instanceof Uint8Array) this.#requests.shift()?.resolve(message);
        else reason = message.crash;
      })
      .on('error', (error: Error) => (reason = error.message));
    this.stopped = new Promise((resolve) => {
      this.#worker.once('exit', (code) => {
        if (code !== 0)
          logger.error({ reason }, 'The embedded database crashed. It restarts on its next use.');
        this.#failure = new Error(`The embedded database stopped: ${reason}`);
        for (const request of this.#requests.splice(0)) request.reject(this.#failure);
        resolve(this.#failure);
      });
    });
  }

  get isRunning(): boolean {
    return !this.#failure;
  }

  /** `bytes` must hold complete wire-protocol messages. Its buffer is transferred to the worker. */
  sendRequest(bytes: Uint8Array<ArrayBuffer>): Promise<Uint8Array> {
    if (this.#failure) return Promise.reject(this.#failure);
    return new Promise((resolve, reject) => {
      this.#requests.push({ resolve, reject });
      this.#worker.postMessage(bytes, [bytes.buffer]);
    });
  }

  /** Keeps the tables in `excludedFileNodes` out of the disk reserve, from the next `exchange` on. */
  restrictDiskReserve(excludedFileNodes: string[]): void {
    this.#worker.postMessage({ excludedFileNodes } satisfies ToWorker);
  }

  async close(): Promise<void> {
    this.#worker.postMessage('close' satisfies ToWorker);
    await this.stopped;
  }
}
