// V8 flags for PGlite's WebAssembly. They apply to the whole process.
import { setFlagsFromString } from 'node:v8';

/**
 * V8 compiles a WebAssembly function on its first call, and optimises it once it is hot. Functions first
 * called during `work` are never optimised, which saves CPU time and memory in a module that runs once.
 */
export async function withoutWasmTierUp<Result>(work: () => Promise<Result>): Promise<Result> {
  setFlagsFromString('--wasm-tier-up-filter=0');
  try {
    return await work();
  } finally {
    setFlagsFromString('--wasm-tier-up-filter=-1');
  }
}

/**
 * Optimises functions early, because a request spends little time in each of many. Compiling one at a time
 * lowers peak memory.
 */
export function configureWasmTierUp(): void {
  setFlagsFromString('--wasm-tiering-budget=1000000');
  setFlagsFromString('--wasm-num-compilation-tasks=1');
}
