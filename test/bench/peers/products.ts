// The interface of the compared products, and interleaved measurement.
import type { Browser } from 'playwright-core';
import { getMedian, measureMs, waitUntilIdle } from '../measure.ts';
import type { Stream } from '../token-load.ts';
import type { Chat } from './chat.ts';

export const PRODUCT_NAMES = {
  embedded: 'Threadkeep',
  postgres: 'Threadkeep on PostgreSQL',
  sillytavern: 'SillyTavern',
  opencode: 'opencode',
  mastra: 'Mastra',
};
export type ProductName = keyof typeof PRODUCT_NAMES;
export type Measurements = Partial<Record<ProductName, number>>;

export interface Streams {
  streams: Stream[];
  close: () => void;
}

/** A running product. Optional methods are absent if the product does not support the operation. */
export interface Product {
  name: ProductName;
  getPid(): number;
  stop(): Promise<unknown>;
  /** Resolves when the server accepts requests. */
  start(): Promise<unknown>;
  /** Imports the chat, and returns the milliseconds until it is readable. */
  importChat(): Promise<number>;
  /** Reads the chat's newest page, or the one that a previous page's `olderCursor` identifies. */
  readPage(cursor?: string): Promise<{ texts: string[]; olderCursor: string }>;
  storeMessage(text: string): Promise<unknown>;
  /** Sets the last reply's text to `Chat.lastSwipes[index]`. */
  selectSwipe?(index: number): Promise<unknown>;
  /** Returns the number of hits. */
  search?(word: string): Promise<number>;
  /**
   * Returns a function that opens the chat in the product's web client and returns the milliseconds until
   * paint.
   */
  prepareBrowser?(browser: Browser): Promise<() => Promise<number>>;
  /** Opens `count` streams, each in a separate empty conversation. */
  openStreams(count: number): Promise<Streams>;
  /** One stream that continues the chat. */
  continueChat?(): Promise<Streams>;
}

export interface Comparison {
  products: Product[];
  chat: Chat;
  quick: boolean;
}

export const isThreadkeep = (name: ProductName) => name === 'embedded' || name === 'postgres';

/** Waits until no product has background work that could slow another. */
export async function waitUntilAllIdle({ products }: Comparison) {
  await Promise.all(products.map((product) => waitUntilIdle(product.getPid())));
}

const ROUND_MS = 400;

/**
 * Returns the median of the milliseconds that `sample` returns for each product. Products are interleaved. In
 * each round a product repeats `sample` for `ROUND_MS`: at least once, and at most `maxSamples` times.
 */
export async function measureInRounds(
  products: Product[],
  sample: (product: Product) => Promise<number>,
  { rounds = 3, warmUpRounds = 1, maxSamples = 150 } = {},
): Promise<Measurements> {
  const times = new Map(products.map(({ name }) => [name, [] as number[]]));
  for (let round = -warmUpRounds; round < rounds; round++) {
    for (const product of products) {
      const end = performance.now() + ROUND_MS;
      for (let sampleCount = 0; sampleCount < maxSamples && performance.now() < end; sampleCount++) {
        const ms = await sample(product);
        if (round >= 0) times.get(product.name)!.push(ms);
      }
    }
  }
  return Object.fromEntries([...times].map(([name, all]) => [name, getMedian(all)]));
}

/** Returns the duration of `work` in milliseconds. Throws unless its result satisfies `isCorrect`. */
export async function measureAndVerify<Result>(
  { name }: Product,
  work: () => Promise<Result>,
  isCorrect: (result: Result) => boolean,
) {
  let result!: Result;
  const ms = await measureMs(async () => (result = await work()));
  if (!isCorrect(result))
    throw new Error(`${PRODUCT_NAMES[name]} gave a wrong result: ${isCorrect.toString()}`);
  return ms;
}
