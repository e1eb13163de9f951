import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';
import { getRunDirectory } from '../support/run-directory.ts';
import { RECORDS_VARIABLE } from './records.ts';

declare module 'vitest' {
  interface ProvidedContext {
    isFullRun: boolean;
  }
}

/** Enables the recorder under vitest only, so that benchmarks measure the unmodified server. */
export async function setup(project: TestProject) {
  process.env[RECORDS_VARIABLE] ??= join(getRunDirectory(), 'statement-records');
  mkdirSync(process.env[RECORDS_VARIABLE], { recursive: true });

  const { vitest } = project;
  const fileCount = (await vitest.globTestSpecifications()).length;
  const { testNamePattern, shard } = vitest.config;
  project.provide('isFullRun', vitest.state.getPaths().length === fileCount && !testNamePattern && !shard);
}
