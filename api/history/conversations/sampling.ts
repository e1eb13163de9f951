import { z } from 'zod';
import { REASONING_EFFORTS, TOOL_CHOICES, type Sampling } from '../../domain/generation.ts';
import { createInputError, type ApiError } from '../../lib/errors.ts';
import { findSchemaProblem, type SchemaProblem } from '../../lib/json-schema/definition.ts';
import type { JsonObject } from '../../lib/json.ts';
import { assertInputAtMost, LIMITS } from '../../lib/limits.ts';
import { assertJsonDepth } from '../../lib/validation.ts';
import { describeIssue } from '../../lib/validation-messages.ts';

/** An omitted field is unchanged, and null resets a field. `mergeSampling` validates the values. */
export type SamplingChanges = { [Name in keyof Sampling]?: unknown };

const JSON_OBJECT_SCHEMA = z.record(z.string(), z.unknown());

const SAMPLING_SCHEMA = z
  .object({
    temperature: z.number().min(0).max(2),
    topP: z.number().min(0).max(1),
    topK: z.int().min(0),
    minP: z.number().min(0).max(1),
    maxOutputTokens: z.int().min(1),
    frequencyPenalty: z.number().min(-2).max(2),
    presencePenalty: z.number().min(-2).max(2),
    seed: z.int(),
    stop: z.array(z.string().min(1).max(LIMITS.nameLength)).max(16),
    reasoningEffort: z.enum(REASONING_EFFORTS),
    toolChoice: z.enum(TOOL_CHOICES),
    toolName: z.string().min(1).max(LIMITS.nameLength),
    responseSchema: JSON_OBJECT_SCHEMA,
    providerOptions: z.record(z.string(), JSON_OBJECT_SCHEMA),
  } satisfies Record<keyof Sampling, z.ZodType>)
  .partial();

function createSamplingError({ path, message }: SchemaProblem, ...parentKeys: string[]): ApiError {
  const fullPath = ['sampling', ...parentKeys, ...path];
  return createInputError(`${fullPath.join('.')}: ${message}.`, z.core.toDotPath(fullPath));
}

function assertJsonWithinLimits(inputPath: string, value: JsonObject, maxBytes: number): void {
  assertJsonDepth(inputPath, value, LIMITS.settingDepth);
  assertInputAtMost(inputPath, Buffer.byteLength(JSON.stringify(value)), maxBytes, 'bytes');
}

function assertSamplingValid(values: object): asserts values is Sampling {
  const issue = SAMPLING_SCHEMA.safeParse(values, { error: describeIssue }).error?.issues[0];
  if (issue) throw createSamplingError(issue);
  const { responseSchema, providerOptions } = values as Sampling;
  if (providerOptions)
    assertJsonWithinLimits('sampling.providerOptions', providerOptions, LIMITS.providerOptionsBytes);
  if (!responseSchema) return;
  assertJsonWithinLimits('sampling.responseSchema', responseSchema, LIMITS.responseSchemaBytes);
  const problem = findSchemaProblem(responseSchema);
  if (problem) throw createSamplingError(problem, 'responseSchema');
}

/** Validates `changes` and applies them to `current`, which is not validated again. */
export function mergeSampling(changes: SamplingChanges, current: Sampling): Sampling {
  const provided = Object.fromEntries(Object.entries(changes).filter(([, value]) => value != null));
  assertSamplingValid(provided);
  const kept = Object.entries(current).filter(([name]) => changes[name as keyof Sampling] !== null);
  return { ...Object.fromEntries(kept), ...provided };
}
