import { join } from 'node:path';
import type { Database, Queryable } from '../db/database.ts';
import { sql } from '../db/sql.ts';
import { cloneFile, linkOrCloneFile, mirrorDirectory } from './mirror.ts';

const MAX_ATTEMPTS = 3;

async function getCheckpointLsn(db: Queryable): Promise<string> {
  const [row] = await db.query<{ lsn: string }>(
    sql`SELECT checkpoint_lsn::text AS lsn FROM pg_control_checkpoint()`,
  );
  return row!.lsn;
}

/**
 * Makes a crash-consistent copy of a running embedded database and its files. Tables are copied while writes
 * continue. The only connection is held just to copy the write-ahead log, whose replay repairs them. A
 * concurrent checkpoint discards log records that the copy needs, which requires another attempt.
 */
export async function takeSnapshot(db: Database, dataDir: string, outputDirectory: string): Promise<void> {
  async function copyChanges(subdirectory: string, since: number): Promise<void> {
    await mirrorDirectory(join(dataDir, subdirectory), join(outputDirectory, subdirectory), cloneFile, since);
    await mirrorDirectory(join(dataDir, 'files'), join(outputDirectory, 'files'), linkOrCloneFile, since);
  }

  for (let attempt = 1, copiedAt = 0; ; attempt++) {
    const checkpoint = await getCheckpointLsn(db);
    const startedAt = Date.now();
    await copyChanges('database', copiedAt);
    copiedAt = startedAt;
    const isComplete = await db.transaction(async (tx) => {
      const isWalSufficient = (await getCheckpointLsn(tx)) === checkpoint;
      if (!isWalSufficient && attempt < MAX_ATTEMPTS) return false;
      await copyChanges(isWalSufficient ? 'database/pg_wal' : 'database', startedAt);
      return true;
    });
    if (isComplete) return;
  }
}
