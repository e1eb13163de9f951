// V8's defaults size the heap by the machine's memory, which doubles a server's resident memory.
import { setFlagsFromString } from 'node:v8';

const RELAUNCH_DISABLING_FLAG = /--max[-_]semi[-_]space[-_]size|--inspect/;
const MAX_SEMI_SPACE_MIB = 8;
const HEAP_GROWTH_PERCENT = 50;

/**
 * Replaces this process with one that has the same PID and arguments, and a smaller young generation. V8 reads
 * that limit only at startup.
 *
 * Returns if the operator has set the limit, or on Windows. Also returns if the process has an inspector or an IPC
 * channel, as under a process manager, because `execve` would close it.
 */
export function relaunchWithSemiSpaceLimit(): void {
  const { execPath, execArgv, argv, env } = process;
  const isDisabled = [...execArgv, env.NODE_OPTIONS ?? ''].some((flags) =>
    RELAUNCH_DISABLING_FLAG.test(flags),
  );
  if (isDisabled || process.platform === 'win32' || process.channel) return;
  const heapFlag = `--max-semi-space-size=${MAX_SEMI_SPACE_MIB}`;
  process.execve?.(execPath, [execPath, heapFlag, ...execArgv, ...argv.slice(1)]);
}

/** Starts a full garbage collection once the heap exceeds its live size by `HEAP_GROWTH_PERCENT`. V8's default is 300. */
export function limitHeapGrowth(): void {
  setFlagsFromString(`--heap-growing-percent=${HEAP_GROWTH_PERCENT}`);
}
