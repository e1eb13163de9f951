import { Readable } from 'node:stream';
import type { Database } from '../../api/db/database.ts';
import { sql } from '../../api/db/sql.ts';
import type { FilePart } from '../../api/domain/parts.ts';
import type { FileServices } from '../../api/files/files.ts';
import { indexTitleBatch } from '../../api/history/index.ts';
import type { Viewer } from '../../api/lib/viewer.ts';
import { SearchIndexer } from '../../api/search/indexer.ts';

/** A short message fills a block of this size. */
export const ONE_MESSAGE_BLOCK_BYTES = 1000;

export async function indexBacklog(
  services: FileServices,
  blockBytes?: number,
  { withDirectories = false } = {},
) {
  const indexer = new SearchIndexer(services, blockBytes);
  while (await indexer.buildNextBlock());
  if (withDirectories) while (await indexer.buildNextDirectoryPages());
}

/** Background jobs skip a conversation that was updated in the last few seconds. */
export async function makeConversationsIdle(db: Database, { userId }: Viewer) {
  await db.query(sql`
    UPDATE conversations SET updated_at = updated_at - interval '1 hour'
    WHERE owner_id = ${userId} AND updated_at > now() - interval '1 minute'`);
}

export async function indexTitles(db: Database, viewer: Viewer) {
  await makeConversationsIdle(db, viewer);
  while (await indexTitleBatch(db));
}

export async function saveTextFile(
  { files }: FileServices,
  viewer: Viewer,
  name: string,
  text: string,
): Promise<FilePart> {
  const { id, mediaType } = await files.save(viewer.userId, {
    name,
    bytes: Readable.from([Buffer.from(text)]),
  });
  return { type: 'file', fileId: id, name, mediaType };
}
