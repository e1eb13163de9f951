import { statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { takeSnapshot } from '../../api/backup/snapshot.ts';
import type { Database } from '../../api/db/database.ts';
import { openDatabase } from '../../api/db/open.ts';
import { raw, sql } from '../../api/db/sql.ts';
import { createTempDirectory } from '../support/databases.ts';
import { createInstallation, withDatabase } from './support.ts';

const installation = await createInstallation('embedded');
const db = await openDatabase(installation);
afterAll(() => db.close());
await db.query(sql`CREATE TABLE notes (id serial PRIMARY KEY, text text, edits int DEFAULT 0)`);
const TOTALS_QUERY = sql`SELECT count(*), sum(edits) FROM notes`;

test('the write-ahead log has full pages, which repair pages that were copied during a write', async () => {
  expect(await db.query(sql`SELECT current_setting('full_page_writes') AS on`)).toEqual([{ on: 'on' }]);
});

test.each([
  { checkpoints: 0, pauses: 1, copiesTables: false },
  { checkpoints: 1, pauses: 2, copiesTables: false },
  { checkpoints: 9, pauses: 3, copiesTables: true },
])('a snapshot includes every concurrent write, with $checkpoints checkpoints', async (testCase) => {
  await db.query(sql`CHECKPOINT`);
  const [table] = await db.query<{ path: string }>(sql`SELECT pg_relation_filepath('notes') AS path`);
  let pauses = 0;
  const busyDatabase: Database = {
    ...db,
    async transaction(work) {
      await db.query(sql`INSERT INTO notes (text) SELECT repeat('x', 1000) FROM generate_series(1, 200)`);
      await db.query(raw('UPDATE notes SET edits = edits + 1 WHERE id % 7 = 0'));
      if (pauses++ < testCase.checkpoints) await db.query(sql`CHECKPOINT`);
      return db.transaction(work);
    },
  };
  const dataDir = createTempDirectory();
  await takeSnapshot(busyDatabase, installation.dataDir, dataDir);

  const [live, copied] = [installation.dataDir, dataDir].map(
    (directory) => statSync(join(directory, 'database', table!.path)).size,
  );
  expect({ pauses, copiesTables: copied === live }).toEqual({
    pauses: testCase.pauses,
    copiesTables: testCase.copiesTables,
  });
  expect(await withDatabase({ ...installation, dataDir }, (copy) => copy.query(TOTALS_QUERY))).toEqual(
    await db.query(TOTALS_QUERY),
  );
});
