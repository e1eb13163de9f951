import { expect, onTestFinished, test } from 'vitest';
import { sql } from '../../api/db/sql.ts';
import { createProviders } from '../../api/providers/providers.ts';
import { waitUntil } from '../support/api.ts';
import { hasPostgres, openTestDatabase, silentLogger } from '../support/databases.ts';
import { startModelServer } from '../support/model-server.ts';

test.runIf(hasPostgres)('a save without apiKey keeps the key of a concurrent save', async () => {
  const [db, server] = await Promise.all([openTestDatabase('postgres'), startModelServer()]);
  const settings = { idleTimeoutMs: 5000 };
  const providers = createProviders({ db, appSecret: 'secret', logger: silentLogger, settings });
  onTestFinished(async () => {
    providers.close();
    await Promise.all([server.close(), db.close()]);
  });
  const saveProvider = (apiKey?: string) =>
    providers.administration.save(
      { userId: 'a', scopes: ['ADMIN'] },
      { name: 'local', kind: 'OPENAI', baseUrl: server.url, apiKey },
    );
  await saveProvider('secret-key');
  const row = await db.prisma.provider.delete({ where: { name: 'local' } });

  // The row is committed only after the save has started to wait for it.
  const { keylessSave } = await db.transaction(async (tx) => {
    await tx.prisma.provider.create({ data: row });
    const pendingSave = saveProvider();
    await waitUntil(async () => {
      const waiters = await tx.query(sql`
        SELECT FROM pg_locks WHERE NOT granted AND transactionid = pg_current_xact_id()::xid`);
      return waiters.length > 0;
    });
    return { keylessSave: pendingSave };
  });
  expect(await keylessSave).toMatchObject({ hasKey: true });
  expect(await db.prisma.provider.findMany()).toEqual([row]);
});
