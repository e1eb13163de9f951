import type { Part } from '../domain/parts.ts';
import type { TextChunk } from '../domain/swipe-content.ts';
import { sanitizeForPostgres } from '../lib/text.ts';
import { getChunkEnd, getChunksAfter, getContentEnd, isBefore, type ReplyPosition } from './position.ts';

/** A subscriber that lags by more chunks than this reads from the database. */
const RECENT_CHUNK_COUNT = 32;
const TRAILING_HIGH_SURROGATE = /[\uD800-\uDBFF]$/;

/** Buffers a running reply's text until it is committed, and keeps recent committed chunks for subscribers. */
export class ReplyBuffer {
  #end: ReplyPosition;
  /** Undefined if the next delta starts a new part. */
  #isReasoning: boolean | undefined;
  #pendingSurrogate = '';
  /** Chunks without a confirmed commit. The first `#sentCount` may be stored already, so they are immutable. */
  #unstored: TextChunk[] = [];
  #sentCount = 0;
  #recent: TextChunk[] = [];
  #recentStart: ReplyPosition;

  constructor(parts: Part[]) {
    const lastPart = parts.at(-1);
    this.#end = this.#recentStart = getContentEnd(parts);
    this.#isReasoning = lastPart && 'text' in lastPart ? lastPart.type === 'reasoning' : undefined;
  }

  get isStored(): boolean {
    return this.#unstored.length === 0;
  }

  /** True if a write was started but not confirmed, so its chunks may or may not be stored. */
  get hasUnconfirmedWrite(): boolean {
    return this.#sentCount > 0;
  }

  /** The index that a part appended after the buffered text would have. */
  get nextPartIndex(): number {
    return this.#end.part + (this.#isReasoning === undefined ? 0 : 1);
  }

  addDelta(reasoning: boolean, delta: string): void {
    if (!delta) return;
    if (reasoning !== this.#isReasoning) {
      this.flushSurrogate();
      if (this.#isReasoning !== undefined) this.#end = { part: this.#end.part + 1, offset: 0 };
      this.#isReasoning = reasoning;
    }
    const text = this.#pendingSurrogate + delta;
    this.#pendingSurrogate = TRAILING_HIGH_SURROGATE.test(text) ? text.slice(-1) : '';
    this.#appendText(this.#pendingSurrogate ? text.slice(0, -1) : text);
  }

  /** Appends a pending high surrogate without waiting for the rest of its pair. */
  flushSurrogate(): void {
    this.#appendText(this.#pendingSurrogate);
    this.#pendingSurrogate = '';
  }

  #appendText(rawText: string): void {
    if (!rawText) return;
    const text = sanitizeForPostgres(rawText);
    const { part, offset } = this.#end;
    const openChunk = this.#unstored.length > this.#sentCount ? this.#unstored.at(-1) : undefined;
    if (openChunk?.part === part) openChunk.text += text;
    else this.#unstored.push({ part, start: offset, reasoning: this.#isReasoning!, text });
    this.#end = { part, offset: offset + text.length };
  }

  /**
   * Returns the chunks to write. After a failed write they start with the same chunks, so a retry is
   * idempotent.
   */
  beginWrite(): TextChunk[] {
    this.#sentCount = this.#unstored.length;
    return [...this.#unstored];
  }

  /** Marks the chunks of the last `beginWrite` as committed, which makes them readable by subscribers. */
  confirmWrite(): void {
    this.#recent.push(...this.#unstored.splice(0, this.#sentCount));
    this.#sentCount = 0;
    if (this.#recent.length < 2 * RECENT_CHUNK_COUNT) return;
    this.#recentStart = getChunkEnd(this.#recent.splice(0, this.#recent.length - RECENT_CHUNK_COUNT).at(-1)!);
  }

  /** Returns the committed text after `position`, or undefined if that position is no longer in memory. */
  getStoredChunksAfter(position: ReplyPosition): TextChunk[] | undefined {
    return isBefore(position, this.#recentStart) ? undefined : getChunksAfter(this.#recent, position);
  }
}
