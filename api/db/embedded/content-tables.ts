import { runStatement } from '../connection.ts';
import type { ConnectionPool } from '../pool.ts';
import { sql } from '../sql.ts';

/** The tables that grow with users' content. Deleting a conversation and signing in add no rows to them. */
const CONTENT_TABLES = [
  'characters',
  'checkpoints',
  'chunks',
  'deleted_records',
  'file_texts',
  'imported_message_pages',
  'messages',
  'passage_signatures',
  'passage_vectors',
  'search_blocks',
  'search_directory_pages',
  'share_pages',
  'swipes',
];

/** Returns the file nodes of `CONTENT_TABLES`, and of all TOAST tables, which hold large values. */
export async function listContentFileNodes(pool: ConnectionPool): Promise<string[]> {
  const rows = await runStatement<{ fileNode: string }>(
    pool,
    sql`SELECT relfilenode::text AS file_node FROM pg_class
        WHERE relkind = 't' OR relname = ANY (${CONTENT_TABLES}::text[])`,
  );
  return rows.map(({ fileNode }) => fileNode);
}
