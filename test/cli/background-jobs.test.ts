import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openDatabase } from '../../api/db/open.ts';
import { createId } from '../../api/lib/ids.ts';
import { createDataDir, createTempDirectory, silentLogger } from '../support/databases.ts';
import { runCommand } from '../support/server.ts';

test('the import command runs its import, and no other background job', async () => {
  const options = { dataDir: await createDataDir(), logger: silentLogger };
  // The purge job would remove this row as soon as it started.
  const deletedUser = { id: createId('User'), name: 'Ada', email: 'ada@example.com', deleted: true };
  const initialDb = await openDatabase(options);
  await initialDb.prisma.user.create({ data: deletedUser }).finally(() => initialDb.close());
  const file = join(createTempDirectory(), 'chat.jsonl');
  writeFileSync(file, JSON.stringify({ messages: [{ role: 'user', content: 'Hello' }] }));

  expect(await runCommand(['import', file], { DATA_DIR: options.dataDir })).toEqual({
    code: 0,
    output: expect.stringContaining('1 added'),
  });
  const db = await openDatabase(options);
  onTestFinished(() => db.close());
  expect(await db.prisma.user.count({ where: { id: deletedUser.id } })).toBe(1);
});
