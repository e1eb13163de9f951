import { LIMITS } from '../../lib/limits.ts';
import { parseRecord, RECORD_TOO_LARGE_MESSAGE, type FileRecord } from './record.ts';
import { isWhitespace } from './value-scanner.ts';

const NEWLINE = 0x0a;
const CARRIAGE_RETURN = 0x0d;
const OPEN_BRACE = 0x7b;

/**
 * `block` is one line, one multi-line document, or several lines of which the later ones are indented or
 * malformed.
 */
async function* parseBlock(block: Buffer, firstLine: number): AsyncGenerator<FileRecord> {
  if (block.every(isWhitespace)) return;
  const blockRecord = await parseRecord(`line ${firstLine}`, block);
  if ('value' in blockRecord || /^\s*\{\s*\n/.test(block.toString('latin1', 0, 100)))
    return yield blockRecord;

  const lineEnd = block.includes(NEWLINE) ? NEWLINE : CARRIAGE_RETURN;
  for (let start = 0, lineNumber = firstLine; start < block.length; lineNumber++) {
    const end = block.indexOf(lineEnd, start) + 1 || block.length;
    const line = block.subarray(start, end);
    if (!line.every(isWhitespace)) yield await parseRecord(`line ${lineNumber}`, line);
    start = end;
  }
}

/** Yields the records of JSONL or of a top-level object. Each line that starts with `{` starts a record. */
export async function* splitLines(chunks: AsyncIterable<Buffer>): AsyncGenerator<FileRecord> {
  let pendingChunks: Buffer[] = [];
  let size = 0;
  let firstLine = 1;
  let line = 1;
  let atLineStart = true;

  function appendBytes(bytes: Buffer): void {
    size += bytes.length;
    if (size > LIMITS.importRecordBytes) pendingChunks = [];
    else if (bytes.length > 0) pendingChunks.push(bytes);
  }

  function flushBlock(): AsyncIterable<FileRecord> | FileRecord[] {
    const records =
      size > LIMITS.importRecordBytes
        ? [{ location: `line ${firstLine}`, bytes: 0, errorMessage: RECORD_TOO_LARGE_MESSAGE }]
        : parseBlock(
            pendingChunks.length === 1 ? pendingChunks[0]! : Buffer.concat(pendingChunks),
            firstLine,
          );
    [pendingChunks, size, firstLine] = [[], 0, line];
    return records;
  }

  for await (const chunk of chunks) {
    let consumedOffset = 0;
    for (let offset = 0; offset < chunk.length;) {
      if (atLineStart && chunk[offset] === OPEN_BRACE) {
        appendBytes(chunk.subarray(consumedOffset, offset));
        consumedOffset = offset;
        yield* flushBlock();
      }
      const end = chunk.indexOf(NEWLINE, offset);
      atLineStart = end >= 0;
      if (!atLineStart) break;
      line++;
      offset = end + 1;
    }
    appendBytes(chunk.subarray(consumedOffset));
  }
  yield* flushBlock();
}
