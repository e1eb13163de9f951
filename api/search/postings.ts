// A block's postings map each term to the slots of the swipes that contain it. Terms are grouped into buckets
// by their high bits, so that a lookup reads one short byte range.
import { sql, type Sql } from '../db/sql.ts';
import { mapInTimeSlices } from '../lib/time-slice.ts';
import { packTermFilter } from './term-filter.ts';

export const TERM_BITS = 28;
const SLOT_BITS = 13;
const BUCKET_BITS = 10;
const TERMS_PER_BUCKET = 2 ** (TERM_BITS - BUCKET_BITS);
export const BUCKET_COUNT = 2 ** BUCKET_BITS;
/** A directory has the terms of many blocks, so it divides each bucket into pages. */
export const PAGES_PER_BUCKET = 4;
const TERMS_PER_PAGE = TERMS_PER_BUCKET / PAGES_PER_BUCKET;
export const MAX_SLOTS = 2 ** SLOT_BITS;

export interface Postings {
  bytes: Buffer;
  /** The offset of each bucket in `bytes`, followed by the end offset of the last bucket. */
  starts: number[];
  termFilter: Buffer;
}

/** Consecutive terms of one page. Both bounds are inclusive. */
export interface TermRange {
  first: number;
  last: number;
}

/** A slot meets a condition if it has a term in any of its ranges. */
export type TermCondition = TermRange[];

export function getPageIndex(term: number): number {
  return Math.floor(term / TERMS_PER_PAGE);
}

export function getBucketIndex(term: number): number {
  return term >>> (TERM_BITS - BUCKET_BITS);
}

/**
 * Selects the buckets of block `b` whose indexes are in the array `indexes`, as hexadecimal strings. The result
 * is JSON, because the driver parses an array one character at a time.
 */
export function selectBuckets(indexes: Sql): Sql {
  return sql`(
    SELECT json_agg(encode(substring(b.postings FROM b.starts[n + 1] + 1 FOR b.starts[n + 2] - b.starts[n + 1]), 'hex'))
    FROM unnest(${indexes}::int[]) n)`;
}

/** Within a bucket, the key of a posting is this base plus its slot. */
function getBaseKey(term: number): number {
  return (term % TERMS_PER_BUCKET) << SLOT_BITS;
}

/** Encodes the differences between the distinct values of the sorted `keys` as varints. */
function packBucket(keys: Int32Array): Buffer {
  const bytes = Buffer.allocUnsafe(5 * keys.length);
  let [size, previous] = [0, 0];
  for (const key of keys) {
    let delta = key - previous;
    if (delta === 0 && size > 0) continue;
    for (; delta >= 128; delta >>>= 7) bytes[size++] = delta | 128;
    bytes[size++] = delta;
    previous = key;
  }
  return bytes.subarray(0, size);
}

export async function packPostings(termsBySlot: Int32Array[]): Promise<Postings> {
  const counts = new Int32Array(BUCKET_COUNT);
  for (const terms of termsBySlot)
    for (let index = 0; index < terms.length; index++) counts[getBucketIndex(terms[index]!)]!++;
  const buckets = Array.from(counts, (count) => new Int32Array(count));
  await mapInTimeSlices(termsBySlot, (terms, slot) => {
    for (let index = 0; index < terms.length; index++) {
      const bucket = getBucketIndex(terms[index]!);
      buckets[bucket]![--counts[bucket]!] = getBaseKey(terms[index]!) + slot;
    }
  });
  const distinctTerms: number[] = [];
  const packedBuckets = await mapInTimeSlices(buckets, (keys, bucket) => {
    for (const key of keys.sort()) {
      const term = bucket * TERMS_PER_BUCKET + (key >>> SLOT_BITS);
      if (term !== distinctTerms.at(-1)) distinctTerms.push(term);
    }
    return packBucket(keys);
  });
  let end = 0;
  return {
    bytes: Buffer.concat(packedBuckets),
    starts: [0, ...packedBuckets.map(({ length }) => (end += length))],
    termFilter: packTermFilter(distinctTerms),
  };
}

/** Returns the distinct terms of `bucket`, each as its base key. */
function listBaseKeys(bucket: Uint8Array): number[] {
  const baseKeys: number[] = [];
  for (let index = 0, key = 0, shift = 0, lastBaseKey = -1; index < bucket.length; index++) {
    key += (bucket[index]! & 127) << shift;
    shift = bucket[index]! < 128 ? 0 : shift + 7;
    const baseKey = key & -MAX_SLOTS;
    if (shift === 0 && baseKey !== lastBaseKey) baseKeys.push((lastBaseKey = baseKey));
  }
  return baseKeys;
}

/** Merges the same bucket of several blocks into a directory's pages, whose slots are indexes into `buckets`. */
export function mergeBuckets(buckets: Uint8Array[]): Buffer[] {
  const keysByPage = Array.from({ length: PAGES_PER_BUCKET }, (): number[] => []);
  for (const [slot, bucket] of buckets.entries())
    for (const baseKey of listBaseKeys(bucket))
      keysByPage[getPageIndex(baseKey >>> SLOT_BITS)]!.push(baseKey + slot);
  return keysByPage.map((keys) => packBucket(new Int32Array(keys).sort()));
}

/** Returns the slots of each term in the range. Those of one term are ascending. `bucket` must contain the range. */
export function readTermSlots({ first, last }: TermRange, bucket: Uint8Array): number[] {
  const [firstKey, lastKey] = [getBaseKey(first), getBaseKey(last) + MAX_SLOTS - 1];
  const slots: number[] = [];
  for (let index = 0, key = 0, shift = 0; index < bucket.length; index++) {
    key += (bucket[index]! & 127) << shift;
    shift = bucket[index]! < 128 ? 0 : shift + 7;
    if (shift > 0 || key < firstKey) continue;
    if (key > lastKey) break;
    slots.push(key % MAX_SLOTS);
  }
  return slots;
}

/** Returns the slots that meet every condition, in ascending order. `getBucket` returns the bucket or page of a term. */
export function findMatchingSlots(
  conditions: TermCondition[],
  getBucket: (term: number) => Uint8Array,
): number[] {
  const slots = conditions
    .map((ranges) => new Set(ranges.flatMap((range) => readTermSlots(range, getBucket(range.first)))))
    .reduce((common, others) => common.intersection(others));
  return Array.from(Uint16Array.from(slots).sort());
}
