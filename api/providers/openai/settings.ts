// Maps `Sampling` to request fields, and omits the settings that the server lacks or has rejected.
import { REASONING_EFFORTS, type ReasoningEffort, type Sampling } from '../../domain/generation.ts';
import type { JsonObject } from '../../lib/json.ts';
import type { ModelTarget } from '../adapter.ts';
import type { ToolDefinition } from '../model.ts';
import { pickAllowedOptions } from './provider-options.ts';
import { isHostedAt, isOpenRouter, OPENAI_HOST } from './servers.ts';

type Setting = keyof Sampling;

interface EncodedSettings {
  fields: object;
  providerOptions: JsonObject;
  tools: ToolDefinition[];
  /** Text for the system prompt, in place of a setting that the server cannot enforce. */
  instruction?: string;
  unappliedSettings: Setting[];
}

/** Matches an error that names the setting. Servers share no error code for a rejected field. */
const SETTING_ERRORS: [Setting, RegExp][] = [
  ['temperature', /temperature/i],
  ['topP', /\btop.?p\b/i],
  ['topK', /\btop.?k\b/i],
  ['minP', /\bmin.?p\b/i],
  ['frequencyPenalty', /frequency.?penalty|penalty is not/i],
  ['presencePenalty', /presence.?penalty|penalty is not/i],
  ['seed', /(?<![\w/-])seed(?![\w/-])/i],
  ['stop', /['"`.]stop\b|\bstop (sequence|param|is )|(argument|parameter|supplied):? stop\b/i],
  ['reasoningEffort', /reasoning.?(effort|value)|reasoning is mandatory|not support (thinking|reasoning)/i],
  ['toolChoice', /tool_choice/i],
  ['toolName', /tool_choice/i],
  // An error in the schema itself must reach the user.
  ['responseSchema', /(?<!invalid schema.*)(response.?format|json_schema|structured.output)/i],
];
const UNKNOWN_FIELD_ERROR = /(unknown|unrecognized|unsupported) (\w+ )?(field|name|param|arg)|extra inputs/i;
const MAX_TOKENS_RENAMED_ERROR = /use .?max_completion_tokens/i;

export const SETTING_ERROR_PATTERN = new RegExp(
  [...SETTING_ERRORS.map(([, pattern]) => pattern), UNKNOWN_FIELD_ERROR, MAX_TOKENS_RENAMED_ERROR]
    .map(({ source }) => source)
    .join('|'),
  'i',
);

/** The values that most servers accept. */
const DEFAULT_EFFORT_NAMES = ['none', 'low', 'medium', 'high'];

function findEffortName({ compatibility }: ModelTarget, effort: ReasoningEffort): string | undefined {
  const names = compatibility?.effortNames ?? DEFAULT_EFFORT_NAMES;
  return (effort === 'MAX' ? ['max', 'xhigh'] : [effort.toLowerCase()]).find((name) => names.includes(name));
}

export function listReasoningEfforts(target: ModelTarget): ReasoningEffort[] {
  return REASONING_EFFORTS.filter((effort) => findEffortName(target, effort));
}

/** Selects the lowest supported effort that is at least `requested`, or else the highest. */
function encodeReasoningEffort(target: ModelTarget, requested: ReasoningEffort): object {
  const supported = listReasoningEfforts(target);
  const selected =
    supported.find((effort) => REASONING_EFFORTS.indexOf(effort) >= REASONING_EFFORTS.indexOf(requested)) ??
    supported.at(-1)!;
  const effort = findEffortName(target, selected);
  if (isOpenRouter(target)) return { reasoning: { effort } };
  if (target.compatibility?.server !== 'llama.cpp') return { reasoning_effort: effort };
  // In llama.cpp the chat template controls reasoning.
  return { chat_template_kwargs: { enable_thinking: selected !== 'NONE', reasoning_effort: effort } };
}

export function listUnsupportedSettings(target: ModelTarget): Setting[] {
  const settings = new Set(target.compatibility?.unsupportedSettings);
  if (listReasoningEfforts(target).length === 0) settings.add('reasoningEffort');
  if (target.compatibility?.supportsTools === false) settings.add('toolChoice').add('toolName');
  return [...settings];
}

/** `offeredTools` is undefined if the model does not support tools. */
export function encodeSettings(
  target: ModelTarget,
  sampling: Sampling,
  offeredTools: ToolDefinition[] | undefined,
  previousErrors: string,
): EncodedSettings {
  const omitted = new Set(listUnsupportedSettings(target));
  for (const [setting, pattern] of SETTING_ERRORS) if (pattern.test(previousErrors)) omitted.add(setting);
  const requestedOptions = sampling.providerOptions?.[target.endpoint.name] ?? {};
  const providerOptions = pickAllowedOptions(requestedOptions);
  const isNamedInErrors = (field: string): boolean =>
    new RegExp(`\\b${RegExp.escape(field)}\\b`).test(previousErrors);
  if (Object.keys(providerOptions).some(isNamedInErrors)) omitted.add('providerOptions');
  if (!offeredTools?.length) omitted.add('toolChoice');
  if (!offeredTools?.some(({ name }) => name === sampling.toolName)) omitted.add('toolName');

  const applied = { ...sampling };
  for (const setting of omitted) delete applied[setting];
  // The allowed options are still sent.
  if (Object.keys(requestedOptions).some((name) => !(name in providerOptions)))
    omitted.add('providerOptions');
  const { reasoningEffort, responseSchema, toolName, toolChoice } = applied;
  // Without the field, AUTO is the default, and NONE is applied by offering no tools.
  const withholdsTools = sampling.toolChoice === 'NONE' && !toolChoice && !toolName;
  if (sampling.toolChoice !== 'REQUIRED') omitted.delete('toolChoice');
  // llama.cpp ignores a `tool_choice` that names a tool, so that tool is the only one offered.
  const tools = (offeredTools ?? []).filter(({ name }) => (toolName ? name === toolName : !withholdsTools));

  // OpenAI's reasoning models reject `max_tokens`, and Ollama ignores `max_completion_tokens`.
  const renamesMaxTokens = isHostedAt(target, OPENAI_HOST) || MAX_TOKENS_RENAMED_ERROR.test(previousErrors);
  const fields = {
    temperature: applied.temperature,
    top_p: applied.topP,
    top_k: applied.topK,
    min_p: applied.minP,
    [renamesMaxTokens ? 'max_completion_tokens' : 'max_tokens']: applied.maxOutputTokens,
    frequency_penalty: applied.frequencyPenalty,
    presence_penalty: applied.presencePenalty,
    seed: applied.seed,
    stop: applied.stop?.length ? applied.stop : undefined,
    tool_choice: toolName ? 'required' : toolChoice?.toLowerCase(),
    ...(reasoningEffort && encodeReasoningEffort(target, reasoningEffort)),
    ...(responseSchema && {
      response_format: { type: 'json_schema', json_schema: { name: 'response', schema: responseSchema } },
    }),
  };
  const instruction =
    sampling.responseSchema && !responseSchema
      ? `Answer only with JSON that conforms to this JSON Schema, without a code fence:\n${JSON.stringify(sampling.responseSchema)}`
      : undefined;
  return {
    fields,
    providerOptions: applied.providerOptions ? providerOptions : {},
    tools,
    instruction,
    unappliedSettings: [...omitted].filter((setting) => sampling[setting] !== undefined),
  };
}
