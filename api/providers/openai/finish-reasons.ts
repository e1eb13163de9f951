import type { FinishReason } from '../../domain/generation.ts';

/** Each list starts with OpenAI's value. Gateways also pass on those of Anthropic, Gemini and Bedrock. */
const REASON_NAMES: [FinishReason, string[]][] = [
  ['STOP', ['stop', 'eos', 'eos_token', 'end', 'end_turn', 'stop_sequence', 'complete', 'completed']],
  ['LENGTH', ['length', 'model_length', 'max_tokens', 'max_output_tokens', 'model_context_window_exceeded']],
  ['TOOL_CALLS', ['tool_calls', 'tool_call', 'function_call', 'tool_use']],
  [
    'CONTENT_FILTER',
    [
      'content_filter',
      'content_filtered',
      'guardrail_intervened',
      'refusal',
      'sensitive',
      'safety',
      'recitation',
      'blocklist',
      'prohibited_content',
      'spii',
    ],
  ],
];

const FINISH_REASONS = new Map(
  REASON_NAMES.flatMap(([reason, names]) => names.map((name) => [name, reason])),
);

/**
 * Returns OTHER, which fails the reply, for an unknown `name` and for the server faults: `error`, `abort`,
 * `network_error` and `insufficient_system_resource`.
 */
export function toFinishReason(name: string): FinishReason {
  // Gemini's compatible endpoint appends a detail, as in "content_filter: OTHER".
  return FINISH_REASONS.get(name.toLowerCase().replace(/:.*/s, '')) ?? 'OTHER';
}
