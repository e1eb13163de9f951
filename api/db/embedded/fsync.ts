import fs from 'node:fs';

/** Flushes a file or a directory to the disk. */
export function syncPath(path: string): void {
  const isDirectory = fs.statSync(path).isDirectory();
  // Windows cannot open a directory, and journals its entries itself.
  if (isDirectory && process.platform === 'win32') return;
  const fd = fs.openSync(path, isDirectory ? 'r' : 'r+');
  try {
    fs.fsyncSync(fd);
  } finally {
    fs.closeSync(fd);
  }
}
