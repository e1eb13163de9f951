import { createHash } from 'node:crypto';
import type pg from 'pg';
import { isTransientError } from '../lib/errors.ts';
import { createUnavailableError, hasSqlState, translateDriverError } from './errors.ts';
import type { ConnectionPool } from './pool.ts';
import { RoundTrip, type StatementResult } from './round-trip.ts';
import type { Sql } from './sql.ts';

/**
 * Each prepared statement holds a plan on every connection. Statements above the limit are planned on each
 * run.
 */
const MAX_PREPARED_STATEMENTS = 1000;
const preparedNames = new Map<string, string>();
/** A newer instance's migration changed the columns of a statement that this connection has prepared. */
const STALE_PLAN_SQLSTATE = '0A000';

function getPreparedName(text: string): string | undefined {
  let name = preparedNames.get(text);
  if (name === undefined && preparedNames.size < MAX_PREPARED_STATEMENTS) {
    name = createHash('sha256').update(text).digest('base64url').slice(0, 22);
    preparedNames.set(text, name);
  }
  return name;
}

/**
 * Serialises JSON before anything is sent. An error thrown inside the driver would desynchronise the
 * pipeline.
 */
function toParameter(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (value instanceof Date || value instanceof Uint8Array) return value;
  return Array.isArray(value) ? value.map(toParameter) : JSON.stringify(value);
}

interface PendingBatch {
  roundTrip: RoundTrip;
  completion: Promise<void>;
}

/** A connection borrowed from the pool. Statements sent in one tick share a round trip. */
export class Connection {
  readonly #client: pg.PoolClient;
  readonly #usePreparedStatements: boolean;
  #pendingBatch: PendingBatch | undefined;
  #isBroken = false;

  private constructor(client: pg.PoolClient, usePreparedStatements: boolean) {
    this.#usePreparedStatements = usePreparedStatements;
    this.#client = client;
  }

  static async borrow(pool: ConnectionPool): Promise<Connection> {
    try {
      return new Connection(await pool.connect(), pool.usePreparedStatements);
    } catch (error) {
      throw createUnavailableError(error);
    }
  }

  /**
   * Resolves when the round trip completes, and rejects if any statement in it fails. Throws synchronously,
   * and sends nothing, if a parameter cannot be serialised.
   */
  write(statement: Sql): Promise<void> {
    const { text } = statement;
    const values = statement.values.map(toParameter);
    const { roundTrip, completion } = (this.#pendingBatch ??= this.#startBatch());
    roundTrip.statements.push({
      name: this.#usePreparedStatements ? getPreparedName(text) : undefined,
      text,
      values,
    });
    return completion;
  }

  /** Like `write`, with the result. */
  send(statement: Sql): Promise<StatementResult> {
    const completion = this.write(statement);
    const { statements, results } = this.#pendingBatch!.roundTrip;
    const index = statements.length - 1;
    return completion.then(() => results[index]!);
  }

  /** Runs a statement that Prisma compiled, after the pending batch. Prisma translates the driver's error. */
  async sendPrismaQuery(config: pg.QueryConfig): Promise<pg.QueryResult> {
    this.flush();
    try {
      return await this.#client.query(config);
    } catch (error) {
      this.#translateError(error as Error);
      throw error;
    }
  }

  /** Starts the round trip now. Later statements run whether or not it fails. */
  flush(): void {
    if (this.#pendingBatch) this.#client.query(this.#pendingBatch.roundTrip);
    this.#pendingBatch = undefined;
  }

  #startBatch(): PendingBatch {
    const { promise: completion, resolve, reject } = Promise.withResolvers<void>();
    const roundTrip = new RoundTrip(this.#client, (error) =>
      error ? reject(this.#translateError(error)) : resolve(),
    );
    process.nextTick(() => this.flush());
    return { roundTrip, completion };
  }

  #translateError(error: Error): Error {
    const failure = translateDriverError(error);
    this.#isBroken ||= isTransientError(failure) || hasSqlState(error, STALE_PLAN_SQLSTATE);
    return failure;
  }

  release(): void {
    this.#client.release(this.#isBroken);
  }
}

export async function withConnection<Result>(
  pool: ConnectionPool,
  work: (connection: Connection) => Promise<Result>,
): Promise<Result> {
  const connection = await Connection.borrow(pool);
  try {
    return await work(connection);
  } finally {
    connection.release();
  }
}

export async function runStatement<Row>(pool: ConnectionPool, statement: Sql): Promise<Row[]> {
  const { rows } = await withConnection(pool, (connection) => connection.send(statement));
  return rows as Row[];
}
