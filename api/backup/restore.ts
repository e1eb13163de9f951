import type { Database } from '../db/database.ts';
import { readMigrations, type Migration } from '../db/migration-files.ts';
import { openDatabase, type DatabaseOptions } from '../db/open.ts';
import { OperatorError } from '../lib/errors.ts';
import { openEmbeddedTarget } from './embedded-target.ts';
import { finalizeRestore } from './finalize-restore.ts';
import { readFrames, verifyBackup, type Manifest } from './format.ts';
import { loadFrames } from './load.ts';
import { openPostgresTarget } from './postgres-target.ts';
import { listUndecryptableSecrets, reencryptSecrets } from './stored-secrets.ts';

export interface RestoreOptions extends DatabaseOptions {
  appSecret: string;
  /** Values of APP_SECRET under which the backup's secrets may be encrypted. */
  previousAppSecrets?: string[];
  /** If true, existing data is erased. */
  replace: boolean;
}

export interface RestoreResult extends Manifest {
  /** Describes each restored secret that no given APP_SECRET decrypts. */
  undecryptableSecrets: string[];
}

/** Returns the `knownMigrations` that the manifest lists. Throws if it lists an unknown one. */
function selectBackupMigrations(
  { migrations, program }: Manifest,
  knownMigrations: Migration[],
): Migration[] {
  return migrations.map(({ name, checksum }) => {
    const migration = knownMigrations.find(
      (candidate) => candidate.name === name && candidate.checksum === checksum,
    );
    if (migration) return migration;
    throw new OperatorError(
      `The backup is newer than this program: Threadkeep ${program} made it, with migration ${name}. Upgrade Threadkeep.`,
    );
  });
}

/** Loads the backup at its original schema version, then applies the remaining migrations. */
export async function restoreBackup(options: RestoreOptions, path: string): Promise<RestoreResult> {
  const {
    databaseUrl,
    replace,
    logger,
    appSecret,
    previousAppSecrets = [],
    migrations = readMigrations(),
  } = options;
  await verifyBackup(path);
  const frames = readFrames(path);
  try {
    const manifest = (await frames.next()).value as Manifest;
    const backupMigrations = selectBackupMigrations(manifest, migrations);
    const target = await (databaseUrl
      ? openPostgresTarget({ ...options, databaseUrl }, replace)
      : openEmbeddedTarget(options, replace));

    async function withStagingDatabase<Result>(
      schema: Migration[],
      work: (db: Database) => Promise<Result>,
    ): Promise<Result> {
      const db = await openDatabase({ ...target.stagingOptions, logger, migrations: schema });
      return work(db).finally(() => db.close());
    }

    try {
      await withStagingDatabase(backupMigrations, (db) =>
        loadFrames(db, frames, { ...options, ...target.stagingOptions }),
      );
      const undecryptableSecrets = await withStagingDatabase(migrations, async (db) => {
        await finalizeRestore(db);
        await reencryptSecrets(db, appSecret, previousAppSecrets);
        return listUndecryptableSecrets(db, appSecret);
      });
      await target.commit();
      return { ...manifest, undecryptableSecrets };
    } finally {
      await target.release();
    }
  } finally {
    await frames.return();
  }
}
