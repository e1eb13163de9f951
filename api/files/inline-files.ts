import type { FilePart } from '../domain/parts.ts';
import type { InlineFile } from '../providers/model.ts';
import type { FileService } from './files.ts';

/** Stores `file` within its owner's quota. It is removed after a day unless a swipe stores the returned part. */
export async function saveInlineFile(
  files: FileService,
  ownerId: string,
  file: InlineFile,
): Promise<FilePart> {
  const { id, name, mediaType } = await files.save(ownerId, { ...file, bytes: [file.bytes] });
  return { type: 'file', fileId: id, name, mediaType };
}
