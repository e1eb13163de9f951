// A backup is a signature line followed by a gzip stream of frames. See docs/backup.md.
import { createReadStream, createWriteStream } from 'node:fs';
import { pipeline as pipelineWithCallback } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { constants, createGunzip, createGzip } from 'node:zlib';
import { OperatorError } from '../lib/errors.ts';

const FORMAT_VERSION = 1;
const SIGNATURE = `threadkeep-backup ${FORMAT_VERSION}\n`;
const HEADER_BYTES = 5;
const BUFFER_BYTES = 2 ** 20;
const [JSON_FRAME, BYTES_FRAME] = [0x4a, 0x42];

/** PostgreSQL's text form of a value. Version 0.1.0 wrote an encrypted value as `secret`, in plain text. */
export type Cell = string | null | { secret: string };

export interface Manifest {
  type: 'manifest';
  program: string;
  createdAt: string;
  /** The migrations that define the schema of the rows. */
  migrations: { name: string; checksum: string }[];
}

/**
 * The first frame is the manifest and the last is `end`. The buffers after a `file` frame are its content.
 */
export type Frame =
  | Manifest
  | { type: 'rows'; table: string; columns: string[]; rows: Cell[][] }
  | { type: 'sequence'; name: string; value: string }
  | { type: 'file'; id: string; size: number }
  | { type: 'end' }
  | Buffer;

async function* encodeFrames(frames: AsyncIterable<Frame>): AsyncGenerator<Buffer> {
  for await (const frame of frames) {
    const payload = Buffer.isBuffer(frame) ? frame : Buffer.from(JSON.stringify(frame));
    const header = Buffer.alloc(HEADER_BYTES, payload === frame ? BYTES_FRAME : JSON_FRAME);
    header.writeUInt32BE(payload.length, 1);
    yield* [header, payload];
  }
}

/** Resolves when the file is flushed to disk. `path` must not exist. */
export async function writeFrames(path: string, frames: AsyncIterable<Frame>): Promise<void> {
  const file = createWriteStream(path, { flags: 'wx', mode: 0o600, flush: true });
  file.write(SIGNATURE);
  const gzip = createGzip({ level: constants.Z_BEST_SPEED, chunkSize: BUFFER_BYTES });
  await pipeline(encodeFrames(frames), gzip, file);
}

function createCorruptBackupError(path: string, cause: string): OperatorError {
  return new OperatorError(`${path} is damaged or truncated (${cause}).`);
}

async function assertSignature(path: string): Promise<void> {
  const start = await buffer(createReadStream(path, { end: 63 })).catch(({ code }: NodeJS.ErrnoException) => {
    throw new OperatorError(`Cannot read ${path} (${code}).`);
  });
  const format = /^threadkeep-backup (\d+)\n/.exec(start.toString('latin1'))?.[1];
  if (!format) throw new OperatorError(`${path} is not a Threadkeep backup.`);
  if (Number(format) !== FORMAT_VERSION) {
    throw new OperatorError(
      `${path} has backup format ${format}, and this program reads ${FORMAT_VERSION}. Upgrade Threadkeep.`,
    );
  }
}

async function* decompressBackup(path: string): AsyncGenerator<Buffer> {
  const file = createReadStream(path, { start: SIGNATURE.length, highWaterMark: BUFFER_BYTES });
  try {
    yield* pipelineWithCallback(file, createGunzip({ chunkSize: BUFFER_BYTES }), () => {});
  } catch (error) {
    throw createCorruptBackupError(path, (error as Error).message);
  }
}

/** Reads the whole file so that gzip verifies its length and checksum. Call it before trusting any frame. */
export async function verifyBackup(path: string): Promise<void> {
  await assertSignature(path);
  for await (const _ of decompressBackup(path));
}

export async function* readFrames(path: string): AsyncGenerator<Frame, void> {
  let pendingChunks: Buffer[] = [];
  let pendingBytes = 0;
  let requiredBytes = HEADER_BYTES;
  for await (const chunk of decompressBackup(path)) {
    pendingChunks.push(chunk);
    pendingBytes += chunk.length;
    if (pendingBytes < requiredBytes) continue;
    let remainder = Buffer.concat(pendingChunks);
    for (;;) {
      requiredBytes = HEADER_BYTES + (remainder.length < HEADER_BYTES ? 0 : remainder.readUInt32BE(1));
      if (remainder.length < requiredBytes) break;
      const payload = remainder.subarray(HEADER_BYTES, requiredBytes);
      const frame: Frame = remainder[0] === BYTES_FRAME ? payload : JSON.parse(payload.toString());
      if (!Buffer.isBuffer(frame) && frame.type === 'end') return;
      yield frame;
      remainder = remainder.subarray(requiredBytes);
    }
    [pendingChunks, pendingBytes] = [[remainder], remainder.length];
  }
  throw createCorruptBackupError(path, 'the end frame is missing');
}
