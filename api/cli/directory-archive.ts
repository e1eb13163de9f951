// Streams a directory as a zip archive, so that it is imported as one job with one report.
import { constants, createReadStream } from 'node:fs';
import { access, readdir, stat } from 'node:fs/promises';
import { join, relative } from 'node:path';
import type { PassThrough } from 'node:stream';
import yazl from 'yazl';

export interface DirectoryListing {
  files: { path: string; size: number; mtime: Date }[];
  /** The entries that cannot be read, each with the reason. */
  errors: string[];
}

const EXCLUDED_DIRECTORIES = ['.git', 'node_modules'];

/** Lists the files under `root` in order of their paths, except hidden and empty files and `dataDir`. */
export async function listDirectory(root: string, dataDir: string): Promise<DirectoryListing> {
  const listing: DirectoryListing = { files: [], errors: [] };
  const addError = (error: Error): void => void listing.errors.push(error.message);

  async function addFile(path: string): Promise<void> {
    const stats = await stat(path);
    if (!stats.isFile())
      throw new Error(`${path} is not a regular file, and links to directories are not followed.`);
    await access(path, constants.R_OK);
    if (stats.size > 0) listing.files.push({ path, size: stats.size, mtime: stats.mtime });
  }

  async function addDirectory(directory: string): Promise<void> {
    const entries = await readdir(directory, { withFileTypes: true });
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const path = join(directory, entry.name);
      if (path === dataDir || EXCLUDED_DIRECTORIES.includes(entry.name)) continue;
      if (entry.isDirectory()) await addDirectory(path).catch(addError);
      else if (!entry.name.startsWith('.')) await addFile(path).catch(addError);
    }
  }

  await addDirectory(root);
  return listing;
}

/** Opens one file at a time. A file that has grown since it was listed is read up to its listed size. */
export async function* readAsArchive(root: string, { files }: DirectoryListing): AsyncGenerator<Buffer> {
  const zip = new yazl.ZipFile();
  const output = zip.outputStream as PassThrough;
  const destroyOutput = (error: Error): void => void output.destroy(error);
  const abortController = new AbortController();
  zip.on('error', destroyOutput);
  for (const { path, size, mtime } of files) {
    zip.addReadStreamLazy(relative(root, path), { compress: false, mtime }, (provideStream) => {
      const options = { end: size - 1, highWaterMark: 2 ** 20, signal: abortController.signal };
      provideStream(null, createReadStream(path, options).on('error', destroyOutput));
    });
  }
  zip.end();
  try {
    yield* output;
  } finally {
    abortController.abort();
  }
}
