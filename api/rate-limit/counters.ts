import { randomUUID } from 'node:crypto';
import { buildRowTable, type Columns } from '../db/columns.ts';
import type { Database } from '../db/database.ts';
import { sql } from '../db/sql.ts';

interface Counter {
  key: string;
  count: number;
  /** Epoch milliseconds. If undefined, the counter lasts as long as this instance. */
  endsAt?: number;
  isSynced: boolean;
}

/**
 * The lifetime of a stored counter without `endsAt`. Each sync renews it, so it expires if its instance
 * dies.
 */
const DEFAULT_TTL_MS = 10_000;

/** A count takes up to two intervals to reach another instance, which must total less than one second. */
export const COUNTER_SYNC_INTERVAL_MS = 400;

const COLUMNS: Columns<Counter> = {
  key: ['text', ({ key }) => key],
  count: ['int', ({ count }) => count],
  ttl_ms: ['int', ({ endsAt }) => (endsAt ? endsAt - Date.now() : DEFAULT_TTL_MS)],
};

/**
 * In-memory counters, so that no request waits for the database. `sync` exchanges them with other
 * instances.
 */
export class RateLimitCounters {
  readonly #db: Database;
  readonly #instanceId = randomUUID();
  readonly #localCounters = new Map<string, Counter>();
  readonly #unsharedCounts = new Map<string, number>();
  #remoteCounts = new Map<string, number>();

  constructor(db: Database) {
    this.#db = db;
  }

  getCount(key: string): number {
    const localCount = this.#localCounters.get(key)?.count ?? this.#unsharedCounts.get(key) ?? 0;
    return localCount + (this.#remoteCounts.get(key) ?? 0);
  }

  /** For a counter that other instances do not see, and that `sync` does not visit. */
  addUnsharedCount(key: string, amount: number): void {
    const count = (this.#unsharedCounts.get(key) ?? 0) + amount;
    if (count > 0) this.#unsharedCounts.set(key, count);
    else this.#unsharedCounts.delete(key);
  }

  addCount(key: string, amount: number, endsAt?: number): void {
    this.#localCounters.set(key, {
      key,
      count: (this.#localCounters.get(key)?.count ?? 0) + amount,
      endsAt,
      isSynced: false,
    });
  }

  /**
   * Stores local counts, loads remote counts and drops expired counters. Call it every
   * `COUNTER_SYNC_INTERVAL_MS`.
   */
  async sync(): Promise<void> {
    const now = Date.now();
    const unsyncedCounters = [...this.#localCounters.values()].filter(
      ({ isSynced, endsAt }) => !isSynced || !endsAt,
    );
    for (const { key, count, endsAt } of this.#localCounters.values())
      if (endsAt ? endsAt < now : count === 0) this.#localCounters.delete(key);
    if (this.#db.embedded) return;
    const rows = await this.#db.query<{ key: string; count: number }>(sql`
      WITH stored AS (
        INSERT INTO rate_limit_counters (instance_id, key, count, ends_at)
        SELECT ${this.#instanceId}, key, count, now() + ttl_ms * interval '1 ms' FROM ${buildRowTable('pending', COLUMNS, unsyncedCounters)}
        ON CONFLICT (instance_id, key) DO UPDATE SET count = excluded.count, ends_at = excluded.ends_at
      ), expired AS (
        DELETE FROM rate_limit_counters WHERE (instance_id, key) IN (
          SELECT instance_id, key FROM rate_limit_counters WHERE ends_at < now() - interval '1 minute'
            AND (instance_id <> ${this.#instanceId} OR key <> ALL (${unsyncedCounters.map(({ key }) => key)}::text[]))
          LIMIT 1000 FOR UPDATE SKIP LOCKED))
      SELECT key, sum(count) AS count FROM rate_limit_counters
      WHERE instance_id <> ${this.#instanceId} AND ends_at > now() GROUP BY key`);
    for (const counter of unsyncedCounters) counter.isSynced = true;
    this.#remoteCounts = new Map(rows.map(({ key, count }) => [key, count]));
  }
}
