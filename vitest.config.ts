import { globSync, readFileSync } from 'node:fs';
import { defineConfig } from 'vitest/config';
import { SHORT_LIVED_PROCESS_FLAGS } from './test/support/node-flags.ts';

const ALL_TESTS = 'test/**/*.test.{ts,tsx}';
const ROW_TYPES_TEST = 'test/row-types/statements.test.ts';

// Files share their worker's loaded modules, except those that replace a module.
const MODULE_MOCKING_TESTS = globSync(ALL_TESTS, { cwd: import.meta.dirname })
  .map((path) => path.replaceAll('\\', '/'))
  .filter((path) => /\bvi\.(mock|doMock)\(/.test(readFileSync(new URL(path, import.meta.url), 'utf8')));

export default defineConfig({
  // Vite would pick graphql's ES build and Node its CommonJS one, and two copies mask every error.
  resolve: { alias: [{ find: /^graphql$/, replacement: 'graphql/index.js' }] },
  test: {
    projects: [
      {
        extends: true,
        test: {
          name: 'shared',
          include: [ALL_TESTS],
          exclude: [ROW_TYPES_TEST, ...MODULE_MOCKING_TESTS],
          isolate: false,
        },
      },
      { extends: true, test: { name: 'isolated', include: MODULE_MOCKING_TESTS } },
      { extends: true, test: { name: 'row-types', include: [ROW_TYPES_TEST], sequence: { groupOrder: 1 } } },
    ],
    globalSetup: ['test/support/run-directory.ts', 'test/support/build.ts', 'test/row-types/global-setup.ts'],
    setupFiles: ['test/row-types/vitest-setup.ts'],
    maxWorkers: 3,
    execArgv: SHORT_LIVED_PROCESS_FLAGS,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 20_000, interval: 25 } },
  },
});
