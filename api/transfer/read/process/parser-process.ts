// Starts and reuses the child process that parses uploads. A worker thread would not isolate the
// server: an allocation that exceeds a worker's heap limit can abort the whole process.
import type { ChildProcess } from 'node:child_process';
import { getHeapStatistics } from 'node:v8';
import { ApiError } from '../../../lib/errors.ts';
import { startChildProcess } from '../../../lib/threads.ts';
import { describeMemoryLimit, OUT_OF_MEMORY_EXIT_CODE } from './protocol.ts';

const MiB = 2 ** 20;
/** The server's own use of its heap, including the young generation. */
const RESERVED_HEAP_BYTES = 192 * MiB;
const MIN_HEAP_BUDGET_BYTES = 48 * MiB;
/** Consecutive imports share one process, so that each does not wait for its startup. */
const IDLE_TIMEOUT_MS = 5000;

/** The heap limit of the parser, and the most that an import may hold in the server. */
export const HEAP_BUDGET_BYTES = Math.max(
  MIN_HEAP_BUDGET_BYTES,
  0.75 * (getHeapStatistics().heap_size_limit - RESERVED_HEAP_BYTES),
);

/**
 * Fails the whole import. It is not an `ImportParseError`, after which an import skips one attachment or
 * conversation and continues.
 */
export class ParserCrashError extends Error {}

let idleParser: { child: ChildProcess; timeout: NodeJS.Timeout } | undefined;

function takeIdleParser(): ChildProcess | undefined {
  const child = idleParser?.child;
  clearTimeout(idleParser?.timeout);
  idleParser = undefined;
  return child;
}

function killIdleParser(): void {
  takeIdleParser()?.kill('SIGKILL');
}

/** The caller has exclusive use of the process until it kills it or calls `releaseParser`. */
export function acquireParser(): ChildProcess {
  const child = takeIdleParser();
  if (!child?.connected) {
    return startChildProcess(new URL('parser-main', import.meta.url), [
      `--max-old-space-size=${Math.floor(HEAP_BUDGET_BYTES / MiB)}`,
      // By default, the garbage of earlier conversations grows to several times the size of the largest one.
      '--max-semi-space-size=4',
      '--heap-growing-percent=20',
    ]);
  }
  child.ref();
  child.channel?.ref();
  return child;
}

export function releaseParser(child: ChildProcess): void {
  killIdleParser();
  child.unref();
  child.channel?.unref();
  idleParser = { child, timeout: setTimeout(killIdleParser, IDLE_TIMEOUT_MS).unref() };
}

/** The error for a parser that exited during an import. Only code `INTERNAL` is retried. */
export function createExitError(exitCode: number | null, signal: NodeJS.Signals | null): Error {
  // A terminal or a service manager sends these to all of the server's processes.
  if (signal === 'SIGINT' || signal === 'SIGTERM' || signal === 'SIGHUP')
    return new ApiError('INTERNAL', `The import's parser process was stopped by ${signal}.`);
  // V8 aborts or traps when an allocation fails, and the OOM killer sends SIGKILL.
  if (signal !== null || exitCode === OUT_OF_MEMORY_EXIT_CODE)
    return new ParserCrashError(`Parsing the file ${describeMemoryLimit(HEAP_BUDGET_BYTES)}`);
  return new Error(`The import's parser process exited with code ${exitCode}.`);
}
