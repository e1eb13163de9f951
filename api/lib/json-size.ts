/** The size of a number, a boolean or null, rounded up. */
const SCALAR_BYTES = 8;
/** A shorter text counts by its length, which is cheaper than its encoded size. */
const MIN_ENCODED_LENGTH = 256;
/** The longest encoding of one UTF-16 code unit is `\u0000`. */
const MAX_BYTES_PER_UNIT = 6;

function sumSizes(root: unknown, maxBytes: number, measureText: (text: string) => number): number {
  const stack = [root];
  let byteCount = 0;
  while (stack.length > 0 && byteCount <= maxBytes) {
    const value = stack.pop();
    if (typeof value === 'string') byteCount += measureText(value) + 3;
    else if (typeof value !== 'object' || value === null) byteCount += SCALAR_BYTES;
    else if (Array.isArray(value)) {
      byteCount += 3;
      for (const item of value) stack.push(item);
    } else {
      byteCount += 3;
      for (const key in value) {
        byteCount += key.length + 3;
        stack.push((value as Record<string, unknown>)[key]);
      }
    }
  }
  return byteCount;
}

/**
 * The approximate size of `value` as JSON, without serialising all of it. It stops counting above
 * `maxBytes`. Escapes and multi-byte characters are counted only if they could exceed `maxBytes`.
 */
export function estimateJsonBytes(value: unknown, maxBytes = Infinity): number {
  const unitCount = sumSizes(value, maxBytes, (text) => text.length);
  if (unitCount > maxBytes || unitCount * MAX_BYTES_PER_UNIT <= maxBytes) return unitCount;
  return sumSizes(value, maxBytes, (text) =>
    text.length < MIN_ENCODED_LENGTH ? text.length : Buffer.byteLength(JSON.stringify(text)),
  );
}
