// Creates the database in a draft directory, and renames that once it is complete and synced to disk.
import { readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { workerData } from 'node:worker_threads';
import { MemoryFS, PGlite } from '@electric-sql/pglite';
import { NodeFS } from '@electric-sql/pglite/nodefs';
import { withoutWasmTierUp } from './compiler.ts';
import { syncPath } from './fsync.ts';

// Missing from @types/node.
declare const WebAssembly: { compile(bytes: Uint8Array): Promise<object> };

const directory: string = workerData;
const draftDirectory = `${directory}.draft`;
const INITIAL_MEMORY_BYTES = 32 * 2 ** 20;

/**
 * PGlite's initdb writes directly to a MemoryFS, but to any other file system through an in-memory tar file.
 */
class DraftFs extends MemoryFS {
  override init(...parameters: Parameters<NodeFS['init']>): ReturnType<NodeFS['init']> {
    [this.pg] = parameters;
    return new NodeFS(draftDirectory).init(...parameters);
  }
}

/** initdb keeps two full copies of the module's initial memory, so lower that from 128 MiB. It still grows. */
function compileWithLessMemory(): Promise<object> {
  const entry = createRequire(import.meta.url).resolve('@electric-sql/pglite');
  const wasm = readFileSync(join(dirname(entry), 'pglite.wasm'));
  // The import's name, kind and flags, then its minimum size in LEB128, which changes from 2,048 to 512
  // pages.
  const memoryImport = '\x03env\x06memory\x02\x01';
  wasm.write(`${memoryImport}\x80\x04`, wasm.indexOf(`${memoryImport}\x80\x10`, 0, 'latin1'), 'latin1');
  return WebAssembly.compile(wasm);
}

rmSync(draftDirectory, { recursive: true, force: true });
await withoutWasmTierUp(async () => {
  const pglite = await PGlite.create({
    fs: new DraftFs(),
    pgliteWasmModule: await compileWithLessMemory(),
    initialMemory: INITIAL_MEMORY_BYTES,
    // WAL segments are small, because a new one is zero-filled during a commit.
    initDbStartParams: [
      '--no-sync',
      '--wal-segsize=4',
      '--set=shared_buffers=2MB',
      '--set=max_connections=10',
    ],
  });
  await pglite.close();
});

for (const entry of readdirSync(draftDirectory, { recursive: true, encoding: 'utf8' }))
  syncPath(join(draftDirectory, entry));
syncPath(draftDirectory);
renameSync(draftDirectory, directory);
syncPath(dirname(directory));
process.exit(0);
