import { afterAll, expect, test } from 'vitest';
import { readTables } from '../../api/backup/catalog.ts';
import { buildExclusionCondition } from '../../api/backup/exclusions.ts';
import { readRows, type TextRow } from '../../api/backup/rows.ts';
import { raw, sql } from '../../api/db/sql.ts';
import { createId } from '../../api/lib/ids.ts';
import { databaseKinds, openTestDatabase } from '../support/databases.ts';

const db = await openTestDatabase(databaseKinds.at(-1));
afterAll(() => db.close());

function readBatches(name: string) {
  return db.transaction(async (tx) => {
    const tables = await readTables(tx);
    const table = tables.find((candidate) => candidate.name === name)!;
    const batches: TextRow[][] = [];
    for await (const batch of readRows(tx, table, buildExclusionCondition(table, tables)))
      batches.push(batch);
    return batches;
  });
}

test.each(['text', 'json', 'jsonb'])(
  '%s that compresses well is still read in small batches',
  async (type) => {
    await db.query(
      raw(`CREATE TABLE long_${type} AS
    SELECT to_json(repeat('x', 1100000))::text::${type} AS value FROM generate_series(1, 6)`),
    );
    expect((await readBatches(`long_${type}`)).map(({ length }) => length)).toEqual([2, 2, 2]);
  },
);

test('the snapshot of a revoked share is excluded, even before cleanup deletes it', async () => {
  const [userId, id] = [createId('User'), createId('Share')];
  await db.query(sql`INSERT INTO users (id, name, email) VALUES (${userId}, '', 'user@example.com')`);
  await db.query(sql`INSERT INTO shares (id, owner_id, title) VALUES (${id}, ${userId}, 'Confidential')`);
  await db.query(sql`INSERT INTO share_pages VALUES (${id}, 1, '["Confidential"]')`);
  expect([await readBatches('shares'), await readBatches('share_pages')]).toEqual([[], []]);
});
