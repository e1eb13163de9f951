import type { JsonObject } from '../../lib/json.ts';

/**
 * The request fields that `providerOptions` can set. It is an allow-list, because some servers accept fields
 * that redirect a request together with its API key (`api_base`), or select a model other than the priced one.
 */
const ALLOWED_OPTIONS = new Set([
  'chat_template_kwargs',
  'dry_allowed_length',
  'dry_base',
  'dry_multiplier',
  'dry_penalty_last_n',
  'dynatemp_exponent',
  'dynatemp_range',
  'enable_thinking',
  'grammar',
  'image_config',
  'logit_bias',
  'mirostat',
  'mirostat_eta',
  'mirostat_tau',
  'modalities',
  'parallel_tool_calls',
  'provider',
  'reasoning',
  'repeat_last_n',
  'repeat_penalty',
  'repetition_penalty',
  'service_tier',
  'thinking',
  'top_a',
  'top_n_sigma',
  'typical_p',
  'user',
  'verbosity',
  'web_search_options',
  'xtc_probability',
  'xtc_threshold',
]);

export function pickAllowedOptions(options: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(options).filter(([name]) => ALLOWED_OPTIONS.has(name)));
}
