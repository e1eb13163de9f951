import type { ConversationSettings } from '../domain/records.ts';
import type { ModelLimits } from '../providers/model.ts';

const DEFAULT_BUDGET_TOKENS = 50_000;
const RESERVED_OUTPUT_TOKENS = { fallback: 8192, max: 32_000 };
/** Safety margin, because a model's own tokenizer may produce more tokens for the same text. */
const SAFE_SHARE_OF_WINDOW = 0.9;
const MiB = 2 ** 20;

/** The tokens that a provider's chat template adds around each message. */
export const MESSAGE_OVERHEAD_TOKENS = 4;
/** A row's weight is at least `bytes / BYTES_PER_WEIGHT`, so the token budget also bounds the bytes read. */
export const BYTES_PER_WEIGHT = 32;

export interface TokenBudget {
  tokens: number;
  /** An earlier message with more tokens than this is truncated to `truncatedTokens`. */
  maxMessageTokens: number;
  /** The length of a truncated message, and the maximum length of a summary. */
  truncatedTokens: number;
  /** For a larger row, only a prefix of the text is read. */
  maxRowBytes: number;
}

export function createTokenBudget(tokens: number): TokenBudget {
  return {
    tokens,
    maxMessageTokens: Math.floor(tokens * 0.75),
    truncatedTokens: Math.floor(tokens * 0.25),
    maxRowBytes: Math.max(MiB, tokens * 16),
  };
}

/** Returns `contextTokenBudget`, capped at the model's context window minus the tokens reserved for output. */
export function getMaxContextTokens(
  { contextTokenBudget, sampling }: Pick<ConversationSettings, 'contextTokenBudget' | 'sampling'>,
  { contextWindow, maxOutputTokens }: ModelLimits,
): number {
  const requestedTokens = contextTokenBudget ?? DEFAULT_BUDGET_TOKENS;
  if (!contextWindow) return requestedTokens;
  const outputTokens = sampling.maxOutputTokens
    ? Math.min(sampling.maxOutputTokens, maxOutputTokens ?? Infinity, contextWindow * 0.75)
    : Math.min(
        maxOutputTokens ?? RESERVED_OUTPUT_TOKENS.fallback,
        RESERVED_OUTPUT_TOKENS.max,
        contextWindow / 4,
      );
  return Math.min(requestedTokens, Math.floor((contextWindow - outputTokens) * SAFE_SHARE_OF_WINDOW));
}
