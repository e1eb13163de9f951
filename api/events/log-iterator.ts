import { createClosableIterator, DONE } from '../lib/async-iterator.ts';
import { isTransientError } from '../lib/errors.ts';

const OUTAGE_RETRY_MS = 500;

/** An append-only log that tracks its own read position. */
export interface LogSource<Item> {
  /** Calls `onChange` whenever there may be new items. Returns a function that unsubscribes. */
  listen(onChange: () => void): () => void;
  read(): LogBatch<Item> | Promise<LogBatch<Item>>;
}

export interface LogBatch<Item> {
  items: Item[];
  /** The step after `items`: wait for `onChange`, read again immediately, or end the iteration. */
  next: 'wait' | 'read' | 'end';
}

/**
 * Yields the stored items of `source`, then new ones. It reads only during `next()`, so a stalled
 * subscriber causes no reads.
 */
export function createLogIterator<Item>(source: LogSource<Item>): AsyncIterableIterator<Item> {
  let items: Item[] = [];
  let hasUnreadItems = true;
  let isExhausted = false;
  let isClosed = false;
  let resume: (() => void) | undefined;
  let stopListening: (() => void) | undefined;

  function handleChange(): void {
    hasUnreadItems = true;
    resume?.();
  }

  function closeIterator(): typeof DONE {
    if (!isClosed) stopListening?.();
    isClosed = true;
    resume?.();
    return DONE;
  }

  /** Schedules a retry for a transient `error`, such as a database outage. Rethrows any other. */
  function handleReadError(error: unknown): void {
    if (isTransientError(error)) return void setTimeout(handleChange, OUTAGE_RETRY_MS).unref();
    closeIterator();
    throw error;
  }

  return createClosableIterator<Item>({
    async next() {
      while (!isClosed) {
        stopListening ??= source.listen(handleChange);
        if (items.length > 0) return { done: false, value: items.shift()! };
        if (isExhausted) break;
        if (!hasUnreadItems) {
          await new Promise<void>((resolve) => (resume = resolve));
          continue;
        }
        hasUnreadItems = false;
        try {
          const batch = await source.read();
          items = batch.items;
          isExhausted = batch.next === 'end';
          hasUnreadItems ||= batch.next === 'read';
        } catch (error) {
          handleReadError(error);
        }
      }
      return closeIterator();
    },
    close: closeIterator,
  });
}
