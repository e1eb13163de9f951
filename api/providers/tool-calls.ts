import { createHash, randomUUID } from 'node:crypto';
import type { FinishReason } from '../domain/generation.ts';
import type { ToolPart } from '../domain/parts.ts';
import { isObject, tryParseJson, type Json, type JsonObject } from '../lib/json.ts';
import type { DecodedCall, ModelTarget } from './adapter.ts';
import type { ToolCall } from './model.ts';

/** Stored under `origin` in a tool part's metadata. */
type ToolCallOrigin = {
  model: string;
  /** The index among the calls of one response, which distinguishes parallel from sequential calls. */
  index: number;
  replay?: Json;
};

/** Returns nine alphanumeric characters, the only id format that every provider accepts. */
export function createPortableId(seed: string): string {
  return createHash('sha256').update(seed).digest('hex').slice(0, 9);
}

export function getToolCallOrigin(part: ToolPart): Partial<ToolCallOrigin> {
  return (part.metadata?.origin ?? {}) as Partial<ToolCallOrigin>;
}

/** Invalid JSON is returned as a string, so that the tool's validation error can report it to the model. */
export function parseToolInput(text: string): Json {
  return text.trim() ? (tryParseJson(text) ?? text) : {};
}

export function toToolCalls(
  target: ModelTarget,
  calls: DecodedCall[],
  finishReason: FinishReason,
): { finishReason: FinishReason; toolCalls: ToolCall[] } {
  // The calls of a truncated response may be incomplete and must not be executed.
  if (finishReason !== 'STOP' && finishReason !== 'TOOL_CALLS') return { finishReason, toolCalls: [] };
  const toolCalls = calls
    .filter((call) => call.name)
    .map(({ callId, name, arguments: text, replay }, index) => ({
      callId: callId || createPortableId(randomUUID()),
      name,
      input: parseToolInput(text),
      metadata: { origin: { model: target.id, index, ...(replay && { replay }) } satisfies ToolCallOrigin },
    }));
  // Gemini and some OpenAI-compatible servers report "stop" even after tool calls.
  return { finishReason: toolCalls.length > 0 ? 'TOOL_CALLS' : 'STOP', toolCalls };
}

/** Providers accept only an object as a call's arguments. */
export function toToolArguments(input: Json): JsonObject {
  if (input === null) return {};
  return isObject(input) ? input : { input };
}
