import type { Queryable } from '../db/database.ts';
import { sql } from '../db/sql.ts';
import { createNotFoundError } from '../lib/errors.ts';
import type { ByteStore } from './byte-store.ts';
import { rechunkBytes } from './rechunk.ts';

/** The size of every chunk except a file's last. Stored files depend on it: offsets are divided by it. */
export const CHUNK_BYTES = 2 ** 20;
const CHUNKS_PER_DELETE = 32;

/** Stores files in PostgreSQL, the only storage that all instances share. */
export function createChunkStore(db: Queryable): ByteStore {
  return {
    async write(id, bytes) {
      let chunkIndex = 0;
      for await (const chunk of rechunkBytes(bytes, CHUNK_BYTES)) {
        await db.query(
          sql`INSERT INTO file_chunks (file_id, number, bytes) VALUES (${id}, ${chunkIndex++}, ${chunk})`,
        );
      }
    },
    async *read(id, start, end) {
      for (let offset = start; offset < end;) {
        const [row] = await db.query<{ bytes: Buffer }>(sql`
          SELECT substr(bytes, ${(offset % CHUNK_BYTES) + 1}, ${Math.min(end - offset, CHUNK_BYTES)}) AS bytes
          FROM file_chunks WHERE file_id = ${id} AND number = ${Math.floor(offset / CHUNK_BYTES)}`);
        if (!row?.bytes.length) throw createNotFoundError('file', id);
        yield row.bytes;
        offset += row.bytes.length;
      }
    },
    async remove(id) {
      let deletedRows;
      do {
        deletedRows = await db.query<{ number: number }>(sql`
          DELETE FROM file_chunks WHERE file_id = ${id} AND number IN (
            SELECT number FROM file_chunks WHERE file_id = ${id} ORDER BY number LIMIT ${CHUNKS_PER_DELETE})
          RETURNING number`);
      } while (deletedRows.length > 0);
    },
  };
}
