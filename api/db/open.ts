import pLimit from 'p-limit';
import type { Logger } from '../lib/log.ts';
import { runStatement, withConnection } from './connection.ts';
import type { Database, TransactionWork } from './database.ts';
import { openEmbedded } from './embedded/open.ts';
import type { Migration } from './migration-files.ts';
import { openPostgres } from './postgres/open.ts';
import { createTransactionGrouper } from './transaction-group.ts';
import { runTransaction } from './transaction.ts';

export { DataDirLockedError } from './embedded/lock.ts';

export interface DatabaseOptions {
  /** A PostgreSQL server. Without it, the embedded database in `dataDir` is used. */
  databaseUrl?: string;
  /** A direct URL of the same database, if `databaseUrl` is a transaction pooler. */
  listenUrl?: string;
  dataDir: string;
  logger: Logger;
  /** Defaults to all migrations. A restore passes only those that its backup had. */
  migrations?: Migration[];
}

/** Resolves once the database is migrated and ready. */
export async function openDatabase(options: DatabaseOptions): Promise<Database> {
  const { databaseUrl, listenUrl, dataDir, logger, migrations } = options;
  const [backend, { createPrismaClient, TransactionClientPool }] = await Promise.all([
    databaseUrl
      ? openPostgres(databaseUrl, listenUrl, logger, migrations)
      : openEmbedded(dataDir, logger, migrations),
    // Loads while the database starts.
    import('./prisma.ts'),
  ]);
  // Limits PGlite to one running and one queued operation, so that `urgentQuery` waits behind at most two.
  const limitConcurrency = pLimit(databaseUrl ? Infinity : 2);
  const prismaClients = new TransactionClientPool(backend.schema);
  const runAlone = <Result>(work: TransactionWork<Result>): Promise<Result> =>
    limitConcurrency(() => runTransaction(backend, prismaClients, work));
  const runInGroup = createTransactionGrouper(runAlone);
  let closePromise: Promise<void> | undefined;
  return {
    embedded: !databaseUrl,
    prisma: createPrismaClient(backend, (config) =>
      limitConcurrency(() =>
        withConnection(backend.pool, (connection) => connection.sendPrismaQuery(config)),
      ),
    ),
    signals: backend.signals,
    query: (statement) => limitConcurrency(() => runStatement(backend.pool, statement)),
    urgentQuery: (statement) => runStatement(backend.pool, statement),
    transaction: (work, { groupKey } = {}) =>
      groupKey === undefined ? runAlone(work) : runInGroup(work, groupKey),
    unlockDiskReserve: backend.unlockDiskReserve,
    close: () => (closePromise ??= backend.close()),
  };
}

export function openConfiguredDatabase(
  config: { databaseUrl?: string; databaseListenUrl?: string; dataDir: string },
  logger: Logger,
): Promise<Database> {
  const { databaseUrl, databaseListenUrl: listenUrl, dataDir } = config;
  return openDatabase({ databaseUrl, listenUrl, dataDir, logger });
}
