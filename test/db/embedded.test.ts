import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import type { Database } from '../../api/db/database.ts';
import { lockDataDir } from '../../api/db/embedded/lock.ts';
import { startPglite } from '../../api/db/embedded/pglite.ts';
import { DataDirLockedError, openDatabase } from '../../api/db/open.ts';
import { sql } from '../../api/db/sql.ts';
import { OperatorError } from '../../api/lib/errors.ts';
import { createDataDir, createTempDirectory, silentLogger as logger } from '../support/databases.ts';

const POLL_OPTIONS = { timeout: 40_000, interval: 20 };

function startWriter(dataDir: string) {
  const writer = spawn(process.execPath, [join(import.meta.dirname, 'writer.ts'), dataDir], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const closePromise = once(writer, 'close');
  const acknowledgedIds: string[] = [];
  createInterface(writer.stdout).on('line', (id) => acknowledgedIds.push(id));
  async function killWriter() {
    writer.kill('SIGKILL');
    await closePromise;
  }
  onTestFinished(killWriter);
  return { acknowledged: acknowledgedIds, kill: killWriter };
}

test('kill -9 during the first start, and then during writes, loses no acknowledged commit', async () => {
  const dataDir = join(createTempDirectory(), 'new');
  const firstWriter = startWriter(dataDir);
  await expect.poll(() => fs.existsSync(join(dataDir, 'database.draft/PG_VERSION')), POLL_OPTIONS).toBe(true);
  await firstWriter.kill();

  const secondWriter = startWriter(dataDir);
  await expect.poll(() => secondWriter.acknowledged.length, POLL_OPTIONS).toBeGreaterThan(100);
  await expect(openDatabase({ dataDir, logger })).rejects.toThrow(DataDirLockedError);
  await secondWriter.kill();

  const db = await openDatabase({ dataDir, logger });
  onTestFinished(() => db.close());
  const storedRows = await db.query<{ id: string }>(sql`SELECT id::text FROM notes`);
  expect(storedRows.map(({ id }) => id)).toEqual(expect.arrayContaining(secondWriter.acknowledged));
});

test('one of many concurrent starts gets the lock, and the directory is private', async () => {
  const dataDir = createTempDirectory();
  fs.chmodSync(dataDir, 0o755);
  const starts = await Promise.allSettled(Array.from({ length: 20 }, () => lockDataDir(dataDir)));
  const winners = starts.filter((start) => start.status === 'fulfilled');
  expect(winners).toHaveLength(1);
  expect(fs.statSync(dataDir).mode & 0o777).toBe(0o700);

  await winners[0]!.value();
  const unlock = await lockDataDir(dataDir);
  await unlock();
});

test('a shared directory is rejected, and its mode is unchanged', async () => {
  const sharedDirectory = createTempDirectory();
  fs.chmodSync(sharedDirectory, 0o1777);
  await expect(lockDataDir(sharedDirectory)).rejects.toThrow('shared between users');
  expect(fs.statSync(sharedDirectory).mode & 0o777).toBe(0o777);
});

test('a commit syncs the WAL before it returns', async () => {
  const directory = join(await createDataDir(), 'database');
  const pglite = await startPglite(directory, (reason) => expect.unreachable(reason));
  onTestFinished(() => pglite.close());
  await pglite.exec('BEGIN; CREATE TABLE notes (id int)');

  const syncedPaths: number[] = [];
  const { fdatasyncSync } = fs;
  const spy = vi.spyOn(fs, 'fdatasyncSync').mockImplementation((fd) => {
    fdatasyncSync(fd);
    syncedPaths.push(fs.fstatSync(fd).ino);
  });
  await pglite.exec('COMMIT');
  spy.mockRestore();

  const { rows } = await pglite.query<{ file: string }>(
    'SELECT pg_walfile_name(pg_current_wal_lsn()) AS file',
  );
  expect(syncedPaths).toContain(fs.statSync(join(directory, 'pg_wal', rows[0]!.file)).ino);
});

test('a damaged directory is reported, and is not modified', async () => {
  const dataDir = createTempDirectory();
  const directory = join(dataDir, 'database');
  fs.mkdirSync(directory);
  fs.writeFileSync(join(directory, 'existing-file'), '');
  await expect(openDatabase({ dataDir, logger })).rejects.toThrow(OperatorError);
  expect(fs.readdirSync(directory)).toEqual(['existing-file']);
});

describe('while it runs', () => {
  let dataDir: string;
  let db: Database;
  beforeAll(async () => {
    dataDir = await createDataDir();
    db = await openDatabase({ dataDir, logger });
  });
  afterAll(() => db.close());

  test('a crash fails the request, is logged, and the database restarts', async () => {
    await db.query(sql`CREATE TABLE kept AS SELECT 1 AS id`);
    const errorSpy = vi.spyOn(logger, 'error');
    const control = join(dataDir, 'database/global/pg_control');
    const crash = db.transaction((tx) => {
      fs.renameSync(control, `${control}.away`);
      return tx.query(sql`CHECKPOINT`).finally(() => fs.renameSync(`${control}.away`, control));
    });
    await expect(crash).rejects.toMatchObject({ code: 'INTERNAL' });
    expect(errorSpy).toHaveBeenCalledWith(
      { reason: expect.stringContaining('pg_control') },
      expect.any(String),
    );
    expect(await db.query(sql`SELECT id FROM kept`)).toEqual([{ id: 1 }]);
  });

  test('dead rows are vacuumed, statistics gathered and the WAL checkpointed', async () => {
    await db.query(sql`CREATE TABLE churn AS SELECT repeat('x', 1000) FROM generate_series(1, 40000)`);
    await db.query(sql`DELETE FROM churn`);
    const state = sql`
      SELECT pg_relation_size('churn') AS size, pg_stat_get_analyze_count('churn'::regclass) > 0 AS analyzed,
             pg_current_wal_lsn() - redo_lsn < 32 * 2 ^ 20 AS checkpointed
      FROM pg_control_checkpoint()`;
    await expect
      .poll(() => db.query(state), POLL_OPTIONS)
      .toEqual([{ size: 0, analyzed: true, checkpointed: true }]);
  });

  test('a few dead rows with long values are vacuumed too', async () => {
    await db.query(sql`CREATE TABLE bulky (body text STORAGE EXTERNAL)`);
    await db.query(sql`INSERT INTO bulky SELECT repeat('x', 1000000) FROM generate_series(1, 3)`);
    await db.query(sql`DELETE FROM bulky`);
    const size = sql`SELECT pg_relation_size(reltoastrelid) AS size FROM pg_class WHERE relname = 'bulky'`;
    await expect.poll(() => db.query(size), POLL_OPTIONS).toEqual([{ size: 0 }]);
  });

  test('a copy made inside a transaction is a complete database', async () => {
    await db.query(sql`CREATE TABLE copied AS SELECT 1 AS id`);
    const copy = createTempDirectory();
    await db.transaction(() =>
      fs.promises.cp(join(dataDir, 'database'), join(copy, 'database'), { recursive: true }),
    );
    const restoredDatabase = await openDatabase({ dataDir: copy, logger });
    onTestFinished(() => restoredDatabase.close());
    expect(await restoredDatabase.query(sql`SELECT id FROM copied`)).toEqual([{ id: 1 }]);
  });
});
