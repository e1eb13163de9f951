import { tmpdir } from 'node:os';
import type { Database, Transaction } from '../db/database.ts';
import { sql } from '../db/sql.ts';
import {
  buildFileOwnerCondition,
  IS_FILE_ACCESSIBLE,
  IS_FILE_RETAINED_OUTSIDE_HISTORY,
} from '../history/index.ts';
import { createInputError, createNotFoundError } from '../lib/errors.ts';
import { createId, getEntityType, MIN_UUID } from '../lib/ids.ts';
import { assertAtMost, assertInputAtMost, LIMITS } from '../lib/limits.ts';
import { createStorageCheck } from '../quotas/quotas.ts';
import type { Bytes, ByteStore } from './byte-store.ts';
import { createChunkStore } from './chunk-store.ts';
import { createDiskStore } from './disk-store.ts';
import { resolveMediaType } from './media-type.ts';
import type { StoredFile } from '../domain/stored-file.ts';

export interface Upload {
  name: string;
  mediaType?: string;
  /** If known in advance, lets an oversized file be rejected before `bytes` is read. */
  size?: number;
  /** Defaults to `LIMITS.fileBytes`. */
  maxBytes?: number;
  bytes: Bytes;
}

export interface FileServices {
  db: Database;
  files: FileService;
}

const CLEANUP_BATCH_SIZE = 100;

/** Ignores deleted swipes. */
export const IS_FILE_UNUSED = sql`
  NOT ${IS_FILE_RETAINED_OUTSIDE_HISTORY} AND NOT EXISTS (SELECT FROM file_uses WHERE file_id = files.id)`;

const IS_FILE_REMOVABLE = sql`
  ${IS_FILE_UNUSED} AND NOT EXISTS (SELECT FROM deleted_file_uses WHERE file_id = files.id)`;

/** Returns the URL path from which the file's owner can download it. */
export function getFileUrl(id: string): string {
  return `/files/${id}`;
}

/** Stores uploads. A file is removed one day after its upload unless a swipe or a character references it. */
export class FileService {
  /** For temporary files, which can be as large as an upload. */
  readonly tempDirectory: string;
  readonly #db: Database;
  readonly #store: ByteStore;
  readonly #quotaBytes?: number;

  constructor(db: Database, dataDir: string, quotaBytes?: number) {
    this.#quotaBytes = quotaBytes;
    this.#db = db;
    this.tempDirectory = db.embedded ? dataDir : tmpdir();
    this.#store = db.embedded ? createDiskStore(dataDir) : createChunkStore(db);
  }

  async save(ownerId: string, upload: Upload): Promise<StoredFile> {
    const name = upload.name
      .toWellFormed()
      .replace(/\p{Cc}/gu, ' ')
      .trim();
    if (!name) throw createInputError('name must not be empty.', 'name');
    assertInputAtMost('name', name.length, LIMITS.nameLength, 'characters');
    const { maxBytes = LIMITS.fileBytes } = upload;
    assertAtMost('The file', upload.size ?? 0, maxBytes, 'bytes');
    const assertWithinQuota = await this.#db.transaction((tx) =>
      createStorageCheck(tx, ownerId, this.#quotaBytes),
    );
    assertWithinQuota(upload.size ?? 0);

    let size = 0;
    async function* readWithinLimits(): AsyncGenerator<Buffer> {
      for await (const chunk of upload.bytes) {
        size += chunk.length;
        assertAtMost('The file', size, maxBytes, 'bytes or more');
        assertWithinQuota(size);
        yield chunk;
      }
    }

    // The row is inserted first, so that `removeUnusedFiles` finds the bytes of an upload interrupted by a
    // crash.
    const id = createId('File');
    await this.#db.query(sql`
      INSERT INTO files (id, owner_id, name, media_type, keep_until)
      VALUES (${id}, ${ownerId}, ${name}, '', now() + interval '1 day')`);
    try {
      await this.#store.write(id, readWithinLimits());
      const [file] = await this.#db.transaction(async (tx) => {
        // Concurrent uploads may have used the quota since the first check.
        await this.assertStorageAvailable(tx, ownerId, size);
        return tx.query<StoredFile>(sql`
          UPDATE files
          SET size = ${size}, media_type = ${resolveMediaType(name, upload.mediaType)}, keep_until = now() + interval '1 day'
          WHERE id = ${id} AND keep_until > now()
          RETURNING id, name, media_type, size`);
      });
      if (!file) throw createInputError('The upload took more than a day.');
      return file;
    } catch (error) {
      await this.#deleteFile(id);
      throw error;
    }
  }

  /** Throws if `addedBytes` would exceed the owner's storage quota. Store the bytes in the same `tx`. */
  async assertStorageAvailable(tx: Transaction, ownerId: string, addedBytes: number): Promise<void> {
    (await createStorageCheck(tx, ownerId, this.#quotaBytes))(addedBytes);
  }

  async find(ownerId: string, id: string): Promise<StoredFile | undefined> {
    if (getEntityType(id) !== 'File') return undefined;
    const [file] = await this.#db.query<StoredFile>(sql`
      SELECT id, name, media_type, size FROM files WHERE id = ${id} AND ${buildFileOwnerCondition(ownerId)} AND ${IS_FILE_ACCESSIBLE}`);
    return file;
  }

  async get(ownerId: string, id: string): Promise<StoredFile> {
    const file = await this.find(ownerId, id);
    if (!file) throw createNotFoundError('file', id);
    return file;
  }

  /** Reads the bytes from `start` (inclusive) to `end` (exclusive). */
  read(file: StoredFile, start = 0, end = file.size): AsyncIterable<Buffer> {
    return this.#store.read(file.id, start, Math.min(end, file.size));
  }

  /** Ends the file's retention period, and removes it immediately if nothing references it. */
  async release(id: string): Promise<void> {
    await this.#db.query(sql`UPDATE files SET keep_until = now() - interval '1 second' WHERE id = ${id}`);
    await this.#removeIfUnused([id]);
  }

  /** Removes unreferenced files whose retention period has ended. */
  async removeUnusedFiles(signal?: AbortSignal): Promise<void> {
    for (let lastId = MIN_UUID; ;) {
      const page = await this.#db.query<{ id: string; isUnused: boolean }>(sql`
        SELECT id, ${IS_FILE_REMOVABLE} AS is_unused FROM files WHERE id > ${lastId} ORDER BY id LIMIT ${CLEANUP_BATCH_SIZE}`);
      await this.#removeIfUnused(page.filter(({ isUnused }) => isUnused).map(({ id }) => id));
      if (page.length < CLEANUP_BATCH_SIZE || signal?.aborted) return;
      lastId = page.at(-1)!.id;
    }
  }

  async #removeIfUnused(ids: string[]): Promise<void> {
    if (ids.length === 0) return;
    const unusedFiles = await this.#db.transaction((tx) => {
      // The UPDATE sees every reference that was committed while the SELECT waited for its locks.
      tx.write(sql`SELECT FROM files WHERE id = ANY (${ids}::uuid[]) ORDER BY id FOR UPDATE`);
      return tx.query<{ id: string }>(sql`
        UPDATE files SET size = NULL WHERE id = ANY (${ids}::uuid[]) AND ${IS_FILE_REMOVABLE} RETURNING id`);
    });
    for (const { id } of unusedFiles) await this.#deleteFile(id);
  }

  async #deleteFile(id: string): Promise<void> {
    await this.#store.remove(id);
    await this.#db.prisma.file.deleteMany({ where: { id } });
  }
}
