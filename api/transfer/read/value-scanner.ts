const [QUOTE, BACKSLASH, COMMA, COLON] = Buffer.from('"\\,:');
const [OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, CLOSE_BRACKET] = Buffer.from('{}[]');

export const MALFORMED_JSON_MESSAGE = 'a quote or bracket is missing or unexpected';

export function isWhitespace(byte: number | undefined): boolean {
  return byte === 0x20 || byte === 0x0a || byte === 0x0d || byte === 0x09;
}

/**
 * Finds the end of a JSON object or array incrementally. Parsing is left to `JSON.parse`, which is many times
 * faster than a streaming parser. The scanner validates only enough to detect a missing quote or bracket
 * early, which would otherwise extend the value to the end of the file.
 */
export class ValueScanner {
  state: 'open' | 'closed' | 'malformed' = 'open';
  readonly #closingBrackets: number[] = [];
  readonly #onComma?: (offset: number) => void;
  #inString = false;
  #escaped = false;
  #previousByte: number | undefined;

  /** `onComma` is called with the offset of each comma between the value's top-level members. */
  constructor(onComma?: (offset: number) => void) {
    this.#onComma = onComma;
  }

  /** Returns the offset at which scanning stopped, which is `chunk.length` while the value is still open. */
  scan(chunk: Buffer, startOffset: number): number {
    let offset = startOffset;
    while (offset < chunk.length && this.state === 'open') {
      if (this.#inString) offset = this.#skipString(chunk, offset);
      else if (isWhitespace(chunk[offset]) || this.#acceptByte(chunk[offset]!, offset)) offset++;
      else this.state = 'malformed';
    }
    return offset;
  }

  #skipString(chunk: Buffer, startOffset: number): number {
    const start = this.#escaped ? startOffset + 1 : startOffset;
    const quote = chunk.indexOf(QUOTE!, start);
    const end = quote < 0 ? chunk.length : quote;
    let backslashCount = 0;
    while (end - backslashCount > start && chunk[end - backslashCount - 1] === BACKSLASH) backslashCount++;
    const isEscaped = backslashCount % 2 === 1;
    this.#escaped = quote < 0 && isEscaped;
    this.#inString = quote < 0 || isEscaped;
    return quote < 0 ? end : end + 1;
  }

  #acceptByte(byte: number, offset: number): boolean {
    const closingBracket = this.#closingBrackets.at(-1);
    if (byte === OPEN_BRACE || byte === OPEN_BRACKET) {
      if (closingBracket === CLOSE_BRACE && this.#previousByte !== COLON) return false;
      this.#closingBrackets.push(byte === OPEN_BRACE ? CLOSE_BRACE! : CLOSE_BRACKET!);
    } else if (byte === CLOSE_BRACE || byte === CLOSE_BRACKET) {
      if (this.#closingBrackets.pop() !== byte) return false;
      if (this.#closingBrackets.length === 0) this.state = 'closed';
    } else if (byte === COLON) {
      if (closingBracket !== CLOSE_BRACE) return false;
    } else if (byte === COMMA) {
      if (this.#closingBrackets.length === 1) this.#onComma?.(offset);
    } else {
      if (this.#previousByte === QUOTE) return false;
      this.#inString = byte === QUOTE;
    }
    this.#previousByte = byte;
    return true;
  }
}
