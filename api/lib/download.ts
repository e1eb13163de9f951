import type { Readable } from 'node:stream';

/** A file for a client to save. `body` is produced as it is read, and emits an error if it cannot be completed. */
export interface Download {
  fileName: string;
  mediaType: string;
  body: Readable;
}
