import { createUploadQueue } from '../lib/api/upload-queue.ts';

/** Starts the import of the uploaded file `fileId`. */
type StartImport = (fileId: string) => Promise<{ error?: Error }>;

/** Files that are uploading or whose import has not started. */
export const importQueue = createUploadQueue<StartImport>(({ id }, start) => start(id));
export const { useUploads: usePendingFiles } = importQueue;
