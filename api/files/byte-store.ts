export type Bytes = AsyncIterable<Buffer> | Iterable<Buffer>;

/** Stores the content of files. Does not check ownership. */
export interface ByteStore {
  /** Resolves once the bytes are durable. */
  write(id: string, bytes: AsyncIterable<Buffer>): Promise<void>;
  /** Reads the bytes from `start` (inclusive) to `end` (exclusive). */
  read(id: string, start: number, end: number): AsyncIterable<Buffer>;
  /** Also removes a partly written file. Does nothing if `id` does not exist. */
  remove(id: string): Promise<void>;
}
