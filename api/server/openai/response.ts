// Formats a stored reply as OpenAI chat completion objects.
import { toUrlCitations } from '../../domain/citations.ts';
import { getAnswerText } from '../../domain/parts.ts';
import type { Swipe } from '../../domain/records.ts';
import { getToolCalls } from '../../gateway/transcript.ts';
import { toJsonString } from '../../lib/json.ts';
import type { ModelOutcome } from '../../providers/model.ts';

const FINISH_REASONS = {
  STOP: 'stop',
  LENGTH: 'length',
  TOOL_CALLS: 'tool_calls',
  CONTENT_FILTER: 'content_filter',
  OTHER: 'stop',
};

function formatEnvelope({ id, createdAt, model }: Swipe, object: string): object {
  return { id: `chatcmpl-${id}`, object, created: Math.floor(createdAt.getTime() / 1000), model };
}

function formatToolCalls({ parts }: Swipe): object[] {
  return getToolCalls(parts).map(({ callId, name, input }) => ({
    id: callId,
    type: 'function',
    // Arguments that were not valid JSON are stored as a string.
    function: { name, arguments: toJsonString(input) },
  }));
}

/** Returns undefined if the provider reported no usage. */
function formatUsage(swipe: Swipe): object | undefined {
  const { inputTokens, outputTokens, cachedInputTokens, cacheWriteTokens, reasoningTokens } = swipe;
  if (inputTokens === null && outputTokens === null) return undefined;
  return {
    prompt_tokens: inputTokens ?? 0,
    completion_tokens: outputTokens ?? 0,
    total_tokens: (inputTokens ?? 0) + (outputTokens ?? 0),
    prompt_tokens_details: {
      cached_tokens: cachedInputTokens ?? 0,
      cache_write_tokens: cacheWriteTokens ?? undefined,
    },
    completion_tokens_details: reasoningTokens === null ? undefined : { reasoning_tokens: reasoningTokens },
  };
}

/** Returns the message fields that are known only when the reply has ended. `images` follows OpenRouter. */
function formatFinalFields(
  swipe: Swipe,
  outcome: ModelOutcome | undefined,
): { refusal?: string; annotations?: object[]; images?: object[] } {
  const images = (outcome?.outputs ?? [])
    .filter((output) => output.type === 'file')
    .map(({ mediaType, bytes }) => ({
      type: 'image_url',
      image_url: { url: `data:${mediaType};base64,${bytes.toString('base64')}` },
    }));
  return {
    refusal: (swipe.finishReason === 'CONTENT_FILTER' && swipe.error) || undefined,
    annotations: toUrlCitations(swipe.parts),
    images: images.length > 0 ? images : undefined,
  };
}

export function formatCompletion(swipe: Swipe, outcome: ModelOutcome | undefined): object {
  const { refusal = null, ...finalFields } = formatFinalFields(swipe, outcome);
  const calls = formatToolCalls(swipe);
  const reasoning = swipe.parts.map((part) => (part.type === 'reasoning' ? part.text : '')).join('');
  const message = {
    role: 'assistant',
    content: getAnswerText(swipe.parts) || (calls.length > 0 || refusal ? null : ''),
    refusal,
    ...finalFields,
    reasoning_content: reasoning || undefined,
    tool_calls: calls.length > 0 ? calls : undefined,
  };
  const choice = { index: 0, message, logprobs: null, finish_reason: FINISH_REASONS[swipe.finishReason!] };
  return { ...formatEnvelope(swipe, 'chat.completion'), choices: [choice], usage: formatUsage(swipe) };
}

export function formatChunk(swipe: Swipe, delta: object, finishReason: string | null = null): object {
  return {
    ...formatEnvelope(swipe, 'chat.completion.chunk'),
    choices: [{ index: 0, delta, finish_reason: finishReason }],
  };
}

/** Returns the chunks that follow a finished reply's text: final fields, tool calls, the finish reason and usage. */
export function formatFinalChunks(
  swipe: Swipe,
  outcome: ModelOutcome | undefined,
  includeUsage: boolean,
): object[] {
  const finalFields = formatFinalFields(swipe, outcome);
  const usage = includeUsage && formatUsage(swipe);
  return [
    ...(Object.values(finalFields).some(Boolean) ? [formatChunk(swipe, finalFields)] : []),
    ...formatToolCalls(swipe).map((call, index) => formatChunk(swipe, { tool_calls: [{ index, ...call }] })),
    formatChunk(swipe, {}, FINISH_REASONS[swipe.finishReason!]),
    ...(usage ? [{ ...formatChunk(swipe, {}), choices: [], usage }] : []),
  ];
}
