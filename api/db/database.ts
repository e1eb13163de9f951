import type { PrismaClient } from '../generated/client.ts';
import type { Sql } from './sql.ts';

export interface Queryable {
  /** Runs a prepared statement. Column names come back in camelCase, and bigint as number. */
  query<Row = never>(statement: Sql): Promise<Row[]>;
}

/** A database or one of its transactions. `docs/database.md` says when to use `prisma` and when `query`. */
export interface DatabaseClient extends Queryable {
  readonly prisma: Omit<PrismaClient, `$${string}`>;
}

/**
 * Statements are pipelined: they run in the order in which they are given, and those given
 * without an `await` between them share one round trip. A `prisma` call runs when it is awaited.
 */
export interface Transaction extends DatabaseClient {
  /** Sends a statement whose result is not needed. If it fails, so does the transaction. */
  write(statement: Sql): void;
  /**
   * Calls `writer`. In a group, one call gets the `rows` of every member that uses it, so they must not be mutated.
   * With `locksLast`, it waits until every other member has finished or has reached such a write.
   */
  writeRows<Row>(writer: RowWriter<Row>, rows: Row[], options?: { locksLast: boolean }): void;
  /** Wakes the topic's listeners on every instance, if and when the transaction commits. */
  signal(topic: string): void;
  /** Calls `callback`, which must not throw, if and when the transaction commits. */
  onCommit(callback: () => void): void;
}

/** Writes `rows`, which can come from several members of a group, with as few statements as possible. */
export type RowWriter<Row> = (tx: Pick<Transaction, 'write'>, rows: Row[]) => void;

export type TransactionWork<Result> = (tx: Transaction) => Promise<Result>;

export interface TransactionOptions {
  /**
   * Lets the transaction commit in a group with concurrent ones that have other keys. Locks do not separate the
   * members of a group, so `work` must not read and then write a row that a member with another key can change.
   */
  groupKey?: string;
}

/** Notifications without a payload. A listener reads what changed from the database. */
export interface Signals {
  /** Returns a function that stops listening. Every listener is also woken after a lost connection. */
  listen(topic: string, wake: () => void): () => void;
  /** Wakes listeners on the other instances. Unlike `Transaction.signal`, it is lost if this instance crashes. */
  notifyOtherInstances(topics: string[]): void;
}

export interface Database extends DatabaseClient {
  /** True for PGlite: one connection, and no other instance. */
  readonly embedded: boolean;
  readonly prisma: PrismaClient;
  readonly signals: Signals;
  /** Like `query`, but skips the queue for the embedded database's connection. Used to store streamed text. */
  urgentQuery<Row = never>(statement: Sql): Promise<Row[]>;
  /**
   * Inside `work`, use only `tx`: the embedded database has no second connection. After a deadlock,
   * or the failure of its group, `work` runs again, so it should change nothing outside the database.
   */
  transaction<Result>(work: TransactionWork<Result>, options?: TransactionOptions): Promise<Result>;
  /** Embedded only: lets every table use the disk reserve, until the returned function is called. */
  readonly unlockDiskReserve?: () => () => void;
  close(): Promise<void>;
}
