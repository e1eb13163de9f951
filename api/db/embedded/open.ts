import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { OperatorError } from '../../lib/errors.ts';
import type { Logger } from '../../lib/log.ts';
import type { Backend } from '../backend.ts';
import { applyMigrations } from '../migrate.ts';
import type { Migration } from '../migration-files.ts';
import { createPool } from '../pool.ts';
import { SignalHub } from '../signals.ts';
import { listContentFileNodes } from './content-tables.ts';
import { createMissingDirectories } from './directories.ts';
import { Engine } from './engine.ts';
import { lockDataDir } from './lock.ts';
import { scheduleMaintenance } from './maintenance.ts';
import { finishDatabaseReplacement } from './replace-database.ts';
import { EngineSocket } from './socket.ts';
import { startThread } from './thread.ts';

// All connections share one session, so each new one resets the state that the previous one left.
const RESET_SESSION_SQL = 'ROLLBACK; DEALLOCATE ALL;';

const POOL_CONFIG = {
  max: 1,
  usePreparedStatements: true,
  // Fails a query that waits for the connection that its own transaction holds.
  connectionTimeoutMillis: 60_000,
  // Set explicitly, so that PG* environment variables have no effect.
  user: 'postgres',
  database: 'postgres',
  options: ' ',
  ssl: false,
};

export async function openEmbedded(
  dataDir: string,
  logger: Logger,
  migrations?: Migration[],
): Promise<Backend> {
  const unlock = await lockDataDir(dataDir);
  const directory = join(dataDir, 'database');
  let engine: Engine | undefined;
  let contentFileNodes: string[] = [];
  let unlockCount = 0;

  function updateReserveAccess(): void {
    engine?.restrictDiskReserve(unlockCount > 0 ? [] : contentFileNodes);
  }

  function unlockDiskReserve(): () => void {
    unlockCount++;
    updateReserveAccess();
    return () => {
      unlockCount--;
      updateReserveAccess();
    };
  }

  function createSocket(): EngineSocket {
    if (!engine?.isRunning) engine = new Engine(directory, logger);
    updateReserveAccess();
    return new EngineSocket(engine);
  }

  const pool = createPool({ ...POOL_CONFIG, stream: createSocket }, RESET_SESSION_SQL, logger);

  async function closeDatabase(): Promise<void> {
    await pool.end();
    await engine?.close();
    await unlock();
  }

  try {
    await finishDatabaseReplacement(dataDir);
    if (!existsSync(directory)) {
      logger.info('Creating the embedded database. This takes a few seconds, once.');
      await once(startThread('initdb', directory), 'exit');
    }
    // Without this file, PGlite would initialise an empty database over the remaining files.
    if (!existsSync(join(directory, 'PG_VERSION')))
      throw new Error('It is damaged: restore it from a backup.');
    await createMissingDirectories(directory);
    const client = await pool.connect();
    await applyMigrations(client, logger, migrations).finally(() => client.release());
    contentFileNodes = await listContentFileNodes(pool);
    updateReserveAccess();
  } catch (error) {
    await closeDatabase();
    if (error instanceof OperatorError || !(error instanceof Error)) throw error;
    throw new OperatorError(`Cannot open the database in ${directory}. ${error.message}`, { cause: error });
  }

  const stopMaintenance = scheduleMaintenance(pool, directory, logger);
  return {
    pool,
    schema: 'public',
    signals: new SignalHub(logger),
    unlockDiskReserve,
    close: () => {
      stopMaintenance();
      return closeDatabase();
    },
  };
}
