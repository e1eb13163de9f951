import { PrismaPg } from '@prisma/adapter-pg';
import pg from 'pg';
import { Prisma, PrismaClient } from '../generated/client.ts';
import { ApiError } from '../lib/errors.ts';
import type { Backend } from './backend.ts';
import { createUnavailableError, getSqlState, translateSqlState } from './errors.ts';

/** Executes one statement that Prisma has compiled. */
export type QueryExecutor = (config: pg.QueryConfig) => Promise<pg.QueryResult>;

export interface BorrowedPrismaClient {
  prisma: PrismaClient;
  release(): void;
}

interface DriverAdapterError {
  cause?: { detail?: string };
}

/** Maps a Prisma error to the same API error that the `pg` driver's error would give. */
function translatePrismaError(error: unknown): unknown {
  if (error instanceof ApiError) return error;
  const isKnown = error instanceof Prisma.PrismaClientKnownRequestError;
  if (isKnown && error.meta?.apiError instanceof ApiError) return error.meta.apiError;
  const sqlState = getSqlState(error);
  if (sqlState) {
    const { cause } = ((isKnown && error.meta?.driverAdapterError) || error) as DriverAdapterError;
    return translateSqlState(sqlState, cause?.detail ?? '', error) ?? error;
  }
  // Prisma's P1 codes are connection errors. It rethrows other driver errors as a plain `Error`.
  const isConnectionError = isKnown
    ? /^(P1|E)/.test(error.code)
    : error instanceof Error && error.name === 'Error';
  return isConnectionError ? createUnavailableError(error) : error;
}

function createClient(adapter: PrismaPg): PrismaClient {
  // The default `maxWait` of 2 s is too short when the embedded database's one connection is busy.
  const client = new PrismaClient({ adapter, transactionOptions: { maxWait: 30_000 } });
  return client.$extends({
    query: {
      $allOperations: ({ args, query }) =>
        query(args).catch((error: unknown) => Promise.reject(translatePrismaError(error))),
    },
  }) as unknown as PrismaClient;
}

/** `PrismaPg` accepts only a `pg.Pool`. This one opens no connections and calls `methods` instead. */
function createDelegatingPool(methods: {
  query: QueryExecutor;
  connect?(): Promise<pg.PoolClient>;
}): pg.Pool {
  return Object.assign(new pg.Pool(), methods);
}

/** Prisma replaces any error that has a `code` with one of its own, and keeps only its `meta`. */
function rethrowInMeta(error: unknown): never {
  if (!(error instanceof ApiError)) throw error;
  throw Object.assign(new Error(error.message), { code: error.code, meta: { apiError: error } });
}

/** Creates the client for calls outside a transaction. Multi-statement operations borrow from `pool`. */
export function createPrismaClient({ pool, schema }: Backend, execute: QueryExecutor): PrismaClient {
  const runQuery: QueryExecutor = (config) => execute(config).catch(rethrowInMeta);
  return createClient(
    new PrismaPg(createDelegatingPool({ query: runQuery, connect: () => pool.connect() }), { schema }),
  );
}

/** Prisma opens a transaction for a multi-statement operation. This adapter uses the enclosing one instead. */
class EnclosingTransactionAdapter extends PrismaPg {
  override async connect(): ReturnType<PrismaPg['connect']> {
    const adapter = await super.connect();
    adapter.startTransaction = async () => ({
      provider: adapter.provider,
      adapterName: adapter.adapterName,
      // Stops Prisma from sending COMMIT and ROLLBACK itself.
      options: { usePhantomQuery: true },
      queryRaw: (query) => adapter.queryRaw(query),
      executeRaw: (query) => adapter.executeRaw(query),
      commit: async () => {},
      rollback: async () => {},
    });
    return adapter;
  }
}

/** A reusable client whose statements go to the transaction that has borrowed it. */
class TransactionClient {
  execute: QueryExecutor | undefined;
  readonly prisma: PrismaClient;

  constructor(schema: string) {
    const query: QueryExecutor = (config) =>
      this.execute?.(config) ?? Promise.reject(new TypeError('The transaction has ended.'));
    this.prisma = createClient(new EnclosingTransactionAdapter(createDelegatingPool({ query }), { schema }));
  }
}

/**
 * Lends Prisma clients to open transactions. Prisma's own `$transaction` would add a round trip for BEGIN
 * and could not pipeline SQL. Clients are created on demand, at most one for each connection.
 */
export class TransactionClientPool {
  readonly #idleClients: TransactionClient[] = [];
  readonly #schema: string;

  constructor(schema: string) {
    this.#schema = schema;
  }

  borrow(execute: QueryExecutor): BorrowedPrismaClient {
    const client = this.#idleClients.pop() ?? new TransactionClient(this.#schema);
    client.execute = execute;
    return {
      prisma: client.prisma,
      release: () => {
        client.execute = undefined;
        this.#idleClients.push(client);
      },
    };
  }
}
