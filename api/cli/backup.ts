import { rmSync } from 'node:fs';
import { rm, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { assertPathIsUnused, getTemporaryPath, writeBackup } from '../backup/backup.ts';
import { loadConfig, type Config } from '../config.ts';
import { lockDataDir } from '../db/embedded/lock.ts';
import { DataDirLockedError, openDatabase } from '../db/open.ts';
import { getAppSecretPath } from '../lib/app-secret.ts';
import { readEnvironment } from '../lib/environment.ts';
import { OperatorError } from '../lib/errors.ts';
import { createLogger } from '../lib/log.ts';
import { sendTask } from './control.ts';
import { requireDatabase } from './require-database.ts';

function removeAtExit(path: string): void {
  process.once('exit', () => rmSync(path, { recursive: true, force: true, maxRetries: 3 }));
}

async function backUpDatabase(
  { databaseUrl, databaseListenUrl, dataDir, appSecret }: Config,
  path: string,
): Promise<void> {
  // Connects directly: one long transaction gains nothing from a connection pooler.
  const db = await openDatabase({
    databaseUrl: databaseUrl && (databaseListenUrl ?? databaseUrl),
    dataDir,
    logger: createLogger('error'),
  });
  await writeBackup({ db, dataDir, appSecret, warn: console.error }, path).finally(() => db.close());
}

/** Asks the running server for a snapshot and reads it in this process, so that requests are not delayed. */
async function backUpSnapshot(config: Config, path: string): Promise<void> {
  const draftDirectory = join(config.dataDir, 'backup.draft');
  const unlock = await lockDataDir(draftDirectory).catch((error: unknown) => {
    throw error instanceof DataDirLockedError
      ? new OperatorError('Another backup is in progress. Wait for it to finish.')
      : error;
  });
  const directory = join(draftDirectory, 'copy');
  removeAtExit(directory);
  try {
    await rm(directory, { recursive: true, force: true });
    await sendTask(config.dataDir, { name: 'snapshot', input: { directory } }, console.log);
    await backUpDatabase({ ...config, dataDir: directory }, path);
  } finally {
    await unlock();
  }
}

export async function runBackup(file: string): Promise<void> {
  const environment = readEnvironment();
  const config = loadConfig(environment);
  const path = resolve(file);
  assertPathIsUnused(path);
  requireDatabase(config);
  removeAtExit(getTemporaryPath(path));
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));

  await backUpDatabase(config, path)
    .catch((error: unknown) =>
      error instanceof DataDirLockedError ? backUpSnapshot(config, path) : Promise.reject(error),
    )
    .catch((error: NodeJS.ErrnoException) => {
      throw error.syscall ? new OperatorError(`No backup was made: ${error.message}`) : error;
    });
  const megabytes = ((await stat(path)).size / 1e6).toFixed(1);
  const secretSource = environment.APP_SECRET ? 'APP_SECRET' : getAppSecretPath(config.dataDir);
  console.log(`Saved ${path} (${megabytes} MB). Its conversations are not encrypted, so keep it private.`);
  console.log(
    `Restoring its provider keys and signing secrets requires ${secretSource}. Keep a separate copy of that.`,
  );
}
