// `JSON.parse` needs the whole source text on the heap in addition to its result. To avoid that, a large
// object or array is split at its top-level commas and parsed one chunk of members at a time.
import type { Json, JsonObject } from '../../lib/json.ts';
import { yieldToEventLoop } from '../../lib/time-slice.ts';
import { parseJson } from '../formats/json.ts';
import { isWhitespace, MALFORMED_JSON_MESSAGE, ValueScanner } from './value-scanner.ts';

const CHUNK_BYTES = 2 ** 20;
/** Each level rescans its bytes. Every supported format has its messages above this depth. */
const MAX_SPLIT_DEPTH = 6;
const KEY_PATTERN = /^\s*"(?:[^"\\]|\\.)*"\s*:/;
const MAX_KEY_BYTES = 1024;
const [OPEN_BRACE, OPEN_BRACKET] = Buffer.from('{[');

const utf8 = new TextDecoder('utf-8', { fatal: true });

/**
 * Splits the members of the object or array at `openingOffset` into chunks. Only a chunk with one member can
 * exceed `chunkBytes`.
 */
async function splitMembers(source: Buffer, openingOffset: number, chunkBytes: number): Promise<Buffer[]> {
  const chunks: Buffer[] = [];
  let [start, lastComma, offset] = [openingOffset + 1, openingOffset, openingOffset];
  function endMember(end: number): void {
    if (end - start > chunkBytes && lastComma >= start) {
      chunks.push(source.subarray(start, lastComma));
      start = lastComma + 1;
    }
    lastComma = end;
  }

  const scanner = new ValueScanner(endMember);
  while (scanner.state === 'open' && offset < source.length) {
    offset = scanner.scan(source.subarray(0, offset + chunkBytes), offset);
    await yieldToEventLoop();
  }
  if (scanner.state !== 'closed' || !source.subarray(offset).every(isWhitespace))
    throw new SyntaxError(MALFORMED_JSON_MESSAGE);
  endMember(offset - 1);
  chunks.push(source.subarray(start, offset - 1));
  if (chunks.length > 1 && chunks.some((chunk) => chunk.every(isWhitespace)))
    throw new SyntaxError('unexpected comma');
  return chunks;
}

/** Removes the position from a syntax error, because it would be relative to `chunk`. */
function parseChunk(chunk: string): Json {
  try {
    return parseJson(chunk);
  } catch (error) {
    throw new SyntaxError((error as Error).message.replace(/ (?:in JSON )?at position.*/, ''));
  }
}

async function parseValue(source: Buffer, chunkBytes: number, remainingDepth: number): Promise<Json> {
  const openingOffset = source.findIndex((byte) => !isWhitespace(byte));
  const isArray = source[openingOffset] === OPEN_BRACKET;
  if (remainingDepth === 0 || (!isArray && source[openingOffset] !== OPEN_BRACE))
    return parseChunk(utf8.decode(source));

  const items: Json[] = [];
  const members: JsonObject = {};
  for (const chunk of await splitMembers(source, openingOffset, chunkBytes)) {
    const key = isArray ? '' : KEY_PATTERN.exec(chunk.toString('latin1', 0, MAX_KEY_BYTES))?.[0];
    const isLarge = chunk.length > chunkBytes && key !== undefined && !chunk.every(isWhitespace);
    const text = isLarge ? `${utf8.decode(chunk.subarray(0, key.length))} 0` : utf8.decode(chunk);
    const parsedValue = parseChunk(isArray ? `[${text}]` : `{${text}}`) as JsonObject;
    for (const name of Object.keys(parsedValue)) {
      const value = isLarge
        ? await parseValue(chunk.subarray(key.length), chunkBytes, remainingDepth - 1)
        : parsedValue[name]!;
      if (isArray) items.push(value);
      // Assigning to a `__proto__` key would set the prototype.
      else
        Object.defineProperty(members, name, { value, enumerable: true, writable: true, configurable: true });
    }
    await yieldToEventLoop();
  }
  return isArray ? items : members;
}

/** Throws `SyntaxError` for invalid JSON, and `TypeError` for invalid UTF-8. */
export async function parseJsonInChunks(source: Buffer, chunkBytes = CHUNK_BYTES): Promise<Json> {
  return source.length <= chunkBytes
    ? parseJson(utf8.decode(source))
    : parseValue(source, chunkBytes, MAX_SPLIT_DEPTH);
}
