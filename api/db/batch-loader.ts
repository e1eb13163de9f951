import { createBatchQueue } from './batch-queue.ts';
import type { Database } from './database.ts';

const MAX_BATCH_SIZE = 1000;

/** Returns the value of each of `keys` that has one. `keys` has no duplicates. */
type LoadBatch<Key, Value> = (db: Database, keys: Key[]) => Promise<Iterable<readonly [Key, Value]>>;
type BatchLoader<Key, Value> = (db: Database, key: Key) => Promise<Value | undefined>;

/** Batches concurrent calls for one database. `loadValues` returns a value for each of `keys`, in their order. */
export function createBatchRunner<Key, Value>(
  loadValues: (db: Database, keys: readonly Key[]) => Promise<(Value | undefined)[]>,
): BatchLoader<Key, Value> {
  const queues = new WeakMap<Database, (key: Key) => Promise<Value | undefined>>();
  const createQueue = (db: Database): ((key: Key) => Promise<Value | undefined>) =>
    createBatchQueue((keys) => loadValues(db, keys), MAX_BATCH_SIZE);
  return (db, key) => queues.getOrInsertComputed(db, createQueue)(key);
}

async function loadDistinctKeys<Key, Value>(
  db: Database,
  keys: readonly Key[],
  load: LoadBatch<Key, Value>,
): Promise<(Value | undefined)[]> {
  const valuesByKey = new Map(await load(db, [...new Set(keys)]));
  return keys.map((key) => valuesByKey.get(key));
}

/**
 * Batches concurrent lookups, from all requests, into one query. Nothing is cached, and a query starts after
 * the lookups that it serves, so no result is stale. Callers share the returned values and must not mutate them.
 */
export function createBatchLoader<Value>(load: LoadBatch<string, Value>): BatchLoader<string, Value> {
  return createBatchRunner((db, keys) => loadDistinctKeys(db, keys, load));
}

/**
 * Like `createBatchLoader`, for keys with several fields. Keys with the same JSON are loaded once. `load` must
 * pair each value with the key object that it received, not with a copy.
 */
export function createCompositeKeyLoader<Key extends object, Value>(
  load: LoadBatch<Key, Value>,
): BatchLoader<Key, Value> {
  return createBatchRunner((db, keys) => {
    const keysByJson = new Map<string, Key>();
    const canonicalKeys = keys.map((key) => keysByJson.getOrInsert(JSON.stringify(key), key));
    return loadDistinctKeys(db, canonicalKeys, load);
  });
}
