import { once } from 'node:events';
import { parentPort } from 'node:worker_threads';
import { validate } from '@cfworker/json-schema';
import { exceedsDepth, type Json } from '../json.ts';
import { LIMITS } from '../limits.ts';
import type { ConformanceTask } from './conformance.ts';

/** Enough for the errors of all ancestors of the deepest value, which precede its own error. */
const MAX_ERRORS = 4 * LIMITS.jsonDepth;
const MAX_PROBLEM_LENGTH = 1000;

function findProblem({ document, schema }: ConformanceTask): string | undefined {
  const value = JSON.parse(document) as Json;
  if (exceedsDepth(value, LIMITS.jsonDepth)) return `is nested more than ${LIMITS.jsonDepth} levels deep.`;
  const { valid, errors } = validate(value, schema, { maxErrors: MAX_ERRORS });
  if (valid) return undefined;
  // An error that has no error below it is a cause. The others only report that a subschema failed.
  const { instanceLocation, error } = errors.find(
    ({ keywordLocation }, index) => !errors[index + 1]?.keywordLocation.startsWith(`${keywordLocation}/`),
  )!;
  return `does not conform to the schema at ${instanceLocation}: ${error}`;
}

function describeFailure(error: Error): string {
  return `${error instanceof SyntaxError ? 'is not valid JSON' : 'could not be validated'}: ${error.message}`;
}

parentPort!.postMessage('ready');
const [task] = (await once(parentPort!, 'message')) as [ConformanceTask];
const problem = await Promise.try(findProblem, task).catch(describeFailure);
parentPort!.postMessage(problem?.slice(0, MAX_PROBLEM_LENGTH));
