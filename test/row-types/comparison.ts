import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import type { QueryCall, RowField } from './query-calls.ts';
import type { ResultColumn, StatementRecord } from './records.ts';

const {
  BOOL,
  BYTEA,
  DATE,
  FLOAT4,
  FLOAT8,
  INT2,
  INT4,
  INT8,
  INTERVAL,
  JSON: JSON_TEXT,
  JSONB,
  OID,
  TIMESTAMP,
  TIMESTAMPTZ,
} = pg.types.builtins;

/**
 * What the driver parses each type to. Any other type, including `numeric` and an array of enums, stays a
 * string. `pg.types.builtins` has no array types, so their OIDs are those in `pg_type`.
 */
const TYPE_OIDS_BY_VALUE_TYPE: Record<string, number[]> = {
  boolean: [BOOL],
  number: [INT2, INT4, INT8, FLOAT4, FLOAT8, OID],
  Date: [DATE, TIMESTAMP, TIMESTAMPTZ],
  Buffer: [BYTEA],
  object: [INTERVAL],
  json: [JSON_TEXT, JSONB, 199, 3807],
  'boolean[]': [1000],
  'Buffer[]': [1001],
  'number[]': [1005, 1007, 1021, 1022, 1028, 1231],
  'string[]': [1009, 1014, 1015, 1016, 2951],
  'Date[]': [1115, 1182, 1185],
};

function getValueType(typeOid: number) {
  return Object.entries(TYPE_OIDS_BY_VALUE_TYPE).find(([, oids]) => oids.includes(typeOid))?.[0] ?? 'string';
}

function* compareField(name: string, { isOptional, valueTypes }: RowField, column: ResultColumn | undefined) {
  if (!column) {
    if (!isOptional) yield `${name} is not a result column`;
    return;
  }
  if (valueTypes.has('unknown')) return;
  const declaredType = [...valueTypes].join(' | ');
  const valueType = getValueType(column.typeOid);
  // PostgreSQL does not describe the contents of a JSON value.
  if (valueType !== 'json' && !valueTypes.has(valueType))
    yield `${name} is declared as ${declaredType}, but its column is read as ${valueType}`;
  if (column.wasNull && !valueTypes.has('null')) yield `${name} is declared as ${declaredType}, but was null`;
}

function filterRecords({ file, callIndex }: QueryCall, records: StatementRecord[]) {
  return records.filter((record) => record.file === file && record.callIndex === callIndex);
}

export function readRecords(directory: string): StatementRecord[] {
  return readdirSync(directory).flatMap((name) =>
    // The last element is empty, or a line that SIGKILL truncated.
    readFileSync(join(directory, name), 'utf8')
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line)),
  );
}

/** Returns a message for each difference between a call's row type and a statement that it executed. */
export function findMismatches(calls: QueryCall[], records: StatementRecord[]) {
  return calls.flatMap((call) => {
    const { file, line, fields } = call;
    if (!fields) return `${file}:${line}: the row type depends on a type parameter`;
    const messages = filterRecords(call, records).flatMap(({ columns }) =>
      // Of two columns with one name, the row has the last.
      [...fields].flatMap(([name, field]) => [
        ...compareField(
          name,
          field,
          columns.findLast(({ key }) => key === name),
        ),
      ]),
    );
    return [...new Set(messages)].map((message) => `${file}:${line}: ${message}`);
  });
}

export function findUnexecutedCalls(calls: QueryCall[], records: StatementRecord[]) {
  return calls
    .filter((call) => filterRecords(call, records).length === 0)
    .map(({ file, line }) => `${file}:${line}`);
}
