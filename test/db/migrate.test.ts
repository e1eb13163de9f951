import pg from 'pg';
import { describe, expect, onTestFinished, test } from 'vitest';
import { applyMigrations } from '../../api/db/migrate.ts';
import { generateMigrationSql, readSchema } from '../../scripts/migration-diff.ts';
import { createDataDir, createPostgresDatabase, hasPostgres, silentLogger } from '../support/databases.ts';

test('the migrations match the schema', async () => {
  // The extra model shows that a difference would be seen.
  const schema = `${readSchema()}\nmodel Canary {\n  id Int @id\n}\n`;
  const statements = (await generateMigrationSql(await createDataDir(), schema))
    .split(';')
    .filter((text) => text.trim());
  expect(statements, 'Run `npm run migration -- NAME`.').toEqual([
    expect.stringContaining('CREATE TABLE "Canary"'),
  ]);
});

describe.skipIf(!hasPostgres)('the runner', () => {
  const createMigration = (name: string, script: string) => ({ name, script, checksum: `sum of ${name}` });
  const tableMigration = createMigration(
    '1_table',
    'CREATE TABLE notes (id int); INSERT INTO notes VALUES (1);',
  );

  async function connectClient(url: string) {
    const client = new pg.Client(url);
    await client.connect();
    onTestFinished(() => client.end());
    return client;
  }

  async function runMigrations(url: string, ...migrations: (typeof tableMigration)[]) {
    const client = await connectClient(url);
    await applyMigrations(client, silentLogger, migrations).finally(() => client.end());
  }

  test('simultaneous starts apply each migration once, also outside a transaction', async () => {
    const url = await createPostgresDatabase();
    const indexes = createMigration(
      '2_indexes',
      '-- no transaction\nCREATE INDEX CONCURRENTLY a ON notes (id);\nCREATE INDEX CONCURRENTLY b ON notes (id);\n',
    );
    await Promise.all(Array.from({ length: 6 }, () => runMigrations(url, tableMigration, indexes)));
    const { rows } = await (
      await connectClient(url)
    ).query('SELECT migration_name FROM _prisma_migrations ORDER BY 1');
    expect(rows).toEqual([{ migration_name: '1_table' }, { migration_name: '2_indexes' }]);
  });

  test('a failed migration is rolled back', async () => {
    const url = await createPostgresDatabase();
    const brokenMigration = { ...tableMigration, script: `${tableMigration.script} SELECT 1 / 0;` };
    await expect(runMigrations(url, brokenMigration)).rejects.toThrow(
      'Migration 1_table failed: division by zero',
    );
    await runMigrations(url, tableMigration);
  });

  test('a newer database, or an edited migration, is rejected', async () => {
    const url = await createPostgresDatabase();
    await runMigrations(url, tableMigration);
    await expect(runMigrations(url)).rejects.toThrow('newer than this program');
    await expect(runMigrations(url, { ...tableMigration, checksum: 'other' })).rejects.toThrow(
      'edited after it was applied',
    );
  });
});
