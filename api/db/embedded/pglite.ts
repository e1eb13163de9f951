import fs from 'node:fs';
import { PGlite } from '@electric-sql/pglite';
import { NodeFS } from '@electric-sql/pglite/nodefs';
import type { DiskReserve } from './disk-reserve.ts';
import { syncPath } from './fsync.ts';

const POSTGRES_SETTINGS = {
  fsync: 'on',
  // The default method calls fdatasync, which Emscripten ignores.
  wal_sync_method: 'fsync',
  // The operating system caches the rest, outside this process.
  shared_buffers: '16MB',
  maintenance_work_mem: '16MB',
  // ANALYZE holds the only connection, so it takes a small sample.
  default_statistics_target: '10',
  min_wal_size: '64MB',
  max_wal_size: '128MB',
  log_min_messages: 'fatal',
  log_min_error_statement: 'panic',
};

/** The parts of Emscripten's Node file system that PGlite does not declare. */
interface NodeFsInternals {
  stream_ops: {
    fsync?: (stream: { nfd?: number; node: unknown }) => number;
    write: (
      stream: { nfd: number; node: unknown },
      memory: Int8Array,
      offset: number,
      length: number,
      position: number,
    ) => number;
  };
  realPath(node: unknown): string;
  tryFSOperation(operation: () => void): void;
}

/** PGlite's own file system accepts fsync and does nothing, and has no disk reserve. */
class DurableFs extends NodeFS {
  readonly #reserve: DiskReserve | undefined;

  constructor(directory: string, reserve: DiskReserve | undefined) {
    super(directory);
    this.#reserve = reserve;
  }

  override async init(...parameters: Parameters<NodeFS['init']>): ReturnType<NodeFS['init']> {
    const { emscriptenOpts } = await super.init(...parameters);
    emscriptenOpts.preRun?.push((module) => {
      const nodeFs = (module as unknown as { NODEFS: NodeFsInternals }).NODEFS;
      nodeFs.stream_ops.fsync = ({ nfd, node }) => {
        nodeFs.tryFSOperation(() =>
          nfd === undefined ? syncPath(nodeFs.realPath(node)) : fs.fdatasyncSync(nfd),
        );
        return 0;
      };
      const reserve = this.#reserve;
      if (!reserve) return;
      nodeFs.stream_ops.write = ({ nfd, node }, memory, offset, length, position) => {
        const bytes = new Uint8Array(memory.buffer, memory.byteOffset + offset, length);
        nodeFs.tryFSOperation(() => reserve.write(nfd, () => nodeFs.realPath(node), bytes, position));
        return length;
      };
    });
    return { emscriptenOpts };
  }
}

class WirePglite extends PGlite {
  /** Skips a slow catalog query that only PGlite's own result parser needs. */
  override async _initArrayTypes(): Promise<void> {}
}

/** `onCrash` must not return, because PostgreSQL cannot continue after a crash. */
export async function startPglite(
  directory: string,
  onCrash: (reason: string) => never,
  reserve?: DiskReserve,
): Promise<PGlite> {
  const pglite = new WirePglite({
    fs: new DurableFs(directory, reserve),
    startParams: [
      ...PGlite.defaultStartParams.filter((parameter) => parameter !== '-F'),
      ...Object.entries(POSTGRES_SETTINGS).flatMap(([name, value]) => ['-c', `${name}=${value}`]),
    ],
    onStderr: (line) => /\b(PANIC|FATAL): /.test(line) && onCrash(line),
  });

  await pglite.waitReady;

  // PGlite ignores a WebAssembly trap, and would continue to write from corrupted memory.
  const { Module } = pglite;
  const handleMessage = Module._PostgresMainLoopOnce;
  Module._PostgresMainLoopOnce = () => {
    try {
      handleMessage();
    } catch (error) {
      if (error instanceof Error) onCrash(error.message);
      throw error;
    }
  };
  return pglite;
}
