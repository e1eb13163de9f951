import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { expect, test } from 'vitest';
import { createTempDirectory } from '../support/databases.ts';
import { findMismatches, findUnexecutedCalls } from './comparison.ts';
import { readQueryCalls } from './query-calls.ts';

const { INT8, NUMERIC, TEXT, TIMESTAMPTZ } = pg.types.builtins;

const directory = createTempDirectory('row-types');
writeFileSync(join(directory, 'tsconfig.json'), '{ "compilerOptions": { "strict": true, "types": [] } }');
writeFileSync(
  join(directory, 'calls.ts'),
  `declare const db: { query<Row = never>(): Promise<Row[]> };
   db.query<{ rowCount: number; title: string | null; createdAt?: Date }>();
   db.query();
   const readInferredRows = (): Promise<{ id: string }[]> => db.query();
   const readGenericRows = <Row>() => db.query<Row & { id: string }>();`,
);
const calls = readQueryCalls(join(directory, 'tsconfig.json'));

const createColumn = (key, typeOid, wasNull = false) => ({ key, typeOid, wasNull });
const createRecords = (columns) => [{ file: 'calls.ts', callIndex: 0, text: '', columns }];
const [rowCount, title] = [createColumn('rowCount', INT8), createColumn('title', TEXT, true)];

test('accepts matching columns, with or without an optional field', () => {
  for (const columns of [
    [rowCount, title],
    [rowCount, title, createColumn('createdAt', TIMESTAMPTZ)],
  ])
    expect(findMismatches([calls[0]], createRecords(columns))).toEqual([]);
});

test.for([
  ['a missing column', [title], 'rowCount is not a result column'],
  [
    'a wrong type',
    [createColumn('rowCount', NUMERIC), title],
    'rowCount is declared as number, but its column is read as string',
  ],
  [
    'a wrong nullability',
    [createColumn('rowCount', INT8, true), title],
    'rowCount is declared as number, but was null',
  ],
] as const)('reports %s', ([, columns, message]) => {
  expect(findMismatches([calls[0]], createRecords(columns))).toEqual([`calls.ts:2: ${message}`]);
});

test('reports a generic row type', () => {
  expect(findMismatches(calls, [])).toEqual(['calls.ts:5: the row type depends on a type parameter']);
});

test('reports unexecuted calls, including one whose row type is inferred', () => {
  expect(findUnexecutedCalls(calls, createRecords([]))).toEqual(['calls.ts:4', 'calls.ts:5']);
});
