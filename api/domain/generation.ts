// The settings and results of one request to a model.
import type { JsonObject } from '../lib/json.ts';

export type { FinishReason } from '../generated/enums.ts';

export const REASONING_EFFORTS = ['NONE', 'MINIMAL', 'LOW', 'MEDIUM', 'HIGH', 'MAX'] as const;
export type ReasoningEffort = (typeof REASONING_EFFORTS)[number];

export const TOOL_CHOICES = ['AUTO', 'NONE', 'REQUIRED'] as const;
export type ToolChoice = (typeof TOOL_CHOICES)[number];

export type Sampling = {
  temperature?: number;
  topP?: number;
  topK?: number;
  minP?: number;
  maxOutputTokens?: number;
  frequencyPenalty?: number;
  presencePenalty?: number;
  seed?: number;
  stop?: string[];
  /** Mapped to the nearest level or token budget that the model supports. */
  reasoningEffort?: ReasoningEffort;
  toolChoice?: ToolChoice;
  /** The tool that the model must call. It takes precedence over `toolChoice`. */
  toolName?: string;
  /** The JSON Schema that the answer must conform to. */
  responseSchema?: JsonObject;
  /** Provider-specific options, by provider name. Only the entry of the model's provider is sent. */
  providerOptions?: Record<string, JsonObject>;
};

export interface Usage {
  /** Includes `cachedInputTokens` and `cacheWriteTokens`. */
  inputTokens?: number;
  /** Includes `reasoningTokens`. */
  outputTokens?: number;
  cachedInputTokens?: number;
  cacheWriteTokens?: number;
  reasoningTokens?: number;
  /** Recorded as usage when the provider's counts are incomplete. It is never stored on a swipe. */
  estimate?: { inputTokens: number; outputTokens: number };
}
