import type { Bytes } from './byte-store.ts';

/** Yields `bytes` in chunks of exactly `size` bytes. The last chunk may be shorter. */
export async function* rechunkBytes(bytes: Bytes, size: number): AsyncGenerator<Buffer> {
  let pendingChunks: Buffer[] = [];
  let pendingBytes = 0;
  for await (const chunk of bytes) {
    pendingChunks.push(chunk);
    pendingBytes += chunk.length;
    if (pendingBytes < size) continue;
    let remainder = Buffer.concat(pendingChunks);
    for (; remainder.length >= size; remainder = remainder.subarray(size)) yield remainder.subarray(0, size);
    [pendingChunks, pendingBytes] = [[remainder], remainder.length];
  }
  if (pendingBytes > 0) yield Buffer.concat(pendingChunks);
}
