import type { ModelCapabilities as SdkCapabilities } from '@ai-sdk/provider';
import { REASONING_EFFORTS, type ReasoningEffort, type Sampling } from '../../domain/generation.ts';
import { isObject, type Json, type JsonObject } from '../../lib/json.ts';
import type { ModelCapabilities } from '../model.ts';

/** Converts a catalog's effort levels. MAX stands for the highest level above `high`. */
export function toReasoningEfforts(levels: readonly string[]): ReasoningEffort[] {
  return REASONING_EFFORTS.filter(
    (effort) => levels.includes(effort.toLowerCase()) || (effort === 'MAX' && levels.includes('xhigh')),
  );
}

/** Converts an entry of an SDK model catalog. Unknown and conditional features count as supported. */
export function toModelCapabilities(
  { inputs, objectGeneration, tools, sampling }: NonNullable<SdkCapabilities['language']>,
  reasoningEfforts: ReasoningEffort[],
  unsupportedSettings: (keyof Sampling)[],
): ModelCapabilities {
  return {
    reasoningEfforts,
    structuredOutput: objectGeneration !== false,
    tools: tools.usage !== false,
    images: inputs.image !== false,
    unsupportedSettings: [
      ...(['temperature', 'topP'] as const).filter((name) => sampling[name] === false),
      ...unsupportedSettings,
    ],
  };
}

/** Returns the arguments of a provider tool whose option is `true` or an object, or else undefined. */
export function toProviderToolArguments(option: Json | undefined): JsonObject | undefined {
  if (option === true) return {};
  return isObject(option) ? option : undefined;
}
