import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { Database, Transaction } from '../../api/db/database.ts';
import { sql } from '../../api/db/sql.ts';
import { databaseKinds, openTestDatabase } from '../support/databases.ts';

function createUserData(name = 'Ada') {
  const id = randomUUID();
  return { id, name, email: `${id}@example.com` };
}

describe.each(databaseKinds)('Prisma calls in a transaction on %s', (kind) => {
  let db: Database;
  const countUsers = (id: string) => db.prisma.user.count({ where: { id } });

  beforeAll(async () => {
    db = await openTestDatabase(kind);
  });
  afterAll(() => db.close());

  test('Prisma and SQL read each other’s uncommitted writes, in order', async () => {
    const data = createUserData();
    const user = await db.transaction(async (tx) => {
      await tx.prisma.user.create({ data });
      tx.write(sql`UPDATE users SET name = name || ' Lovelace' WHERE id = ${data.id}`);
      return tx.prisma.user.findUnique({ where: { id: data.id } });
    });
    expect(user?.name).toBe('Ada Lovelace');
    expect(await countUsers(data.id)).toBe(1);
  });

  test('a rollback also reverts a nested write, for which Prisma opens its own transaction', async () => {
    const data = createUserData();
    const result = db.transaction(async (tx) => {
      await tx.prisma.user.create({ data: { ...data, persona: { create: { description: 'A writer.' } } } });
      throw new Error('Cancelled.');
    });
    await expect(result).rejects.toThrow('Cancelled.');
    expect(await countUsers(data.id)).toBe(0);
  });

  test('a failed SQL write is reported, not the Prisma call that follows it', async () => {
    const result = db.transaction(async (tx) => {
      tx.write(sql`SELECT 1 / 0`);
      await tx.prisma.user.count();
    });
    await expect(result).rejects.toMatchObject({ code: '22012' });
  });

  test('a transaction does not commit after a Prisma error that was caught', async () => {
    const data = createUserData();
    const result = db.transaction(async (tx) => {
      await tx.prisma.user.create({ data });
      await tx.prisma.user.create({ data }).catch(() => {});
    });
    await expect(result).rejects.toMatchObject({ code: '23505' });
    expect(await countUsers(data.id)).toBe(0);
  });

  test('concurrent transactions each read their own writes', async () => {
    const names = Array.from({ length: 25 }, (_, index) => `User ${index}`);
    const results = names.map((name) =>
      db.transaction(async (tx) => {
        const { id } = await tx.prisma.user.create({ data: createUserData(name) });
        return (await tx.prisma.user.findUnique({ where: { id } }))?.name;
      }),
    );
    expect(await Promise.all(results)).toEqual(names);
  });

  test('an ended transaction rejects Prisma calls', async () => {
    let tx!: Transaction;
    const { users } = await db.transaction(async (open) => {
      tx = open;
      return { users: tx.prisma.user };
    });
    expect(() => tx.prisma).toThrow('already ended');
    await expect(users.count()).rejects.toThrow('has ended');
  });

  test.runIf(kind === 'postgres')('a deadlock between Prisma calls is retried', async () => {
    const ids = [];
    for (const data of [createUserData(), createUserData()])
      ids.push((await db.prisma.user.create({ data })).id);
    const locks = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
    let attemptCount = 0;
    await Promise.all(
      [ids, ids.toReversed()].map(([firstId, secondId], index) =>
        db.transaction(async (tx) => {
          attemptCount++;
          await tx.prisma.user.update({ where: { id: firstId }, data: { disabled: true } });
          locks[index]!.resolve();
          await locks[1 - index]!.promise;
          await tx.prisma.user.update({ where: { id: secondId }, data: { disabled: true } });
        }),
      ),
    );
    expect(attemptCount).toBe(3);
  });
});
