// Providers bill an aborted reply, but most report token counts only at the end of a complete one.
import type { Usage } from '../domain/generation.ts';
import { isTextFile } from './files.ts';
import type { ModelMessage, ModelRequest } from './model.ts';

const BYTES_PER_TOKEN = 4;
/** The assumed size of an image or a document, whose byte count does not predict its token count. */
const ASSUMED_FILE_BYTES = 1000 * BYTES_PER_TOKEN;

export function countJsonBytes(value: unknown[]): number {
  return value.length === 0 ? 0 : Buffer.byteLength(JSON.stringify(value));
}

function countPartBytes(part: ModelMessage['parts'][number]): number {
  if (part.type === 'file') return isTextFile(part.mediaType) ? part.bytes.length : ASSUMED_FILE_BYTES;
  return part.type === 'tool' ? countJsonBytes([part.input, part.output]) : Buffer.byteLength(part.text);
}

function countRequestBytes({ system = '', messages, tools = [] }: ModelRequest): number {
  const preambleBytes = Buffer.byteLength(system) + countJsonBytes(tools);
  return messages
    .flatMap(({ parts }) => parts)
    .reduce((bytes, part) => bytes + countPartBytes(part), preambleBytes);
}

/** Adds an `estimate` to `usage` if a count is missing or was reported before the end of the reply. */
export function withEstimate(
  usage: Usage,
  request: ModelRequest,
  reply: { bytes: number; isComplete: boolean },
): Usage {
  const { inputTokens, outputTokens } = usage;
  const isFinal = reply.isComplete && outputTokens !== undefined;
  if (isFinal && inputTokens !== undefined) return usage;
  const estimate = {
    inputTokens: inputTokens ?? Math.ceil(countRequestBytes(request) / BYTES_PER_TOKEN),
    outputTokens: Math.max(outputTokens ?? 0, isFinal ? 0 : Math.ceil(reply.bytes / BYTES_PER_TOKEN)),
  };
  return { ...usage, estimate };
}
