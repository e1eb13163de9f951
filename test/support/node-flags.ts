/** For the processes of a vitest run, but not of a benchmark. */
export const SHORT_LIVED_PROCESS_FLAGS = [
  // Optimising PGlite's WebAssembly takes seconds of CPU time, which a test does not run long enough to recover.
  '--no-wasm-dynamic-tiering',
  '--no-wasm-tier-up',
  '--wasm-lazy-validation',
  // The values that the server sets. A flag that changes at run time invalidates the compile cache.
  '--heap-growing-percent=50',
  '--wasm-tiering-budget=1000000',
  '--wasm-num-compilation-tasks=1',
];
