// One rename commits a restore. The next process to hold the data directory's lock completes the
// replacement, so a crash leaves either the old database or the new one.
import { existsSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { syncPath } from './fsync.ts';

const RESTORED_DIRECTORY = 'database.restored';

export function hasDatabase(dataDir: string): boolean {
  return ['database', RESTORED_DIRECTORY].some((name) => existsSync(join(dataDir, name)));
}

export async function finishDatabaseReplacement(dataDir: string): Promise<void> {
  const [database, restored] = [join(dataDir, 'database'), join(dataDir, RESTORED_DIRECTORY)];
  if (!existsSync(restored)) return;
  await rm(database, { recursive: true, force: true });
  await rename(restored, database);
  syncPath(dataDir);
}

/** `directory` must hold a complete, closed database. */
export async function replaceDatabase(dataDir: string, directory: string): Promise<void> {
  await finishDatabaseReplacement(dataDir);
  await rename(directory, join(dataDir, RESTORED_DIRECTORY));
  syncPath(dataDir);
  await finishDatabaseReplacement(dataDir);
}
