import * as fc from 'fast-check';
import { afterAll, beforeAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { createBatchLoader } from '../../api/db/batch-loader.ts';
import { createInsertWriter } from '../../api/db/columns.ts';
import type { Database, RowWriter, Transaction } from '../../api/db/database.ts';
import { createUnavailableError } from '../../api/db/errors.ts';
import { sql } from '../../api/db/sql.ts';
import { databaseKinds, openTestDatabase } from '../support/databases.ts';

type Step = { key: string; index: number };

const createStepWriter = () =>
  createInsertWriter<Step>('steps', {
    key: ['text', ({ key }) => key],
    index: ['int', ({ index }) => index],
  });

describe.each(databaseKinds)('%s', (kind) => {
  let db: Database;
  const writeSteps = createStepWriter();
  const listSteps = () =>
    db.query<Step & { xid: string }>(sql`SELECT key, index, xmin::text AS xid FROM steps ORDER BY key, id`);
  const runInGroup = <Result>(key: string, work: (tx: Transaction) => Result) =>
    db.transaction(async (tx) => work(tx), { groupKey: key });
  const storeStep = (key: string, index = 0) =>
    runInGroup(key, (tx) => tx.writeRows(writeSteps, [{ key, index }]));

  beforeAll(async () => {
    db = await openTestDatabase(kind);
    await db.query(sql`CREATE TABLE steps (id serial, key text, index int CHECK (index >= 0))`);
  });
  beforeEach(() => db.query(sql`DELETE FROM steps`));
  afterAll(() => db.close());

  test('concurrent members share one commit and one statement, and signal after the commit', async () => {
    const writer = vi.fn<RowWriter<Step>>(writeSteps);
    const wake = vi.fn<() => void>();
    const unlisten = db.signals.listen('steps', wake);
    const keys = ['a', 'b', 'c'];
    const results = await Promise.all(
      keys.map((key) =>
        runInGroup(key, async (tx) => {
          tx.signal('steps');
          await tx.query(sql`SELECT`);
          expect(wake).not.toHaveBeenCalled();
          tx.writeRows(writer, [{ key, index: 0 }]);
          return key;
        }),
      ),
    );
    unlisten();
    expect(results).toEqual(keys);
    expect(writer).toHaveBeenCalledOnce();
    expect(wake).toHaveBeenCalledOnce();
    expect(new Set((await listSteps()).map(({ xid }) => xid)).size).toBe(1);
  });

  test('members with one key run in separate transactions', async () => {
    await Promise.all([storeStep('a', 0), storeStep('a', 1)]);
    const steps = await listSteps();
    expect(steps.map(({ index }) => index)).toEqual([0, 1]);
    expect(steps[0]!.xid).not.toBe(steps[1]!.xid);
  });

  test('each member sees its statements in order, and only a failing member is rolled back', async () => {
    const writers = { rows: writeSteps, 'other rows': createStepWriter(), 'last rows': createStepWriter() };
    const expectStepCount = async (tx: Transaction, key: string, count: number) =>
      expect(await tx.query(sql`SELECT FROM steps WHERE key = ${key}`)).toHaveLength(count);
    const operation = fc.constantFrom('rows', 'other rows', 'last rows', 'write', 'query', 'prisma');
    const member = fc.record({
      operations: fc.array(operation, { maxLength: 6 }),
      ending: fc.constantFrom(...Array<string>(6).fill('commit'), 'throw', 'violate', 'serialise'),
    });
    const property = fc.asyncProperty(fc.array(member, { minLength: 2, maxLength: 5 }), async (members) => {
      await db.query(sql`DELETE FROM steps`);
      const outcomes = await Promise.allSettled(
        members.map(({ operations, ending }, memberIndex) => {
          const key = String(memberIndex);
          return runInGroup(key, async (tx) => {
            let index = 0;
            for (const name of operations) {
              if (name === 'write') tx.write(sql`INSERT INTO steps (key, index) VALUES (${key}, ${index++})`);
              else if (name === 'prisma') await tx.prisma.user.count();
              else if (name === 'query') await expectStepCount(tx, key, index);
              else
                tx.writeRows(writers[name], [{ key, index: index++ }], { locksLast: name === 'last rows' });
            }
            if (ending === 'throw') throw new Error('The member failed.');
            if (ending === 'violate') tx.writeRows(writeSteps, [{ key, index: -1 }]);
            if (ending === 'serialise') tx.write(sql`SELECT ${{ count: 1n }}::json`);
            return Array.from({ length: index }, (_, index) => ({ key, index }));
          });
        }),
      );
      expect(outcomes.map(({ status }) => status === 'fulfilled')).toEqual(
        members.map(({ ending }) => ending === 'commit'),
      );
      expect(await listSteps()).toMatchObject(
        outcomes.flatMap((outcome) => (outcome.status === 'fulfilled' ? outcome.value : [])),
      );
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });

  test("a write that locks last follows the other members' later statements", async () => {
    const lastWriter = createStepWriter();
    await Promise.all([
      runInGroup('a', (tx) => {
        tx.writeRows(lastWriter, [{ key: 'a', index: 1 }], { locksLast: true });
        return tx.query(sql`SELECT`);
      }),
      runInGroup('b', async (tx) => {
        await tx.query(sql`SELECT`);
        tx.writeRows(writeSteps, [{ key: 'b', index: 0 }]);
      }),
    ]);
    expect(await db.query(sql`SELECT key FROM steps ORDER BY id`)).toEqual([{ key: 'b' }, { key: 'a' }]);
  });

  test('a member that runs again calls only the callback of the run that commits', async () => {
    const callback = vi.fn<() => void>();
    await Promise.allSettled([runInGroup('a', (tx) => tx.onCommit(callback)), storeStep('b', -1)]);
    expect(callback).toHaveBeenCalledOnce();
  });

  test('a group whose outcome is unknown does not run again', async () => {
    const work = vi.fn<() => never>(() => {
      throw createUnavailableError(undefined);
    });
    const outcomes = await Promise.allSettled([storeStep('a'), runInGroup('b', work)]);
    expect(outcomes.map(({ status }) => status)).toEqual(['rejected', 'rejected']);
    expect(work).toHaveBeenCalledOnce();
  });

  test.runIf(kind === 'postgres')('a member that waits for a lock does not block the others', async () => {
    const lock = sql`SELECT pg_advisory_xact_lock(1)`;
    let blockedMember: Promise<unknown> | undefined;
    await db.transaction(async (tx) => {
      await tx.query(lock);
      blockedMember = runInGroup('a', (member) => member.query(lock));
      await storeStep('b');
      await storeStep('c');
    });
    await blockedMember;
    expect(await listSteps()).toMatchObject([{ key: 'b' }, { key: 'c' }]);
  });

  test('a lookup never joins a batch that has already started', async () => {
    const { promise: hasRead, resolve: reportRead } = Promise.withResolvers<void>();
    const { promise: mayReturn, resolve: allowReturn } = Promise.withResolvers<void>();
    const countSteps = createBatchLoader(async (_db, keys) => {
      const { length } = await listSteps();
      reportRead();
      await mayReturn;
      return keys.map((key) => [key, length]);
    });
    const firstCount = countSteps(db, 'key');
    await hasRead;
    await storeStep('a');
    const secondCount = countSteps(db, 'key');
    allowReturn();
    expect([await firstCount, await secondCount]).toEqual([0, 1]);
  });
});
