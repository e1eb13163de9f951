// Checks that a parsed value can be stored, and estimates the memory that storing it takes.
import type { PortableMessage } from '../../../domain/conversation-tree.ts';
import type { Json } from '../../../lib/json.ts';
import { LIMITS } from '../../../lib/limits.ts';
import { ImportParseError } from '../../formats/parse-error.ts';

/** PostgreSQL parses JSON recursively. The extra level allows for the part that contains a tool's input. */
const MAX_STORED_DEPTH = LIMITS.jsonDepth + 1;
/** Above the depth that can be stored, and below the depth at which deserialization overflows the stack. */
const MAX_SERIALIZED_DEPTH = LIMITS.jsonDepth + 100;
/** Approximate heap sizes on 64-bit V8. */
const OBJECT_BYTES = 56;
const VALUE_BYTES = 16;
/** What an import allocates for each swipe that is in memory: ids, fingerprints and lookup tables. */
export const SWIPE_OVERHEAD_BYTES = 512;

const NON_LATIN1 = /[\u0100-\uffff]/;

function createDepthError(): ImportParseError {
  return new ImportParseError(`A field is nested more than ${LIMITS.jsonDepth} levels deep.`);
}

/** Returns the approximate length of `value` as JSON. Throws if it is nested too deeply to be stored. */
export function measureJson(value: Json | undefined, depth = 0): number {
  if (typeof value === 'string') return value.length;
  if (typeof value !== 'object' || value === null) return 4;
  if (depth > MAX_STORED_DEPTH) throw createDepthError();
  let size = 0;
  if (Array.isArray(value)) for (const item of value) size += 1 + measureJson(item, depth + 1);
  else for (const key in value) size += key.length + measureJson(value[key], depth + 1);
  return size;
}

/** The limit applies to each swipe, because the API does not limit the number of swipes in a message. */
export function assertMessageWithinLimits(
  { swipes, metadata, context, checkpoints }: PortableMessage,
  index: number,
): void {
  const sizes = swipes.map((swipe) => measureJson(swipe.parts as Json) + measureJson(swipe.metadata));
  sizes.push(measureJson(metadata) + measureJson(context) + measureJson(checkpoints as Json | undefined));
  if (sizes.every((size) => size <= LIMITS.importSwipeBytes)) return;
  throw new ImportParseError(
    `Message ${index + 1} has a swipe or metadata larger than ${LIMITS.importSwipeBytes / 2 ** 20} MiB, the limit.`,
  );
}

export function assertConversationSize(bytes: number, maxBytes: number): void {
  if (bytes > maxBytes)
    throw new ImportParseError(`A conversation is larger than ${maxBytes / 2 ** 20} MiB, the limit.`);
}

/** Counts a string once for each reference to it, because deserialization creates that many copies. */
export function estimateHeapBytes(value: unknown, depth = 0): number {
  if (typeof value === 'string') return VALUE_BYTES + value.length * (NON_LATIN1.test(value) ? 2 : 1);
  if (typeof value !== 'object' || value === null) return VALUE_BYTES;
  if (depth > MAX_SERIALIZED_DEPTH) throw createDepthError();
  let bytes = OBJECT_BYTES;
  if (Array.isArray(value)) for (const item of value) bytes += estimateHeapBytes(item, depth + 1);
  else for (const key in value) bytes += key.length + estimateHeapBytes(value[key as never], depth + 1);
  return bytes;
}
