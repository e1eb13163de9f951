import type { Logger } from '../lib/log.ts';
import type { Signals } from './database.ts';
import type { Sql } from './sql.ts';

/** Signals within one process, which is all that the embedded database needs. */
export class SignalHub implements Signals {
  protected readonly logger: Logger;
  readonly #listeners = new Map<string, Set<{ wake: () => void }>>();

  constructor(logger: Logger) {
    this.logger = logger;
  }

  listen(topic: string, wake: () => void): () => void {
    const listener = { wake };
    const listeners = this.#listeners.get(topic) ?? new Set();
    this.#listeners.set(topic, listeners.add(listener));
    return () => {
      if (listeners.delete(listener) && listeners.size === 0) this.#listeners.delete(topic);
    };
  }

  notifyOtherInstances(_topics: string[]): void {}

  /** Returns the statement that notifies other instances, or undefined if there can be none. */
  buildNotifyStatement(_topics: Iterable<string>): Sql | undefined {
    return undefined;
  }

  wake(topics: Iterable<string>): void {
    for (const listener of [...topics].flatMap((topic) => [...(this.#listeners.get(topic) ?? [])])) {
      try {
        listener.wake();
      } catch (error) {
        // The change is committed, so its writer must not see a failure.
        this.logger.error({ err: error }, 'A signal listener failed.');
      }
    }
  }

  protected wakeAll(): void {
    this.wake(this.#listeners.keys());
  }
}
