// Runs after all other test files, whose statements it checks.
import { expect, inject, test } from 'vitest';
import { resolvePackagePath } from '../../api/lib/package.ts';
import { findMismatches, findUnexecutedCalls, readRecords } from './comparison.ts';
import { readQueryCalls } from './query-calls.ts';
import { RECORDS_VARIABLE } from './records.ts';

const calls = readQueryCalls(resolvePackagePath('tsconfig.json'));
const records = readRecords(process.env[RECORDS_VARIABLE]!);

test('the result columns of each executed statement match its row type', () => {
  expect(calls).not.toEqual([]);
  expect(findMismatches(calls, records)).toEqual([]);
});

test.runIf(inject('isFullRun'))('each call that has a row type is executed by a test', () => {
  expect(findUnexecutedCalls(calls, records)).toEqual([]);
});
