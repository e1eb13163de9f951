// The stored totals must agree with the rows that they summarize.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { Database } from '../../api/db/database.ts';
import { sql } from '../../api/db/sql.ts';
import { FileService } from '../../api/files/files.ts';
import * as history from '../../api/history/index.ts';
import { createId } from '../../api/lib/ids.ts';
import {
  readAmount,
  selectApplicationTokens,
  selectConversationCount,
  selectMonthlyTokens,
  selectStorageBytes,
} from '../../api/quotas/measures.ts';
import { computeTotals } from '../../api/quotas/totals.ts';
import { anonymiseUsage } from '../../api/usage/anonymise.ts';
import { recordUsage } from '../../api/usage/record.ts';
import { encodeUsageCursor, reportUsage, type UsageFilter, type UsageTotal } from '../../api/usage/report.ts';
import { addUser, appendDrafts, buildTextDraft } from '../context/support.ts';
import { createTempDirectory, databaseKinds, openTestDatabase } from '../support/databases.ts';
import { mergeStorage } from './support.ts';

describe.each(databaseKinds)('on %s', (kind) => {
  let db: Database;
  beforeAll(async () => {
    db = await openTestDatabase(kind);
  });
  afterAll(() => db.close());

  test('storage is exact before and after each merge, and after it is recomputed', async () => {
    const viewer = await addUser(db);
    const { userId } = viewer;
    const files = new FileService(db, createTempDirectory());
    const { id } = await history.createConversation(db, viewer, {});
    const saveFile = () => files.save(userId, { name: 'a.txt', bytes: [Buffer.from('Some bytes')] });
    const file = await saveFile();

    async function expectExactAmounts() {
      const where = { ownerId: userId };
      const conversations = await db.prisma.conversation.findMany({
        where: { ...where, state: { not: 'PURGING' } },
      });
      const storedFiles = await db.prisma.file.findMany({ where });
      const sizes = [...conversations.map(({ bytes }) => bytes), ...storedFiles.map(({ size }) => size)];
      expect(await readAmount(db, selectConversationCount(userId))).toBe(conversations.length);
      expect(await readAmount(db, selectStorageBytes(userId))).toBe(
        sizes.reduce((sum, size) => sum + Number(size), 0),
      );
    }
    for (const change of [
      () => appendDrafts(db, viewer, id, [buildTextDraft('One', 0)]),
      () => appendDrafts(db, viewer, id, [buildTextDraft('Two', 1)]),
      () => history.createConversation(db, viewer, {}).then(saveFile),
      () => files.release(file.id),
      () => computeTotals(db),
      () => history.deleteConversation(db, viewer, id),
      () => history.purgeConversation(db, viewer, id),
      // The row is deleted while the total still includes it.
      async () => {
        await history.markUserConversationsForPurge(db, userId);
        while (await history.purgeConversationBatch(db));
      },
      () => db.prisma.file.deleteMany({ where: { ownerId: userId } }),
    ]) {
      await change();
      await expectExactAmounts();
      await Promise.all([mergeStorage(db, viewer), mergeStorage(db, viewer), expectExactAmounts()]);
      await expectExactAmounts();
    }
    expect(await db.prisma.storageTotal.count({ where: { userId } })).toBe(0);
  });

  test("a group adds each member's tokens to its end user and to the application", async () => {
    const { userId: applicationId } = await addUser(db);
    const ids = [createId('EndUser'), createId('EndUser')] as const;
    await db.prisma.endUser.createMany({ data: ids.map((id) => ({ id, applicationId, externalId: id })) });
    await Promise.all(
      [ids[1], ids[0], applicationId, ids[1]].map((ownerId) => {
        const usageKey = { ownerId, conversationId: createId('Conversation'), model: 'a' };
        return db.transaction(async (tx) => recordUsage(tx, usageKey, { inputTokens: 3, outputTokens: 2 }), {
          groupKey: usageKey.conversationId,
        });
      }),
    );
    const totals = [...ids.map(selectMonthlyTokens), selectApplicationTokens(applicationId)];
    expect(await Promise.all(totals.map((total) => readAmount(db, total)))).toEqual([5, 10, 15]);
  });

  test('usage from the stored totals equals usage summed from its rows', async () => {
    const viewer = await addUser(db);
    const { userId } = viewer;
    const endUserIds = [createId('EndUser'), createId('EndUser')];
    await db.prisma.endUser.createMany({
      data: endUserIds.map((id) => ({ id, applicationId: userId, externalId: id })),
    });
    for (let index = 0; index < 18; index++) {
      const { id: conversationId } = await history.createConversation(db, viewer, {
        temporary: index % 7 === 0,
      });
      const ownerId = endUserIds[index % 3] ?? userId;
      await db.transaction(async (tx) => {
        for (const model of ['a', 'a', 'b'])
          recordUsage(tx, { ownerId, conversationId, model }, { inputTokens: index % 5, outputTokens: 1 });
      });
    }
    while (await anonymiseUsage(db, endUserIds[0]!, 5, userId));

    async function listTotals(filter: UsageFilter) {
      const totals: UsageTotal[] = [];
      for (let after: string | undefined; ; after = encodeUsageCursor(totals.at(-1)!)) {
        const page = await reportUsage(db, viewer, { ...filter, first: 3, after });
        totals.push(...page.items);
        if (!page.hasNext) return totals;
      }
    }
    const rows = await db.prisma.usage.findMany({ where: { ownerId: { in: [userId, ...endUserIds] } } });
    for (const prepare of [async () => {}, computeTotals]) {
      await prepare(db);
      // A range of days is not served by the stored ranking.
      const expectedTotals = await listTotals({ groupBy: ['CONVERSATION'], from: '2020-01-01' });
      expect(expectedTotals).toHaveLength(11);
      expect(await listTotals({ groupBy: ['CONVERSATION'] })).toEqual(expectedTotals);
      expect(await listTotals({})).toMatchObject([
        {
          requests: 54,
          outputTokens: 54,
          inputTokens: rows.reduce((sum, row) => sum + Number(row.inputTokens), 0),
        },
      ]);
      // Excludes the deleted end user's tokens. The six conversations have indexes 2, 5, 8, 11, 14 and 17.
      expect(await readAmount(db, selectMonthlyTokens(userId))).toBe(3 * (2 + 0 + 3 + 1 + 4 + 2 + 6));
      expect(await db.query(sql`SELECT FROM daily_usage WHERE owner_id = ${endUserIds[0]}`)).toEqual([]);
    }
  });
});
