import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { restoreBackup } from '../../api/backup/restore.ts';
import { readMigrations } from '../../api/db/migration-files.ts';
import { sql } from '../../api/db/sql.ts';
import { createSecretCipher } from '../../api/lib/secret-cipher.ts';
import { hasPostgres } from '../support/databases.ts';
import { queryAt } from '../support/postgres-cluster.ts';
import {
  createBackup,
  createBackupPath,
  createInstallation,
  withDatabase,
  type Installation,
} from './support.ts';

const withExtraMigration = (script: string) => [
  ...readMigrations(),
  { name: '9999_later', script, checksum: 'later' },
];
const listModelIds = ({ databaseUrl }: Installation) =>
  queryAt(databaseUrl!, 'SELECT model_id FROM model_limits');

async function createInstallationWithModel(modelId: string) {
  const installation = await createInstallation('postgres');
  await withDatabase(installation, (db) =>
    db.query(sql`INSERT INTO model_limits (model_id) VALUES (${modelId})`),
  );
  return installation;
}

describe.skipIf(!hasPostgres)('restoring into PostgreSQL', () => {
  let path: string;
  let nonEmptyTarget: Installation;

  beforeAll(async () => {
    const source = await createInstallationWithModel('saved');
    path = await withDatabase(source, (db) => createBackup(db, source));
    nonEmptyTarget = await createInstallationWithModel('present');
  });

  test('an older backup is loaded at its own schema version and then migrated', async () => {
    const installation = await createInstallation('postgres');
    const migrations = withExtraMigration(
      `ALTER TABLE model_limits RENAME model_id TO name; UPDATE model_limits SET name = upper(name)`,
    );
    await restoreBackup({ ...installation, migrations }, path);
    expect(
      await withDatabase({ ...installation, migrations }, (db) =>
        db.query(sql`SELECT name FROM model_limits`),
      ),
    ).toEqual([{ name: 'SAVED' }]);
  });

  test('a newer backup is rejected', async () => {
    const migrations = readMigrations().slice(0, -1);
    await expect(restoreBackup({ ...nonEmptyTarget, replace: true, migrations }, path)).rejects.toThrow(
      'newer than this program',
    );
  });

  test('a truncated or modified file is rejected, and changes nothing', async () => {
    const bytes = readFileSync(path);
    const copy = createBackupPath();
    // Skips the gzip header's timestamp and OS fields and the final padding bits, which no checksum covers.
    const corruptedCopies = Array.from(
      { length: 40 },
      (_, step) => 30 + Math.floor((step * (bytes.length - 40)) / 40),
    )
      .concat(0, 18, bytes.length - 8, bytes.length - 1)
      .map((offset) => bytes.map((byte, index) => (index === offset ? byte ^ 0xff : byte)));
    const truncatedCopies = [0, 10, 20, 25, bytes.length >> 1, bytes.length - 8, bytes.length - 1].map(
      (end) => bytes.subarray(0, end),
    );
    for (const damagedBytes of [...corruptedCopies, ...truncatedCopies]) {
      writeFileSync(copy, damagedBytes);
      await expect(restoreBackup({ ...nonEmptyTarget, replace: true }, copy)).rejects.toThrow(
        /damaged or truncated|not a Threadkeep backup/,
      );
    }
    expect(await listModelIds(nonEmptyTarget)).toEqual([{ model_id: 'present' }]);
  });

  test('a failure after the rows were loaded changes nothing', async () => {
    const migrations = withExtraMigration('SELECT 1 / 0');
    await expect(restoreBackup({ ...nonEmptyTarget, replace: true, migrations }, path)).rejects.toThrow(
      'division by zero',
    );
    expect(await listModelIds(nonEmptyTarget)).toEqual([{ model_id: 'present' }]);
    expect(
      await queryAt(nonEmptyTarget.databaseUrl!, `SELECT FROM pg_namespace WHERE nspname ~ 'restore'`),
    ).toEqual([]);
  });

  test("data is replaced only with the replace option, and another application's tables are kept", async () => {
    const installation = await createInstallationWithModel('present');
    await expect(restoreBackup(installation, path)).rejects.toThrow('--replace');
    await queryAt(installation.databaseUrl!, 'CREATE TABLE theirs AS SELECT 1 AS kept');
    await restoreBackup({ ...installation, replace: true }, path);
    expect(await listModelIds(installation)).toEqual([{ model_id: 'saved' }]);
    expect(await queryAt(installation.databaseUrl!, 'SELECT kept FROM theirs')).toEqual([{ kept: 1 }]);
    await restoreBackup(
      { ...installation, replace: true },
      await withDatabase(installation, (db) => createBackup(db, installation)),
    );
    expect(await listModelIds(installation)).toEqual([{ model_id: 'saved' }]);
  });

  test('nothing can open the database during a restore', async () => {
    const installation = await createInstallationWithModel('present');
    const migrations = withExtraMigration('SELECT pg_sleep(1)');
    const restorePromise = restoreBackup({ ...installation, replace: true, migrations }, path);
    await expect
      .poll(() => queryAt(installation.databaseUrl!, `SELECT FROM pg_namespace WHERE nspname ~ 'restore'`))
      .toHaveLength(1);
    await expect(withDatabase(installation, async () => {})).rejects.toThrow('A backup is being restored');
    await restorePromise;
  });

  test('an undecryptable secret is reported, and remains usable under its original APP_SECRET', async () => {
    const [source, target] = [await createInstallation('postgres'), await createInstallation('postgres')];
    const secrets = createSecretCipher(target.appSecret);
    const warnings: string[] = [];
    const savedState = await withDatabase(source, async (db) => {
      await db.query(
        sql`INSERT INTO providers (name, kind, base_url, encrypted_key) VALUES ('p', 'OPENAI', '', ${secrets.encrypt('sk')})`,
      );
      return createBackup(db, source, (line) => void warnings.push(line));
    });
    expect(warnings).toEqual([expect.stringContaining('The API key of provider "p" cannot be decrypted')]);
    await restoreBackup(target, savedState);
    const [provider] = await queryAt(target.databaseUrl!, 'SELECT encrypted_key FROM providers');
    expect(secrets.decrypt(provider.encrypted_key, 'It')).toBe('sk');
  });
});

test.each([
  ['partly removed', 'database/PG_VERSION'],
  ['removed', 'database'],
])(
  'a restore that crashed with the old embedded database %s is completed at the next open',
  async (_state, removed) => {
    const [installation, staging] = await Promise.all([
      createInstallation('embedded'),
      createInstallation('embedded'),
    ]);
    const path = await withDatabase(staging, async (db) => {
      const emptyBackup = await createBackup(db, staging);
      await db.query(sql`INSERT INTO model_limits (model_id) VALUES ('restored')`);
      return emptyBackup;
    });
    renameSync(join(staging.dataDir, 'database'), join(installation.dataDir, 'database.restored'));
    rmSync(join(installation.dataDir, removed), { recursive: true });

    await expect(restoreBackup(installation, path)).rejects.toThrow('--replace');
    expect(
      await withDatabase(installation, (db) => db.query(sql`SELECT model_id FROM model_limits`)),
    ).toEqual([{ modelId: 'restored' }]);
  },
);
