import { buffer } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import type { Database } from '../../api/db/database.ts';
import { deleteSwipe } from '../../api/history/messages/swipes.ts';
import { exportAccount } from '../../api/transfer/export-account.ts';
import { exportById } from '../../api/transfer/export.ts';
import { databaseKinds } from '../support/databases.ts';
import { createReplyLine, sillyTavernHeader, toJsonl } from './fixtures.ts';
import { openImportHarness, type HarnessUser, type ImportHarness } from './import-harness.ts';

vi.mock('../../api/lib/limits.ts', async (original) => {
  const limits = await original<typeof import('../../api/lib/limits.ts')>();
  return { ...limits, LIMITS: { ...limits.LIMITS, pageBytes: 2 ** 20, importSwipeBytes: 3_000_000 } };
});

const texts = Array.from({ length: 20 }, (_, index) => `${index}`.padEnd(200_000, '.'));
const line = createReplyLine(texts[7]!, 0, {
  swipe_id: 7,
  swipes: texts,
  swipe_info: texts.map((_, index) => ({ extra: { index } })),
});

describe.each(databaseKinds)('a message whose swipes exceed one read, on %s', (kind) => {
  let harness: ImportHarness;
  let user: HarnessUser;
  let id: string;
  beforeAll(async () => {
    harness = await openImportHarness(kind);
    user = await harness.createUser();
    id = (await user.import(toJsonl([sillyTavernHeader, line]))).ids[0]!;
  });
  afterAll(() => harness.db.close());

  test.each(['THREADKEEP', 'SILLYTAVERN', 'OPENAI', 'MARKDOWN'] as const)(
    'is exported as %s with bounded queries',
    async (format) => {
      const resultSizes: number[] = [];
      const query: Database['query'] = async <Row>(statement: Parameters<Database['query']>[0]) => {
        const rows = await harness.db.query<Row>(statement);
        resultSizes.push(JSON.stringify(rows).length);
        return rows;
      };
      const services = { ...harness, db: { query, prisma: harness.db.prisma } as Database };
      await buffer((await exportById(services, user.viewer, id, format)).body);
      const archive = await exportAccount(services, user.viewer, format);
      await buffer(archive.body);
      expect(archive.failures).toEqual([]);
      expect(Math.max(...resultSizes)).toBeGreaterThan(200_000);
      expect(Math.max(...resultSizes)).toBeLessThan(1_500_000);
    },
  );

  test('round-trips through the Threadkeep and SillyTavern formats', async () => {
    const exported = await user.export(id, 'THREADKEEP');
    const lines = exported.trimEnd().split('\n');
    expect(lines.map((text) => JSON.parse(text).threadkeep).join()).toBe('conversation,message,swipes,end');
    expect((await user.import(exported)).unchanged).toBe(1);
    const otherUser = await harness.createUser();
    const { ids } = await otherUser.import(exported);
    const chat = await otherUser.export(ids[0]!, 'SILLYTAVERN');
    expect(JSON.parse(chat.split('\n')[1]!)).toEqual(line);
    expect((await user.import(await user.export(id, 'SILLYTAVERN'))).unchanged).toBe(1);
  });

  test('fails with CONFLICT if a swipe is deleted during the read', async () => {
    const [message] = await user.readPath(id);
    const [firstSwipe] = await Array.fromAsync(message!.swipes);
    await deleteSwipe(harness.db, user.viewer, firstSwipe!.id);
    await expect(Array.fromAsync(message!.swipes)).rejects.toMatchObject({ code: 'CONFLICT' });
  });
});
