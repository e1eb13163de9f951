// PostgreSQL needs free space to commit, recover and delete. The reserve file holds that space until the
// disk is full, and is then shrunk for those writes only.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';

const MIB = 2 ** 20;
const RESERVE_BYTES = 32 * MIB;
/** Tables cannot use the last bytes: a failed write to the write-ahead log crashes the database. */
const WAL_ONLY_BYTES = 8 * MIB;
const RELEASE_STEP_BYTES = 16 * 1024;

export class DiskReserve {
  /** The file nodes of the tables that cannot grow into the reserve. */
  excludedFileNodes: string[] = [];
  readonly #path: string;
  readonly #tablesDirectory: string;

  constructor(databaseDirectory: string) {
    this.#path = join(dirname(databaseDirectory), 'disk-reserve');
    this.#tablesDirectory = resolve(databaseDirectory, 'base');
  }

  /** Grows the file towards `RESERVE_BYTES`, as far as free space allows. */
  refill(): void {
    let block: Buffer | undefined;
    try {
      for (let size = this.#getSize(); size < RESERVE_BYTES; size += MIB) {
        // Random, so that a compressing file system allocates all of it.
        block ??= randomBytes(MIB);
        fs.appendFileSync(this.#path, block.subarray(0, RESERVE_BYTES - size), { mode: 0o600 });
      }
    } catch {
      // The database runs without a full reserve, and the next call tries again.
    }
  }

  /** Writes all of `bytes` at `position` of `fd`, using the reserve if the disk is full and the file may. */
  write(fd: number, getPath: () => string, bytes: Uint8Array, position: number): void {
    for (let offset = 0; offset < bytes.length;) {
      try {
        offset += fs.writeSync(fd, bytes, offset, bytes.length - offset, position + offset);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'ENOSPC') throw error;
        const isExtension = position + bytes.length > fs.fstatSync(fd).size;
        const newSize = this.#getSize() - RELEASE_STEP_BYTES;
        // A copy-on-write file system also needs space to overwrite, which a checkpoint must be able to do.
        if (newSize < (isExtension ? this.#getMinimumSize(getPath()) : 0)) throw error;
        fs.truncateSync(this.#path, newSize);
      }
    }
  }

  /** The size below which extending the file at `path` may not shrink the reserve. */
  #getMinimumSize(path: string): number {
    if (!path.startsWith(this.#tablesDirectory)) return 0;
    // A table larger than 1 GiB continues in NODE.1, NODE.2 and so on.
    const [fileNode] = basename(path).split('.');
    return this.excludedFileNodes.includes(fileNode!) ? RESERVE_BYTES : WAL_ONLY_BYTES;
  }

  #getSize(): number {
    return fs.statSync(this.#path, { throwIfNoEntry: false })?.size ?? 0;
  }
}
