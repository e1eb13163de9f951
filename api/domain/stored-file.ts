import type { FileModel } from '../generated/models.ts';

/** The metadata of a completely uploaded file. `size` is in bytes. */
export interface StoredFile extends Pick<FileModel, 'id' | 'name' | 'mediaType'> {
  size: number;
}
