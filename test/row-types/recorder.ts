import { appendFileSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { threadId } from 'node:worker_threads';
import type { Database, Queryable } from '../../api/db/database.ts';
import type * as OpenModule from '../../api/db/open.ts';
import type { RoundTrip } from '../../api/db/round-trip.ts';
import { findQueryCallOffsets, RECORDS_VARIABLE, type CallSite, type StatementRecord } from './records.ts';

const PACKAGE_ROOT = join(import.meta.dirname, '../..');
const recordsPath = join(process.env[RECORDS_VARIABLE]!, `${process.pid}-${threadId}.jsonl`);

const fieldsByText = new Map<string, { name: string; dataTypeID: number }[]>();
const callSitesByFrame = new Map<string, CallSite | undefined>();
const recordsByCallSite = new Map<CallSite, Map<string, StatementRecord>>();
let isInstalled = false;

/** Returns undefined for a stack frame outside `api` and `dist/api`. */
function parseCallSite(frame: string): CallSite | undefined {
  const [, location, line] = frame.match(/^\s*at (?:.*? \()?(.+):(\d+):\d+\)?$/) ?? [];
  if (!location) return undefined;
  const path = location.startsWith('file:') ? fileURLToPath(location) : location;
  const file = relative(PACKAGE_ROOT, path)
    .replaceAll('\\', '/')
    .replace(/^dist\/(.*)\.js$/, '$1.ts');
  if (!file.startsWith('api/')) return undefined;
  const codeThroughCall = readFileSync(path, 'utf8').split('\n', Number(line)).join('\n');
  return { file, callIndex: findQueryCallOffsets(codeThroughCall).length - 1 };
}

/** Reads `Error.stack`, to which vitest applies source maps. It does not apply them to `util.getCallSites`. */
function getCallSite(callee: Function) {
  const trace = { stack: '' };
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 1;
  Error.captureStackTrace(trace, callee);
  Error.stackTraceLimit = stackTraceLimit;
  return callSitesByFrame.getOrInsertComputed(trace.stack.split('\n')[1] ?? '', parseCallSite);
}

/** Appends a record for a new statement or a newly null column. It is synchronous because tests use SIGKILL. */
function recordResult(callSite: CallSite, text: string, rows: Record<string, unknown>[]) {
  const records = recordsByCallSite.getOrInsertComputed(callSite, () => new Map());
  let hasChanged = !records.has(text);
  const record = records.getOrInsertComputed(text, () => ({
    ...callSite,
    text,
    columns: (fieldsByText.get(text) ?? []).map(({ name, dataTypeID }) => ({
      key: name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase()),
      typeOid: dataTypeID,
      wasNull: false,
    })),
  }));
  for (const column of record.columns) {
    if (!column.wasNull && rows.some((row) => row[column.key] === null)) column.wasNull = hasChanged = true;
  }
  if (hasChanged) appendFileSync(recordsPath, `${JSON.stringify(record)}\n`);
}

function wrapQuery(query: Queryable['query']): Queryable['query'] {
  return function runRecordedQuery<Row>(statement: Parameters<typeof query>[0]) {
    const callSite = getCallSite(runRecordedQuery);
    const result = query<Row>(statement);
    if (callSite) {
      void result.then(
        (rows) => recordResult(callSite, statement.text, rows as Record<string, unknown>[]),
        // The caller handles the rejection of `result`.
        () => {},
      );
    }
    return result;
  };
}

function wrapDatabase(db: Database): Database {
  return {
    ...db,
    query: wrapQuery(db.query.bind(db)),
    urgentQuery: wrapQuery(db.urgentQuery.bind(db)),
    transaction: (work, options) =>
      db.transaction((tx) => work(Object.assign(tx, { query: wrapQuery(tx.query.bind(tx)) })), options),
  };
}

function recordRowDescriptions({ prototype }: typeof RoundTrip) {
  // oxlint-disable-next-line typescript/unbound-method -- it is called with `this` below
  const { handleRowDescription } = prototype;
  prototype.handleRowDescription = function (message) {
    fieldsByText.set(this.statements[this.results.length]!.text, message.fields);
    handleRowDescription.call(this, message);
  };
}

/**
 * Returns the exports of `api/db/open.ts`, changed to open databases that record their statements. A vitest
 * worker calls it again for each test file.
 */
export function installRecorder(openModule: typeof OpenModule, roundTripClass: typeof RoundTrip) {
  if (!isInstalled) recordRowDescriptions(roundTripClass);
  isInstalled = true;
  return {
    ...openModule,
    openDatabase: (...args) => openModule.openDatabase(...args).then(wrapDatabase),
    openConfiguredDatabase: (...args) => openModule.openConfiguredDatabase(...args).then(wrapDatabase),
  } satisfies typeof OpenModule;
}
