/** Unlike `Buffer.concat`, never uses the shared pool, so the result can be transferred to another thread. */
export function concatTransferableBytes(chunks: Uint8Array[]): Uint8Array<ArrayBuffer> {
  const joinedBytes = Buffer.allocUnsafeSlow(chunks.reduce((size, chunk) => size + chunk.length, 0));
  let offset = 0;
  for (const chunk of chunks) {
    joinedBytes.set(chunk, offset);
    offset += chunk.length;
  }
  return joinedBytes;
}
