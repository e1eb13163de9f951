import { mkdir, readdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { syncPath } from '../db/embedded/fsync.ts';
import { lockDataDir } from '../db/embedded/lock.ts';
import { hasDatabase, replaceDatabase } from '../db/embedded/replace-database.ts';
import { DataDirLockedError, openDatabase, type DatabaseOptions } from '../db/open.ts';
import { createInUseError, assertNoData, type RestoreTarget } from './target.ts';

/** Moves the files before the database, so that the active database has all of its files at every step. */
async function promoteStagingDirectory(stagingDirectory: string, dataDir: string): Promise<void> {
  const [filesDirectory, stagedFilesDirectory] = [join(dataDir, 'files'), join(stagingDirectory, 'files')];
  for (const directory of [filesDirectory, stagedFilesDirectory])
    await mkdir(directory, { recursive: true, mode: 0o700 });
  const restoredIds = new Set(await readdir(stagedFilesDirectory));
  for (const id of restoredIds) await rename(join(stagedFilesDirectory, id), join(filesDirectory, id));
  syncPath(filesDirectory);

  await replaceDatabase(dataDir, join(stagingDirectory, 'database'));

  for (const id of await readdir(filesDirectory))
    if (!restoredIds.has(id)) await rm(join(filesDirectory, id), { recursive: true });
}

/** With `replace`, the existing database is never opened, so it may be corrupt. */
export async function openEmbeddedTarget(options: DatabaseOptions, replace: boolean): Promise<RestoreTarget> {
  const { dataDir } = options;
  const stagingDirectory = join(dataDir, 'restore.draft');
  const removeStagingDirectory = (): Promise<void> => rm(stagingDirectory, { recursive: true, force: true });

  function translateLockError(error: unknown): never {
    throw error instanceof DataDirLockedError ? createInUseError(dataDir) : error;
  }

  if (!replace && hasDatabase(dataDir)) {
    const db = await openDatabase(options).catch(translateLockError);
    await assertNoData(db, dataDir).finally(() => db.close());
  }
  const unlock = await lockDataDir(dataDir).catch(translateLockError);
  await removeStagingDirectory();
  return {
    stagingOptions: { dataDir: stagingDirectory },
    commit: () => promoteStagingDirectory(stagingDirectory, dataDir),
    release: () => removeStagingDirectory().finally(unlock),
  };
}
