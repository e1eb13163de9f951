import { hash } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import * as fc from 'fast-check';
import { join } from 'sql-template-tag';
import { expect, test } from 'vitest';
import { quoteIdentifier, readTables, type Column } from '../../api/backup/catalog.ts';
import { isEncryptedColumn, SKIPPED_TABLES } from '../../api/backup/exclusions.ts';
import { restoreBackup } from '../../api/backup/restore.ts';
import type { Database } from '../../api/db/database.ts';
import { raw, sql } from '../../api/db/sql.ts';
import { CHUNK_BYTES } from '../../api/files/chunk-store.ts';
import { FileService } from '../../api/files/files.ts';
import { createId } from '../../api/lib/ids.ts';
import { createSecretCipher } from '../../api/lib/secret-cipher.ts';
import { databaseKinds, hasPostgres } from '../support/databases.ts';
import {
  createBackup,
  readTableContents,
  createInstallation,
  withDatabase,
  type Installation,
} from './support.ts';

const ROWS_PER_TABLE = 25;
const edgeCaseText = fc.constantFrom(
  '',
  'NULL',
  '\\N',
  '\\x00',
  '{"a",}',
  "'",
  '\r\n',
  '\u2028',
  '\uFEFF',
  '{"secret":1}',
);
const text = fc.oneof(
  edgeCaseText,
  fc.string({ unit: 'binary' }).map((each) => each.replaceAll('\0', '')),
);
const json = fc
  .dictionary(text, fc.oneof(text, fc.integer(), fc.constant(null)))
  .map((each) => JSON.stringify(each, null, 1));

const ARBITRARY_BY_TYPE: Record<string, fc.Arbitrary<unknown>> = {
  text,
  'text[]': fc.array(text),
  uuid: fc.uuid(),
  'uuid[]': fc.array(fc.uuid()),
  'integer[]': fc.array(fc.integer()),
  boolean: fc.boolean(),
  smallint: fc.nat(30_000),
  integer: fc.integer(),
  // Beyond the precision of a double, but small enough for the stored totals not to overflow.
  bigint: fc.bigInt(-(2n ** 57n), 2n ** 57n).map(String),
  'double precision': fc.double().map(String),
  json: fc.oneof(json, fc.constant('{"b": 1e400, "a": "\\u0000", "a": 12345678901234567890123}')),
  jsonb: json,
  bytea: fc.uint8Array(),
  tsvector: fc.stringMatching(/^[a-z ]*$/),
  date: fc.constantFrom('1999-12-31', '2028-02-29'),
  timestamp: fc
    .date({ min: new Date(-1e13), max: new Date(1e14), noInvalidDate: true })
    .map((date) => date.toISOString()),
};

/** Columns in which a random value would make the backup exclude or change the row. */
const FIXED_VALUES: Record<string, unknown> = {
  'conversations.temporary': false,
  'conversations.state': 'TRASHED',
  'conversations.indexed_title_hash': null,
  'idempotency_keys.result': '[]',
  'characters.deleted': false,
};
const UNFILLED_TABLES = new Set([...SKIPPED_TABLES, 'feeds', 'files', 'leases']);

