import { cpSync, readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openDatabase } from '../../api/db/open.ts';
import { sql } from '../../api/db/sql.ts';
import { createDataDir, createTempDirectory, silentLogger as logger } from '../support/databases.ts';

function listDirectories(root: string) {
  return readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ parentPath, name }) => relative(root, join(parentPath, name)))
    .sort();
}

test('a copy of DATA_DIR without its empty directories opens', async () => {
  const [sourceDir, copyDir] = [await createDataDir(), createTempDirectory()];
  const source = await openDatabase({ dataDir: sourceDir, logger });
  await source.prisma.modelPrice.create({ data: { model: 'local/beta', input: 1, output: 2 } });
  await source.close();
  for (const entry of readdirSync(sourceDir, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    if (entry.isFile()) cpSync(path, join(copyDir, relative(sourceDir, path)));
  }
  expect(listDirectories(copyDir)).not.toContain('database/pg_notify');

  const copy = await openDatabase({ dataDir: copyDir, logger });
  onTestFinished(() => copy.close());
  await copy.query(sql`CHECKPOINT`);
  expect(await copy.prisma.modelPrice.findMany()).toMatchObject([{ model: 'local/beta' }]);
  expect(listDirectories(copyDir)).toEqual(listDirectories(sourceDir));
});
