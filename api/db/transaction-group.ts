// Group commit: concurrent transactions with different keys run as one, and share its round trips, its sync to
// disk and, where they use `writeRows`, its statements.
import { isTransientError } from '../lib/errors.ts';
import { createBatchQueue } from './batch-queue.ts';
import type { RowWriter, Transaction, TransactionWork } from './database.ts';
import { sql, type Sql } from './sql.ts';

/** Streamed text waits while a group holds the embedded database's connection. */
const MAX_GROUP_SIZE = 32;
/** Below PostgreSQL's `deadlock_timeout`, so that a group is the one to yield in a lock cycle. */
const SET_LOCK_TIMEOUT = sql`SET LOCAL lock_timeout = '500ms'`;

type RunTransaction = <Result>(work: TransactionWork<Result>) => Promise<Result>;
type PendingRows = { writer: RowWriter<never>; rows: never[]; locksLast?: boolean };
/** A function sends a statement that cannot be merged. */
type PendingStatement = PendingRows | (() => void);

/** Gives each member of a group its own view of one transaction. */
class SharedTransaction {
  readonly #tx: Transaction;
  /** The queues that have a statement. */
  readonly #queues = new Set<PendingStatement[]>();
  /** The queues of the members that have not finished. */
  readonly #runningQueues = new Set<PendingStatement[]>();
  /** The errors of statements that could not be built or serialised. */
  readonly #sendErrors: unknown[] = [];
  #isFlushScheduled = false;
  #hasEnded = false;

  constructor(tx: Transaction) {
    this.#tx = tx;
  }

  /** Rejects with the first error, once no member uses the transaction any more. */
  async runMembers(works: TransactionWork<unknown>[]): Promise<unknown[]> {
    const results = works.map((work) => this.#runMember(work));
    this.#flush();
    await Promise.allSettled(results);
    this.#flush();
    this.#hasEnded = true;
    if (this.#sendErrors.length > 0) throw this.#sendErrors[0];
    return Promise.all(results);
  }

  async #runMember(work: TransactionWork<unknown>): Promise<unknown> {
    const queue: PendingStatement[] = [];
    this.#runningQueues.add(queue);
    try {
      return await work(this.#createMemberView(queue));
    } finally {
      this.#runningQueues.delete(queue);
      this.#scheduleFlush();
    }
  }

  #createMemberView(queue: PendingStatement[]): Transaction {
    const tx = this.#tx;
    const enqueue = (statement: PendingStatement): void => {
      if (this.#hasEnded) throw new Error('The transaction has already ended.');
      this.#scheduleFlush();
      this.#queues.add(queue);
      queue.push(statement);
    };
    const getPrisma = (): Transaction['prisma'] => {
      this.#flush(queue);
      return tx.prisma;
    };
    return {
      get prisma() {
        return getPrisma();
      },
      query<Row>(statement: Sql) {
        const { promise, resolve } = Promise.withResolvers<Row[]>();
        enqueue(() => resolve(Promise.try(() => tx.query<never>(statement))));
        // As in any transaction, the caller may throw before it awaits the rows.
        promise.catch(() => {});
        return promise;
      },
      write: (statement) => enqueue(() => tx.write(statement)),
      writeRows: (writer, rows, options) => enqueue({ writer, rows: rows as never[], ...options }),
      signal: (topic) => tx.signal(topic),
      onCommit: (callback) => tx.onCommit(callback),
    };
  }

  #scheduleFlush(): void {
    if (this.#isFlushScheduled) return;
    this.#isFlushScheduled = true;
    process.nextTick(() => {
      this.#isFlushScheduled = false;
      this.#flush();
    });
  }

  /**
   * Sends each member's statements in its own order, and merges the rows of members that reach the same writer.
   * `requiredQueue` is emptied even if that sends a `locksLast` write early.
   */
  #flush(requiredQueue: PendingStatement[] = []): void {
    for (;;) {
      for (const queue of this.#queues) {
        while (typeof queue[0] === 'function') this.#send(queue.shift() as () => void);
        if (queue.length === 0) this.#queues.delete(queue);
      }
      let queues = [...this.#queues] as PendingRows[][];
      if (queues.some(([next]) => !next!.locksLast)) queues = queues.filter(([next]) => !next!.locksLast);
      else if (requiredQueue.length === 0 && !this.#runningQueues.isSubsetOf(this.#queues)) return;
      if (queues.length === 0) return;
      // The longest queue goes first, so that the others wait for it at the writers that they have in common.
      const { writer } = queues.reduce((longest, queue) =>
        queue.length > longest.length ? queue : longest,
      )[0]!;
      const rows = queues.flatMap((queue) => (queue[0]!.writer === writer ? queue.shift()!.rows : []));
      this.#send(() => this.#tx.writeRows(writer, rows));
    }
  }

  #send(sendStatement: () => void): void {
    try {
      sendStatement();
    } catch (error) {
      this.#sendErrors.push(error);
    }
  }
}

interface Member {
  key: string;
  work: TransactionWork<unknown>;
}

async function runGroup(runAlone: RunTransaction, members: readonly Member[]): Promise<unknown[]> {
  // Sorted, so that groups on different instances lock their keys' rows in the same order.
  const sortedMembers = members.toSorted((a, b) => (a.key < b.key ? -1 : a.key > b.key ? 1 : 0));
  // A row lock does not exclude the members of one transaction, so a repeated key runs afterwards.
  const groupedMembers = sortedMembers.filter(({ key }, index) => key !== sortedMembers[index - 1]?.key);
  const results = new Map<Member, unknown>();
  try {
    const values = await runAlone((tx) => {
      tx.write(SET_LOCK_TIMEOUT);
      return new SharedTransaction(tx).runMembers(groupedMembers.map(({ work }) => work));
    });
    for (const [index, member] of groupedMembers.entries()) results.set(member, values[index]);
  } catch (error) {
    // After a lost connection, the group may have committed. After any other error it has not, and each member
    // gets its own outcome by running alone.
    if (isTransientError(error)) throw error;
  }
  return members.map((member) => (results.has(member) ? results.get(member) : runAlone(member.work)));
}

export function createTransactionGrouper(
  runAlone: RunTransaction,
): <Result>(work: TransactionWork<Result>, key: string) => Promise<Result> {
  const enqueue = createBatchQueue<Member, unknown>(
    async (members) =>
      members.length === 1 ? [await runAlone(members[0]!.work)] : runGroup(runAlone, members),
    MAX_GROUP_SIZE,
  );
  return <Result>(work: TransactionWork<Result>, key: string) => enqueue({ key, work }) as Promise<Result>;
}