async function createColumnArbitrary(db: Database, table: string, { name, type }: Column) {
  if (`${table}.${name}` in FIXED_VALUES) return fc.constant(FIXED_VALUES[`${table}.${name}`]);
  const [columnInfo] = await db.query<{ required: boolean; labels: string[] }>(sql`
    SELECT attnotnull AS required,
      ARRAY(SELECT enumlabel::text FROM pg_enum WHERE enumtypid = atttypid ORDER BY 1) AS labels
    FROM pg_attribute WHERE attrelid = ${quoteIdentifier(table)}::regclass AND attname = ${name}`);
  const values =
    columnInfo!.labels.length > 0
      ? fc.constantFrom(...columnInfo!.labels)
      : ARBITRARY_BY_TYPE[type.replace(/\(.*/, '')];
  return columnInfo!.required
    ? (values ?? fc.constant(type.endsWith('[]') ? '{}' : '0'))
    : fc.option(values ?? fc.constant(null));
}

/** Fills every table in the catalog with random rows that satisfy its foreign keys. */
async function fillTables(db: Database, installation: Installation, seed: number) {
  const secrets = createSecretCipher(installation.appSecret);
  const ownerId = createId('User');
  const files = new FileService(db, installation.dataDir);
  for (const size of [0, 1, CHUNK_BYTES, 2 * CHUNK_BYTES + seed]) {
    const pattern = (
      await fc.sample(fc.uint8Array({ minLength: 251, maxLength: 251 }), { seed, numRuns: 1 })
    )[0]!;
    await files.save(ownerId, { name: 'file.bin', bytes: [Buffer.alloc(size, pattern)] });
  }
  for (const { name } of await db.query<{ name: string }>(
    sql`SELECT sequencename AS name FROM pg_sequences`,
  )) {
    await db.query(sql`SELECT setval(${name}, ${seed + 1})`);
  }
  let nextSeed = seed * 10_000;
  for (const { name, columns, references } of await readTables(db)) {
    if (UNFILLED_TABLES.has(name)) continue;
    const columnArbitraries: Record<string, fc.Arbitrary<unknown>> = {};
    for (const column of columns)
      columnArbitraries[column.name] = await createColumnArbitrary(db, name, column);
    const rows = await fc.sample(fc.record(columnArbitraries), {
      seed: nextSeed++,
      numRuns: ROWS_PER_TABLE,
      unbiased: true,
    });
    for (const reference of references) {
      const pairs = reference.columns
        .map(([childColumn, parentColumn]) => `'${childColumn}', ${quoteIdentifier(parentColumn)}::text`)
        .join();
      const parents = await db.query<{ key: object }>(
        raw(`SELECT json_build_object(${pairs}) AS key FROM ${quoteIdentifier(reference.table)}`),
      );
      rows.forEach((row, index) => Object.assign(row, parents[index % parents.length]!.key));
    }
    for (const row of rows) {
      const values = columns.map((column) => {
        const value = row[column.name];
        return isEncryptedColumn(column) && typeof value === 'string' ? secrets.encrypt(value) : value;
      });
      await db.query(sql`
        INSERT INTO ${raw(quoteIdentifier(name))} (${raw(columns.map((column) => quoteIdentifier(column.name)).join())})
        OVERRIDING SYSTEM VALUE VALUES (${join(values)}) ON CONFLICT DO NOTHING`);
    }
  }
  // A row whose conversation does not exist is excluded, and not every `conversation_id` has a foreign key.
  for (const { name, columns } of await readTables(db)) {
    if (!columns.some((column) => column.name === 'conversation_id')) continue;
    await db.query(sql`
      UPDATE ${raw(quoteIdentifier(name))} SET conversation_id = (SELECT id FROM conversations LIMIT 1)
      WHERE conversation_id NOT IN (SELECT id FROM conversations)`);
  }
}

async function readDatabaseState(db: Database, installation: Installation) {
  const secrets = createSecretCipher(installation.appSecret);
  const decryptedRows: string[] = [];
  for (const { name, columns } of await readTables(db)) {
    for (const column of columns.filter(isEncryptedColumn)) {
      const rows = await db.query<{ sealed: string | null; rest: string }>(
        raw(
          `SELECT ${column.name} AS sealed, (to_jsonb(t) - '${column.name}' - 'position')::text AS rest FROM ${name} t`,
        ),
      );
      decryptedRows.push(
        ...rows.map(({ sealed, rest }) =>
          JSON.stringify([JSON.parse(rest), sealed && secrets.decrypt(sealed, name)]),
        ),
      );
    }
  }
  const files = new FileService(db, installation.dataDir);
  const storedFiles = await db.query<Parameters<FileService['read']>[0]>(
    sql`SELECT id, size FROM files ORDER BY id`,
  );
  const digests = await Promise.all(
    storedFiles.map(async (file) => hash('sha256', await buffer(files.read(file)))),
  );
  return {
    tables: await readTableContents(db),
    secrets: decryptedRows.sort(),
    digests,
    sequences: await db.query(sql`SELECT sequencename, last_value FROM pg_sequences ORDER BY 1`),
  };
}

/** Restores each database of `kinds` from a backup of the previous one. Returns the state of each. */
async function restoreInSequence(kinds: typeof databaseKinds, seed: number) {
  const states: Awaited<ReturnType<typeof readDatabaseState>>[] = [];
  let path: string | undefined;
  let previousAppSecrets: string[] = [];
  for (const installation of await Promise.all(kinds.map(createInstallation))) {
    if (path) await restoreBackup({ ...installation, replace: true, previousAppSecrets }, path);
    previousAppSecrets = [installation.appSecret];
    path = await withDatabase(installation, async (db) => {
      if (!path) await fillTables(db, installation, seed);
      states.push(await readDatabaseState(db, installation));
      return createBackup(db, installation);
    });
  }
  return states;
}

test('every table, secret and file is preserved across database kinds', { timeout: 240_000 }, async () => {
  const [first, ...later] = await restoreInSequence(
    hasPostgres ? ['embedded', 'postgres', 'embedded'] : ['embedded', 'embedded'],
    1,
  );
  expect(Object.keys(first!.tables).filter((name) => first!.tables[name]!.length === 0)).toEqual(['leases']);
  for (const restoredState of later) expect(restoredState).toEqual(first);
});

test.skipIf(!hasPostgres)('backup then restore is lossless', { timeout: 240_000 }, async () => {
  const property = fc.property(fc.nat(9999), async (seed) => {
    const [before, after] = await restoreInSequence(['postgres', 'postgres'], seed);
    expect(after).toEqual(before);
  });
  await fc.assert(property, { seed: 5, numRuns: 3, endOnFailure: true });
});
