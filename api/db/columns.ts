import type { RowWriter } from './database.ts';
import { raw, sql, Sql } from './sql.ts';
import { encodeTextArray } from './text-array.ts';

/**
 * For each column: its SQL type, which must not be bytea or an array, and a function that reads it from a
 * row.
 */
export type Columns<Row> = Record<string, [type: string, value: (row: Row, index: number) => unknown]>;

const SENT_AS_TEXT = new Set(['text', 'json', 'jsonb']);

/** A `VALUES` list costs half as much as `unnest`, but each row count needs a prepared statement of its own. */
const MAX_VALUES_ROWS = 2;

function buildCast(type: string, suffix = ''): string {
  return `${SENT_AS_TEXT.has(type) ? `::text${suffix}` : ''}::${type}${suffix}`;
}

function toTextValue(value: unknown): string | null {
  return typeof value === 'string' ? value : value == null ? null : JSON.stringify(value);
}

function encodeArray(type: string, values: unknown[]): Buffer | string {
  if (SENT_AS_TEXT.has(type)) return encodeTextArray(values.map(toTextValue));
  // Ids, numbers, enum labels and timestamps have the same syntax in JSON and in an array literal. This is
  // faster than the driver, which escapes each element.
  return `{${JSON.stringify(values).slice(1, -1)}}`;
}

function selectValues<Row>(definitions: Columns<Row>[string][], rows: readonly Row[]): Sql {
  const strings = ['VALUES ('];
  const values: unknown[] = [];
  for (const [rowIndex, row] of rows.entries()) {
    const rowEnd = rowIndex === rows.length - 1 ? ')' : '), (';
    for (const [index, [type, getValue]] of definitions.entries()) {
      strings.push(buildCast(type) + (index === definitions.length - 1 ? rowEnd : ', '));
      values.push(toTextValue(getValue(row, rowIndex)));
    }
  }
  return new Sql(strings, values);
}

/** In a select list, unlike in `FROM`, `unnest` does not copy its rows to a temporary store. */
function selectUnnested<Row>(definitions: Columns<Row>[string][], rows: readonly Row[]): Sql {
  const casts = definitions.map(
    ([type], index) => buildCast(type, '[]') + (index === definitions.length - 1 ? ')' : '), unnest('),
  );
  return new Sql(
    ['SELECT unnest(', ...casts],
    definitions.map(([type, getValue]) => encodeArray(type, rows.map(getValue))),
  );
}

function selectRows<Row>(columns: Columns<Row>, rows: readonly Row[]): Sql {
  const select = rows.length > 0 && rows.length <= MAX_VALUES_ROWS ? selectValues : selectUnnested;
  return select(Object.values(columns), rows);
}

/** Builds a table of `rows` for a `FROM` clause. */
export function buildRowTable<Row>(alias: string, columns: Columns<Row>, rows: readonly Row[]): Sql {
  return sql`(${selectRows(columns, rows)}) AS ${raw(`${alias} (${joinColumnNames(columns)})`)}`;
}

export function buildBulkInsert<Row>(table: string, columns: Columns<Row>, rows: readonly Row[]): Sql {
  return sql`INSERT INTO ${raw(`${table} (${joinColumnNames(columns)})`)} ${selectRows(columns, rows)}`;
}

export function createInsertWriter<Row>(table: string, columns: Columns<Row>): RowWriter<Row> {
  return (tx, rows) => tx.write(buildBulkInsert(table, columns, rows));
}

function joinColumnNames<Row>(columns: Columns<Row>): string {
  return Object.keys(columns).join(', ');
}

/**
 * Returns a writer that applies `assignments` to the row of `table` that each input row identifies by `keyColumns`.
 * The input is named `given`. The rows must be locked, and different. Matching by `ctid` leaves the planner one
 * plan, with an index lookup for each row.
 */
export function createUpdateWriter<Row>(
  table: string,
  columns: Columns<Row>,
  keyColumns: string[],
  assignments: string,
): RowWriter<Row> {
  const keyCondition = keyColumns.map((name) => `${name} = given.${name}`).join(' AND ');
  const update = raw(`UPDATE ${table} SET ${assignments}`);
  const match = raw(
    `LATERAL (SELECT ctid FROM ${table} WHERE ${keyCondition} LIMIT 1) found WHERE ${table}.ctid = found.ctid`,
  );
  return (tx, rows) => tx.write(sql`${update} FROM ${buildRowTable('given', columns, rows)}, ${match}`);
}
