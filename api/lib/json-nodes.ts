// A byte limit does not bound what `JSON.parse` allocates: `{},` is 3 bytes of text and about 64 of
// heap. Untrusted JSON that the server parses in its own process is therefore counted first.
import { assertAtMost, LIMITS } from './limits.ts';

const [BACKSLASH, QUOTE, COLON, OPEN_BRACE, OPEN_BRACKET] = Buffer.from('\\":{[');

/** Returns the index of the quote that closes the string opened at `start`, or the length of `source`. */
function findStringEnd(source: string, start: number): number {
  for (let quote = source.indexOf('"', start + 1); quote >= 0; quote = source.indexOf('"', quote + 1)) {
    let backslashCount = 0;
    while (source.charCodeAt(quote - backslashCount - 1) === BACKSLASH) backslashCount++;
    if (backslashCount % 2 === 0) return quote;
  }
  return source.length;
}

/** Counts the objects, arrays and object keys in JSON text, without parsing it. */
export function countJsonNodes(source: string): number {
  let nodeCount = 0;
  for (let index = 0; index < source.length; index++) {
    const code = source.charCodeAt(index);
    if (code === QUOTE) index = findStringEnd(source, index);
    else if (code === COLON || code === OPEN_BRACE || code === OPEN_BRACKET) nodeCount++;
  }
  return nodeCount;
}

/** Throws `LIMIT_EXCEEDED`, naming `subject`, if `nodeCount` is above `LIMITS.jsonNodes`. */
export function assertJsonNodeCount(subject: string, nodeCount: number): void {
  assertAtMost(subject, nodeCount, LIMITS.jsonNodes, 'JSON objects, arrays and keys');
}

/** Text that is too short to exceed `LIMITS.jsonNodes` is not scanned. */
export function exceedsJsonNodeLimit(source: string): boolean {
  return source.length > LIMITS.jsonNodes && countJsonNodes(source) > LIMITS.jsonNodes;
}

/** Like `assertJsonNodeCount`, for one document. */
export function assertJsonWithinLimit(subject: string, source: string): void {
  if (exceedsJsonNodeLimit(source)) assertJsonNodeCount(subject, countJsonNodes(source));
}
