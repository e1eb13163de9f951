import { setTimeout as sleep } from 'node:timers/promises';
import type { Backend } from './backend.ts';
import { Connection } from './connection.ts';
import type { RowWriter, Transaction, TransactionWork } from './database.ts';
import { hasSqlState } from './errors.ts';
import type { BorrowedPrismaClient, TransactionClientPool } from './prisma.ts';
import { sql, type Sql } from './sql.ts';

const DEADLOCK_SQLSTATE = '40P01';
const FAILED_TRANSACTION_SQLSTATE = '25P02';
const MAX_ATTEMPTS = 4;

const [BEGIN, COMMIT, ROLLBACK] = [sql`BEGIN`, sql`COMMIT`, sql`ROLLBACK`];

class PipelinedTransaction implements Transaction {
  readonly topics = new Set<string>();
  readonly commitCallbacks: (() => void)[] = [];
  /** The first error. Every later one only says that the transaction has failed. */
  failure: unknown;
  readonly #connection: Connection;
  readonly #prismaClients: TransactionClientPool;
  #borrowedClient: BorrowedPrismaClient | undefined;
  #hasEnded = false;

  constructor(connection: Connection, prismaClients: TransactionClientPool) {
    this.#connection = connection;
    this.#prismaClients = prismaClients;
    this.write(BEGIN);
  }

  get prisma(): Transaction['prisma'] {
    this.#assertOpen();
    this.#borrowedClient ??= this.#prismaClients.borrow((config) => {
      const result = this.#connection.sendPrismaQuery(config);
      result.catch(this.#recordFailure);
      return result;
    });
    return this.#borrowedClient.prisma;
  }

  query<Row>(statement: Sql): Promise<Row[]> {
    this.#assertOpen();
    const rows = this.#connection.send(statement).then((result) => result.rows as Row[]);
    // An earlier statement's failure may throw in the caller before it awaits this promise.
    rows.catch(this.#recordFailure);
    return rows;
  }

  write(statement: Sql): void {
    this.#assertOpen();
    this.#connection.write(statement).catch(this.#recordFailure);
  }

  writeRows<Row>(writer: RowWriter<Row>, rows: Row[]): void {
    writer(this, rows);
  }

  signal(topic: string): void {
    this.topics.add(topic);
  }

  onCommit(callback: () => void): void {
    this.commitCallbacks.push(callback);
  }

  readonly #recordFailure = (error: unknown): void => void (this.failure ??= error);

  #assertOpen(): void {
    // The connection may already belong to another transaction.
    if (this.#hasEnded) throw new Error('The transaction has already ended.');
  }

  #end(): void {
    if (!this.#hasEnded) this.#borrowedClient?.release();
    this.#hasEnded = true;
  }

  async commit(): Promise<void> {
    this.#end();
    // After a failed round trip, PostgreSQL responds to COMMIT with ROLLBACK and no error.
    const { command } = await this.#connection.send(COMMIT);
    if (command !== 'COMMIT') throw this.failure;
  }

  async rollBack(): Promise<void> {
    this.#end();
    this.#connection.flush();
    // In a round trip of its own, ROLLBACK fails only if the connection is lost, which also rolls back.
    await this.#connection.write(ROLLBACK).catch(() => {});
  }
}

async function attemptTransaction<Result>(
  { pool, signals }: Backend,
  prismaClients: TransactionClientPool,
  work: TransactionWork<Result>,
): Promise<Result> {
  const connection = await Connection.borrow(pool);
  const tx = new PipelinedTransaction(connection, prismaClients);
  let result: Result;
  try {
    result = await work(tx);
    const notifyStatement = tx.topics.size > 0 && signals.buildNotifyStatement(tx.topics);
    if (notifyStatement) tx.write(notifyStatement);
    await tx.commit();
  } catch (error) {
    await tx.rollBack();
    throw hasSqlState(error, FAILED_TRANSACTION_SQLSTATE) ? tx.failure : error;
  } finally {
    connection.release();
  }
  signals.wake(tx.topics);
  for (const callback of tx.commitCallbacks) callback();
  return result;
}

export async function runTransaction<Result>(
  backend: Backend,
  prismaClients: TransactionClientPool,
  work: TransactionWork<Result>,
): Promise<Result> {
  for (let attemptCount = 1; ; attemptCount++) {
    try {
      return await attemptTransaction(backend, prismaClients, work);
    } catch (error) {
      if (!hasSqlState(error, DEADLOCK_SQLSTATE) || attemptCount === MAX_ATTEMPTS) throw error;
      await sleep(Math.random() * 20 * attemptCount);
    }
  }
}
