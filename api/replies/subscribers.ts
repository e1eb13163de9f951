import type { Database } from '../db/database.ts';
import { getRepliesTopic } from '../history/index.ts';
import { waitUntilEmpty } from '../lib/wait.ts';
import type { ReplyRun } from './run.ts';

/** How long shutdown waits for subscribers. One that misses the end event resumes from its cursor. */
const DELIVERY_TIMEOUT_MS = 3000;

function getTextTopic(swipeId: string): string {
  return `text:${swipeId}`;
}

/**
 * Notifies a reply's subscribers on all instances. Notifications have no payload; each subscriber reads from
 * its cursor.
 */
export class ReplySubscribers {
  readonly #db: Database;
  /** By swipe id. */
  readonly #listeners = new Map<string, Set<() => void>>();
  /** The ids of swipes whose local run has ended and that still have subscribers. */
  readonly #undelivered = new Set<string>();

  constructor(db: Database) {
    this.#db = db;
  }

  /** Calls `wake` when the swipe may have new content or have ended. Returns a function that unsubscribes. */
  subscribe(swipeId: string, conversationId: string, wake: () => void): () => void {
    const listeners = this.#listeners.getOrInsert(swipeId, new Set()).add(wake);
    const unsubscribers = [getTextTopic(swipeId), getRepliesTopic(conversationId)].map((topic) =>
      this.#db.signals.listen(topic, wake),
    );
    return () => {
      for (const unsubscribe of unsubscribers) unsubscribe();
      listeners.delete(wake);
      if (listeners.size > 0) return;
      this.#listeners.delete(swipeId);
      this.#undelivered.delete(swipeId);
    };
  }

  /** Call after the text of `runs` is committed. */
  notifyText(runs: ReplyRun[]): void {
    for (const { lease } of runs) this.#wakeListeners(lease.swipeId);
    if (!this.#db.embedded)
      this.#db.signals.notifyOtherInstances(runs.map(({ lease }) => getTextTopic(lease.swipeId)));
  }

  /** Notifies local subscribers only. The transaction in `endReply` signals the other instances. */
  notifyEnd(swipeId: string): void {
    if (this.#listeners.has(swipeId)) this.#undelivered.add(swipeId);
    this.#wakeListeners(swipeId);
  }

  /** Resolves once the subscribers of replies that ended on this instance have received their end events. */
  waitUntilDelivered(): Promise<void> {
    return waitUntilEmpty(this.#undelivered, DELIVERY_TIMEOUT_MS);
  }

  #wakeListeners(swipeId: string): void {
    for (const wake of this.#listeners.get(swipeId) ?? []) wake();
  }
}
