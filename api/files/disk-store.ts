import { createReadStream, createWriteStream } from 'node:fs';
import { mkdir, open, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { ApiError } from '../lib/errors.ts';
import type { ByteStore } from './byte-store.ts';

const BUFFER_BYTES = 2 ** 20;

async function syncDirectory(path: string): Promise<void> {
  // Windows cannot open a directory, and flushes directory entries with the file.
  if (process.platform === 'win32') return;
  const directory = await open(path);
  await directory.sync().finally(() => directory.close());
}

/** Stores each file as `DATA_DIR/files/ID`. Used with the embedded database. */
export function createDiskStore(dataDir: string): ByteStore {
  const directory = join(dataDir, 'files');
  return {
    async write(id, bytes) {
      try {
        if (await mkdir(directory, { recursive: true, mode: 0o700 })) await syncDirectory(dataDir);
        const options = { mode: 0o600, flush: true, highWaterMark: BUFFER_BYTES };
        await pipeline(bytes, createWriteStream(join(directory, id), options));
        await syncDirectory(directory);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'ENOSPC') throw error;
        throw new ApiError('INTERNAL', "The server's disk is full, so the file cannot be stored.", {
          cause: error,
        });
      }
    },
    async *read(id, start, end) {
      if (start < end)
        yield* createReadStream(join(directory, id), { start, end: end - 1, highWaterMark: BUFFER_BYTES });
    },
    remove: (id) => rm(join(directory, id), { force: true }),
  };
}
