const TEXT_OID = 25;
const HEADER_BYTES = 20;

/** Encodes a `text[]` parameter in PostgreSQL's binary format, which needs no escaping or parsing. */
export function encodeTextArray(texts: (string | null)[]): Buffer {
  const byteCount = texts.reduce((sum, text) => sum + 4 + (text ? Buffer.byteLength(text) : 0), HEADER_BYTES);
  const bytes = Buffer.allocUnsafe(byteCount);
  let offset = 0;
  // Dimensions, whether there are nulls, element type, length and first index.
  for (const field of [1, Number(texts.includes(null)), TEXT_OID, texts.length, 1])
    offset = bytes.writeInt32BE(field, offset);
  for (const text of texts) {
    const size = text === null ? -1 : bytes.write(text, offset + 4);
    offset = bytes.writeInt32BE(size, offset) + Math.max(size, 0);
  }
  return bytes;
}
