import { randomUUID } from 'node:crypto';
import { Socket } from 'node:net';
import { Worker } from 'node:worker_threads';
import { afterAll, beforeAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { buildRowTable } from '../../api/db/columns.ts';
import type { Database } from '../../api/db/database.ts';
import { raw, sql } from '../../api/db/sql.ts';
import { databaseKinds, openTestDatabase } from '../support/databases.ts';

describe.each(databaseKinds)('%s', (kind) => {
  let db: Database;
  const buildInsert = (id: number, body = '') => sql`INSERT INTO notes VALUES (${id}, ${body})`;
  const listNoteIds = async () =>
    (await db.query<{ id: number }>(sql`SELECT id FROM notes ORDER BY id`)).map(({ id }) => id);

  beforeAll(async () => {
    db = await openTestDatabase(kind);
    await db.query(
      sql`CREATE TABLE notes (id int PRIMARY KEY, body text, parent int REFERENCES notes INITIALLY DEFERRED)`,
    );
  });
  beforeEach(() => db.query(sql`DELETE FROM notes`));
  afterAll(() => db.close());

  test('rows have camelCase keys and plain values, and arrays are parameters', async () => {
    const [id, at] = [randomUUID(), new Date()];
    const rows = await db.query(sql`
      SELECT 9007199254740991 AS big_number, ${at}::timestamptz AS created_at, ${{ a_b: [1] }}::jsonb AS json,
             ${[id]}::uuid[] AS ids, 'USER' = ANY (${['USER', 'SYSTEM']}::message_role[]) AS is_listed`);
    expect(rows).toEqual([
      { bigNumber: Number.MAX_SAFE_INTEGER, createdAt: at, json: { a_b: [1] }, ids: [id], isListed: true },
    ]);
  });

  test.each([
    '2027-01-31T09:30:58Z',
    '2027-12-01T00:00:00.5Z',
    '1969-12-31T23:59:59.04Z',
    '2027-01-31T09:30:58.123999Z',
    '0050-01-31T09:30:58Z',
  ])('the timestamp %s is read to the millisecond', async (text) => {
    expect(await db.query(sql`SELECT ${text}::timestamptz AS time`)).toEqual([{ time: new Date(text) }]);
  });

  test.each([[[]], [['NULL']], [[null, '"a\\b", {c}']], [['', null, 'NULL', '"a\\b", {c}', '灯塔 🕯']]])(
    'a table of rows keeps the texts %j',
    async (texts: (string | null)[]) => {
      const table = buildRowTable(
        'given',
        { text: ['text', (text) => text], json: ['jsonb', (text) => ({ text })] },
        texts,
      );
      expect(await db.query(sql`SELECT * FROM ${table}`)).toEqual(
        texts.map((text) => ({ text, json: { text } })),
      );
    },
  );

  test('a transaction runs its statements in order, and signals after it commits', async () => {
    const wake = vi.fn<() => void>();
    const unlisten = db.signals.listen('notes', wake);
    const selectedRows = await db.transaction(async (tx) => {
      tx.write(buildInsert(1));
      tx.signal('notes');
      const rows = await tx.query(sql`SELECT id FROM notes`);
      expect(wake).not.toHaveBeenCalled();
      tx.write(buildInsert(2));
      return rows;
    });
    unlisten();
    expect(selectedRows).toEqual([{ id: 1 }]);
    expect(wake).toHaveBeenCalledOnce();
    expect(await listNoteIds()).toEqual([1, 2]);
  });

  test.each([
    ['a trailing write fails', '23505', async (tx) => tx.write(buildInsert(1))],
    ['a write fails before a query', '23505', (tx) => (tx.write(buildInsert(1)), tx.query(sql`SELECT 1`))],
    ['an error is caught', '23505', (tx) => tx.query(buildInsert(1)).catch(() => {})],
    ['a statement does not parse', '42601', async (tx) => [1, 2].forEach(() => tx.write(sql`SELEC`))],
    ['COMMIT fails', '23503', async (tx) => tx.write(sql`INSERT INTO notes VALUES (2, '', 99)`)],
    ['the work throws', 'MINE', () => Promise.reject({ code: 'MINE' })],
  ] as [string, string, Parameters<Database['transaction']>[0]][])(
    'nothing is stored or signalled when %s',
    async (_, code, fail) => {
      const wake = vi.fn<() => void>();
      const unlisten = db.signals.listen('notes', wake);
      const result = db.transaction(async (tx) => {
        tx.write(buildInsert(1));
        tx.signal('notes');
        await fail(tx);
        tx.write(buildInsert(3));
      });
      await expect(result).rejects.toMatchObject({ code });
      unlisten();
      expect(wake).not.toHaveBeenCalled();
      expect(await listNoteIds()).toEqual([]);
    },
  );

  test('a statement whose first uses were in a failed transaction still runs', async () => {
    const unpreparedStatement = sql`SELECT 'first use' AS text`;
    const result = db.transaction(async (tx) => {
      [unpreparedStatement, buildInsert(1), buildInsert(1)].forEach((statement) => tx.write(statement));
      await new Promise((resolve) => process.nextTick(resolve));
      tx.write(unpreparedStatement);
    });
    await expect(result).rejects.toMatchObject({ code: '23505' });
    expect(await db.query(unpreparedStatement)).toEqual([{ text: 'first use' }]);
  });

  test('a parameter that cannot be serialised fails its transaction alone', async () => {
    const buildSelect = (value: object) => sql`SELECT ${value}::jsonb AS value`;
    const result = db.transaction(async (tx) =>
      [buildInsert(1), buildSelect({ n: 1n })].forEach((s) => tx.write(s)),
    );
    await expect(result).rejects.toThrow('BigInt');
    expect(await listNoteIds()).toEqual([]);
    expect(await db.query(buildSelect({ n: 1 }))).toEqual([{ value: { n: 1 } }]);
  });

  test('a transaction cannot be used after its end', async () => {
    const leakedTransaction = await db.transaction(async (tx) => tx);
    expect(() => leakedTransaction.write(buildInsert(1))).toThrow('already ended');
  });

  test('text that PostgreSQL cannot hold is rejected or made well-formed', async () => {
    for (const statement of [
      buildInsert(1, 'a\0'),
      sql`SELECT ${{ a: '\0' }}::jsonb`,
      sql`SELECT ${{ a: '\ud800' }}::jsonb`,
    ]) {
      await expect(db.query(statement)).rejects.toMatchObject({ code: 'BAD_USER_INPUT' });
    }
    expect(await db.query(sql`SELECT ${'a\ud800'}::text AS text`)).toEqual([{ text: 'a\ufffd' }]);
  });

  test('JSON nested too deeply is rejected, and does not crash the database', async () => {
    const json = '['.repeat(200_000) + ']'.repeat(200_000);
    await expect(db.query(sql`SELECT ${json}::jsonb`)).rejects.toMatchObject({ code: 'BAD_USER_INPUT' });
  });

  test('Prisma gives the same error for U+0000', async () => {
    const data = { id: randomUUID(), name: 'a\0', email: 'nul@example.com' };
    await expect(db.prisma.user.create({ data })).rejects.toMatchObject({ code: 'BAD_USER_INPUT' });
  });

  test('statements given together share a round trip', async () => {
    const sendSpy =
      kind === 'embedded' ? vi.spyOn(Worker.prototype, 'postMessage') : vi.spyOn(Socket.prototype, '_writev');
    await db.transaction(async (tx) => {
      // Maintenance may have used the connection before this point.
      sendSpy.mockClear();
      tx.write(buildInsert(1));
      await Promise.all([tx.query(sql`SELECT 1`), tx.query(sql`SELECT 2`)]);
      tx.write(buildInsert(2));
      tx.signal('notes');
    });
    expect(sendSpy).toHaveBeenCalledTimes(2);
    sendSpy.mockRestore();
  });

  test('long text is stored compressed, and is read back unchanged', async () => {
    const body = 'A line that says much the same as the last. '.repeat(100_000);
    await db.query(buildInsert(1, body));
    const [row] = await db.query<{ body: string; size: number }>(
      sql`SELECT body, pg_column_size(body) AS size FROM notes`,
    );
    expect(row?.body === body).toBe(true);
    expect(row?.size).toBeLessThan(body.length / 10);
  });

  test('Prisma shares the database, also after one of its queries fails', async () => {
    const data = { id: randomUUID(), name: 'Owner', email: 'owner@example.com' };
    await db.prisma.user.create({ data });
    await expect(db.prisma.user.create({ data })).rejects.toMatchObject({ code: 'P2002' });
    expect(await listNoteIds()).toEqual([]);
    expect(await db.query(sql`SELECT name FROM users`)).toEqual([{ name: 'Owner' }]);
  });

  test('thousands of failed statements leave the database working', async () => {
    for (let n = 0; n < 2000; n++) await db.query(sql`SELECT 1 / ${0}`).catch(() => {});
    expect(await listNoteIds()).toEqual([]);
  });

  test('prepared statements are bounded', async () => {
    const [row] = await db.transaction((tx) => {
      for (let n = 0; n < 1200; n++) tx.write(sql`SELECT ${raw(String(n))}`);
      return tx.query<{ count: number }>(sql`SELECT count(*) FROM pg_prepared_statements`);
    });
    expect(row?.count).toBeGreaterThan(100);
    expect(row?.count).toBeLessThanOrEqual(1000);
  });
});
