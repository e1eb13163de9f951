import type { ReasoningEffort, SamplingInput, ToolChoice } from '../../generated.ts';
import type { GetFormValue } from '../../lib/ui/Form.tsx';
import { parseStopSequences } from './stop-sequences.ts';

export const NUMERIC_SETTINGS = [
  { name: 'temperature', min: 0, max: 2, step: 'any' },
  { name: 'topP', min: 0, max: 1, step: 'any' },
  { name: 'topK', min: 0 },
  { name: 'minP', min: 0, max: 1, step: 'any' },
  { name: 'maxOutputTokens', min: 1 },
  { name: 'frequencyPenalty', min: -2, max: 2, step: 'any' },
  { name: 'presencePenalty', min: -2, max: 2, step: 'any' },
  { name: 'seed' },
] as const;

/** One `select` sets both `toolChoice` and `toolName`. This prefix marks its values that are tool names. */
const TOOL_NAME_PREFIX = 'tool:';

export function formatToolChoice({ toolChoice, toolName }: SamplingInput): string {
  return toolName ? TOOL_NAME_PREFIX + toolName : (toolChoice ?? '');
}

function parseToolChoice(value: string): SamplingInput {
  return value.startsWith(TOOL_NAME_PREFIX)
    ? { toolChoice: null, toolName: value.slice(TOOL_NAME_PREFIX.length) }
    : { toolChoice: (value as ToolChoice | '') || null, toolName: null };
}

/** Reads the controls of `SamplingFields`. A blank or absent control gives null, which resets its setting. */
export function readSampling(getValue: GetFormValue): SamplingInput {
  const parseField = <Value>(name: string, parse: (value: string) => Value): Value | null =>
    getValue(name).trim() ? parse(getValue(name)) : null;
  return {
    ...Object.fromEntries(NUMERIC_SETTINGS.map(({ name }) => [name, parseField(name, Number)])),
    ...parseToolChoice(getValue('toolChoice')),
    stop: parseStopSequences(getValue('stop')),
    reasoningEffort: parseField('reasoningEffort', (value) => value as ReasoningEffort),
    responseSchema: parseField<unknown>('responseSchema', JSON.parse),
    providerOptions: parseField<unknown>('providerOptions', JSON.parse),
  };
}
