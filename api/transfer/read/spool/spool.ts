import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ApiError } from '../../../lib/errors.ts';

/** A spool of at most this size never creates its file. */
const BUFFER_BYTES = 2 ** 20;

/**
 * Append-only records in a temporary file. The file is unlinked when it is opened, so a crash leaves nothing
 * behind. I/O is synchronous, because the parser process has no other work.
 */
export class Spool implements Disposable {
  readonly #directory: string;
  /** Record `n` spans from element `n` to element `n + 1`. */
  readonly #offsets = [0];
  #bufferedRecords: Buffer[] = [];
  #writtenCount = 0;
  #fileDescriptor: number | undefined;

  constructor(directory: string) {
    this.#directory = directory;
  }

  get size(): number {
    return this.#offsets.at(-1)!;
  }

  /** Returns the index of the new record. */
  append(record: Buffer): number {
    this.#bufferedRecords.push(record);
    const index = this.#offsets.push(this.size + record.length) - 2;
    if (this.size - this.#offsets[this.#writtenCount]! > BUFFER_BYTES) this.#flush();
    return index;
  }

  getRecordSize(index: number): number {
    return this.#offsets[index + 1]! - this.#offsets[index]!;
  }

  read(index: number): Buffer {
    if (index >= this.#writtenCount) return this.#bufferedRecords[index - this.#writtenCount]!;
    const record = Buffer.allocUnsafe(this.getRecordSize(index));
    const byteCount = readSync(this.#fileDescriptor!, record, 0, record.length, this.#offsets[index]!);
    if (byteCount < record.length)
      throw new Error(`Spool record ${index} is truncated at ${byteCount} bytes.`);
    return record;
  }

  [Symbol.dispose](): void {
    if (this.#fileDescriptor !== undefined) closeSync(this.#fileDescriptor);
    this.#fileDescriptor = undefined;
  }

  #flush(): void {
    try {
      if (this.#fileDescriptor === undefined) {
        const path = join(this.#directory, `threadkeep-import-${randomUUID()}`);
        this.#fileDescriptor = openSync(path, 'wx+', 0o600);
        unlinkSync(path);
      }
      writeFileSync(this.#fileDescriptor, Buffer.concat(this.#bufferedRecords));
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      throw new ApiError(
        'INTERNAL',
        `The import cannot write to the server's temporary directory (${code}).`,
      );
    }
    this.#writtenCount += this.#bufferedRecords.length;
    this.#bufferedRecords = [];
  }
}
