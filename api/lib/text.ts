/** Replaces U+0000 and unpaired surrogates, which PostgreSQL cannot store, with U+FFFD. */
export function sanitizeForPostgres(text: string): string {
  return text.toWellFormed().replaceAll('\0', '\uFFFD');
}

/** Matches the JSON escapes of U+0000 and of surrogates. */
const UNSUPPORTED_ESCAPE_PATTERN = /\\u(?:0000|d[89a-f])/i;
// Escaped backslashes and complete surrogate pairs are matched only so that they are skipped.
const ESCAPE_PATTERN = /\\\\|\\ud[89ab][\da-f]{2}\\ud[c-f][\da-f]{2}|(\\u0000|\\ud[89a-f][\da-f]{2})/gi;

/** Replaces the escapes of U+0000 and of unpaired surrogates in `json`, in keys and values, with U+FFFD. */
export function sanitizeJsonEscapes(json: string): string {
  if (!UNSUPPORTED_ESCAPE_PATTERN.test(json)) return json;
  return json.replace(ESCAPE_PATTERN, (escape, unsupportedEscape) => (unsupportedEscape ? '\uFFFD' : escape));
}

/** Like `JSON.stringify`, with `sanitizeJsonEscapes` applied. Returns null for null or undefined. */
export function stringifyForPostgres(value: unknown): string | null {
  return value == null ? null : sanitizeJsonEscapes(JSON.stringify(value));
}

/** Truncates `text` to `maxBytes` of UTF-8, and appends a note with the number of bytes removed. */
export function truncateToBytes(text: string, maxBytes: number): string {
  const size = Buffer.byteLength(text);
  if (size <= maxBytes) return text;
  const { read, written } = new TextEncoder().encodeInto(text, new Uint8Array(maxBytes));
  return `${text.slice(0, read)}\n[${size - written} more bytes were cut.]`;
}
