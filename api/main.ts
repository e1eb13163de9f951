#!/usr/bin/env node
import { createProgram } from './cli/program.ts';
import { ApiError, OperatorError } from './lib/errors.ts';

const args = process.argv.slice(2);
try {
  await createProgram().parseAsync(args.length > 0 ? args : ['--help'], { from: 'user' });
} catch (error) {
  console.error(error instanceof OperatorError || error instanceof ApiError ? error.message : error);
  process.exitCode = 1;
}
// Exits once stdout is flushed, without waiting for open ports, sockets or timers.
process.stdout.write('', () => process.exit());
