import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';

/** The directories that PostgreSQL requires and that can be empty. */
const REQUIRED_DIRECTORIES = [
  'pg_commit_ts',
  'pg_dynshmem',
  'pg_logical/mappings',
  'pg_logical/snapshots',
  'pg_notify',
  'pg_replslot',
  'pg_serial',
  'pg_snapshots',
  'pg_stat',
  'pg_stat_tmp',
  'pg_subtrans',
  'pg_tblspc',
  'pg_twophase',
  'pg_wal/archive_status',
  'pg_wal/summaries',
];

/** Recreates the empty directories that archivers and sync tools omit from a copy of `databaseDirectory`. */
export async function createMissingDirectories(databaseDirectory: string): Promise<void> {
  for (const path of REQUIRED_DIRECTORIES)
    await mkdir(join(databaseDirectory, path), { recursive: true, mode: 0o700 });
}
