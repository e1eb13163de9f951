// Values are saved in PostgreSQL's text format, which round-trips every type exactly.
import { buildRowTable, type Columns } from '../db/columns.ts';
import type { Queryable } from '../db/database.ts';
import { raw, sql } from '../db/sql.ts';
import { quoteIdentifier, type Column, type Table } from './catalog.ts';

export type TextRow = (string | null)[];

const KEYS_PER_FETCH = 2000;
const BATCH_BYTES = 2 * 2 ** 20;

/** Measures the text size, because compression can make the stored size 100 times smaller. */
function buildSizeExpression({ name }: Column): string {
  return `coalesce(octet_length(${quoteIdentifier(name)}::text), 0)`;
}

function* groupIntoBatches(keys: { tupleId: string; size: number }[]): Generator<string[]> {
  let batch: string[] = [];
  let bytes = 0;
  for (const { tupleId, size } of keys) {
    batch.push(tupleId);
    bytes += size;
    if (bytes < BATCH_BYTES) continue;
    yield batch;
    [batch, bytes] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

/**
 * Reads the rows that do not match `exclusionCondition`, in batches of about `BATCH_BYTES`. `tx` must use one
 * snapshot.
 */
export async function* readRows(
  tx: Queryable,
  table: Table,
  exclusionCondition = 'false',
): AsyncGenerator<TextRow[]> {
  const tableName = raw(quoteIdentifier(table.name));
  const values = raw(table.columns.map(({ name }) => `${quoteIdentifier(name)}::text`).join(', '));
  await tx.query(sql`
    DECLARE backup NO SCROLL CURSOR FOR
    SELECT ctid::text AS tuple_id, ${raw(table.columns.map(buildSizeExpression).join(' + '))} AS size
    FROM ${tableName} WHERE NOT (${raw(exclusionCondition)})`);
  for (;;) {
    const keys = await tx.query<{ tupleId: string; size: number }>(
      raw(`FETCH ${KEYS_PER_FETCH} FROM backup`),
    );
    if (keys.length === 0) break;
    for (const tupleIds of groupIntoBatches(keys)) {
      const rows = await tx.query<{ cells: TextRow }>(
        sql`SELECT json_build_array(${values}) AS cells FROM ${tableName} WHERE ctid = ANY (${tupleIds}::tid[])`,
      );
      yield rows.map(({ cells }) => cells);
    }
  }
  await tx.query(sql`CLOSE backup`);
}

/** `columnNames` gives the order of the values in each of `rows`. */
export async function writeRows(
  db: Queryable,
  table: Table,
  columnNames: string[],
  rows: TextRow[],
): Promise<void> {
  const inputColumns: Columns<TextRow> = Object.fromEntries(
    table.columns.map(({ name }) => {
      const index = columnNames.indexOf(name);
      return [quoteIdentifier(name), ['text', (row) => row[index]]];
    }),
  );
  const values = table.columns.map(({ name, type }) => `${quoteIdentifier(name)}::${type}`);
  await db.query(sql`
    INSERT INTO ${raw(quoteIdentifier(table.name))} (${raw(Object.keys(inputColumns).join(', '))}) OVERRIDING SYSTEM VALUE
    SELECT ${raw(values.join(', '))} FROM ${buildRowTable('input', inputColumns, rows)}`);
}
