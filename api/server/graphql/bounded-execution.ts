import {
  getOperationAST,
  GraphQLError,
  OperationTypeNode,
  type ExecutionArgs,
  type ExecutionResult,
} from 'graphql';
import type { CompiledQuery } from 'graphql-jit';
import { ApiError } from '../../lib/errors.ts';
import { estimateJsonBytes } from '../../lib/json-size.ts';
import { OperationBudget } from '../../lib/read-budget.ts';
import type { RequestContext } from '../../schema/request-context.ts';

/** A response up to this size never waits for its caller's other responses. */
const MAX_UNRESERVED_BYTES = 16 * 1024;

/** Gives the resolvers of the next execution a new budget. */
export function attachBudget({ contextValue }: ExecutionArgs): OperationBudget {
  const context = contextValue as RequestContext & { readBudget: OperationBudget };
  return (context.readBudget = new OperationBudget(context.viewer?.userId ?? 'anonymous'));
}

/** Executes `compiled`. If `budget` is exceeded, the whole result is replaced with that one error. */
export async function executeWithinBudget(
  compiled: CompiledQuery,
  rootValue: unknown,
  { contextValue, variableValues, document, operationName }: ExecutionArgs,
  budget: OperationBudget,
): Promise<ExecutionResult> {
  try {
    const pendingResult = compiled.query(rootValue, contextValue, variableValues);
    const result = pendingResult instanceof Promise ? await pendingResult : pendingResult;
    if (budget.error) throw budget.error;
    const byteCount = estimateJsonBytes(result.data, budget.maxBytes);
    if (byteCount > MAX_UNRESERVED_BYTES) await budget.reserveResponse(byteCount);
    budget.finish();
    return result;
  } catch (error) {
    budget.release();
    if (!budget.error || error !== budget.error) throw error;
    const isMutation = getOperationAST(document, operationName)?.operation === OperationTypeNode.MUTATION;
    const message = budget.error.message + (isMutation ? ' Mutations that ran are not rolled back.' : '');
    const originalError = new ApiError(budget.error.code, message);
    return { data: null, errors: [new GraphQLError(message, { originalError })] };
  }
}
