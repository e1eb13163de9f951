import { Readable } from 'node:stream';
import { crc32 } from 'node:zlib';
import yauzl from 'yauzl';
import { assertAtMost, LIMITS } from '../../lib/limits.ts';
import { ImportParseError } from '../formats/parse-error.ts';

/** A random-access file. `end` is exclusive. */
export interface RandomAccessFile {
  name: string;
  size: number;
  read(start: number, end: number): AsyncIterable<Buffer>;
}

export interface ZipEntry {
  path: string;
  name: string;
  size: number;
  modifiedAt?: Date;
  /** Can be iterated more than once. */
  bytes: AsyncIterable<Buffer>;
}

const READ_AHEAD_BYTES = 256 * 1024;

/** Wraps a storage error, to distinguish it from a corrupt archive. */
class StorageReadError extends Error {}

class SourceReader extends yauzl.RandomAccessReader {
  readonly #source: RandomAccessFile;
  /**
   * A read-ahead buffer. The central directory is read a few dozen bytes at a time, and each read could be a
   * database query.
   */
  #buffer = { start: 0, bytes: Buffer.alloc(0) };

  constructor(source: RandomAccessFile) {
    super();
    this.#source = source;
  }

  async *#readRange(start: number, end: number): AsyncGenerator<Buffer> {
    try {
      yield* this.#source.read(start, end);
    } catch (cause) {
      throw new StorageReadError('The upload could not be read.', { cause });
    }
  }

  override _readStreamForRange(start: number, end: number): Readable {
    return Readable.from(this.#readRange(start, end), { objectMode: false });
  }

  override read(
    target: Buffer,
    offset: number,
    length: number,
    position: number,
    callback: (error: Error | null) => void,
  ): void {
    this.#readBuffered(position, length).then((bytes) => {
      callback(bytes.copy(target, offset, 0, length) === length ? null : new Error('unexpected end of file'));
    }, callback);
  }

  async #readBuffered(position: number, length: number): Promise<Buffer> {
    const { start, bytes } = this.#buffer;
    if (position < start || position + length > start + bytes.length) {
      const chunks = await Array.fromAsync(
        this.#readRange(position, position + Math.max(length, READ_AHEAD_BYTES)),
      );
      this.#buffer = { start: position, bytes: Buffer.concat(chunks) };
    }
    return this.#buffer.bytes.subarray(position - this.#buffer.start);
  }
}

function toArchiveError(error: unknown): unknown {
  if (error instanceof StorageReadError) return error.cause;
  return new ImportParseError(`The zip archive is corrupt or truncated: ${(error as Error).message}`);
}

async function* decompressEntry(zip: yauzl.ZipFile, entry: yauzl.Entry): AsyncGenerator<Buffer> {
  if (entry.isEncrypted())
    throw new ImportParseError(
      'The entry is protected by a password. Extract the archive and import its contents.',
    );
  let checksum = 0;
  try {
    // yauzl fails if an entry decompresses to more than its declared size.
    for await (const chunk of await zip.openReadStreamPromise(entry)) {
      checksum = crc32(chunk, checksum);
      yield chunk;
    }
    if (checksum !== entry.crc32) throw new Error('the checksum does not match');
  } catch (error) {
    throw toArchiveError(error);
  }
}

export async function isZip(source: RandomAccessFile): Promise<boolean> {
  for await (const head of source.read(0, 4))
    return ['PK\x03\x04', 'PK\x05\x06'].includes(head.toString('latin1'));
  return false;
}

/** Entry names are only compared and displayed. They are never used as file system paths. */
export async function listZip(source: RandomAccessFile): Promise<ZipEntry[]> {
  const options = { autoClose: false, lazyEntries: true, decodeStrings: false };
  const zip = await yauzl
    .fromRandomAccessReaderPromise(new SourceReader(source), source.size, options)
    .catch((error) => {
      throw toArchiveError(error);
    });
  assertAtMost('The archive', zip.entryCount, LIMITS.importArchiveEntries, 'entries');
  const entries: ZipEntry[] = [];
  try {
    for await (const entry of zip.eachEntry()) {
      const path = yauzl.getFileNameLowLevel(
        entry.generalPurposeBitFlag,
        entry.fileNameRaw,
        entry.extraFields,
        false,
      );
      const name = path.split('/').at(-1)!.replaceAll('\0', '');
      if (!name || name.startsWith('.')) continue;
      entries.push({
        path,
        name,
        size: entry.uncompressedSize,
        modifiedAt: entry.getLastModDate(),
        bytes: { [Symbol.asyncIterator]: () => decompressEntry(zip, entry) },
      });
    }
  } catch (error) {
    throw toArchiveError(error);
  }
  return entries;
}
