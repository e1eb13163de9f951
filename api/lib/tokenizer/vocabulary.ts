import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { yieldToEventLoop } from '../time-slice.ts';

const VOCABULARY_SIZE = 200_000;
const SLOT_COUNT = 2 ** 19;
const LINES_PER_TURN = 2000;
export const UNKNOWN_RANK = VOCABULARY_SIZE;

function hashToSlot(bytes: Uint8Array, start: number, end: number): number {
  let hash = 0x811c9dc5;
  for (let offset = start; offset < end; offset++) hash = Math.imul(hash ^ bytes[offset]!, 0x01000193);
  return (hash ^ (hash >>> 15)) & (SLOT_COUNT - 1);
}

/**
 * The ranks of o200k_base as a hash table in flat arrays. gpt-tokenizer's own encoder takes several
 * times the memory, and blocks the event loop while it loads.
 */
export class Vocabulary {
  readonly #bytes = Buffer.alloc(1_500_000);
  /** The start offset in `#bytes` of each rank's token. A token ends where the next one starts. */
  readonly #starts = new Uint32Array(VOCABULARY_SIZE + 1);
  readonly #slots = new Uint32Array(SLOT_COUNT).fill(UNKNOWN_RANK);

  /** Each line of the file is a token in base64 and its rank, in order. */
  static async load(): Promise<Vocabulary> {
    const path = createRequire(import.meta.url).resolve('gpt-tokenizer/data/o200k_base.tiktoken');
    const lines = (await readFile(path, 'latin1')).matchAll(/^\S+/gm);
    const vocabulary = new Vocabulary();
    let rank = 0;
    for (const [token] of lines) {
      vocabulary.#add(rank++, token);
      if (rank % LINES_PER_TURN === 0) await yieldToEventLoop();
    }
    return vocabulary;
  }

  #add(rank: number, base64: string): void {
    const start = this.#starts[rank]!;
    const end = start + this.#bytes.write(base64, start, 'base64');
    this.#starts[rank + 1] = end;
    let slot = hashToSlot(this.#bytes, start, end);
    while (this.#slots[slot] !== UNKNOWN_RANK) slot = (slot + 1) % SLOT_COUNT;
    this.#slots[slot] = rank;
  }

  /** Returns `UNKNOWN_RANK`, which is above every rank, if the bytes are not one token. */
  getRank(bytes: Uint8Array, start: number, end: number): number {
    for (let slot = hashToSlot(bytes, start, end); ; slot = (slot + 1) % SLOT_COUNT) {
      const rank = this.#slots[slot]!;
      if (rank === UNKNOWN_RANK) return rank;
      const shift = this.#starts[rank]! - start;
      if (this.#starts[rank + 1] !== end + shift) continue;
      let offset = start;
      while (offset < end && bytes[offset] === this.#bytes[offset + shift]) offset++;
      if (offset === end) return rank;
    }
  }
}
