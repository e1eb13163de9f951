import type { Json } from '../../lib/json.ts';
import { LIMITS } from '../../lib/limits.ts';
import { parseJsonInChunks } from './parse-in-chunks.ts';

/** A line of a JSONL file, an item of an array, or a whole document. */
export type FileRecord = { location: string; bytes: number } & (
  | {
      value: Json;
      /** True for the first item of an array, which always starts a new conversation. */
      startsList?: boolean;
    }
  | { errorMessage: string }
);

export const RECORD_TOO_LARGE_MESSAGE = `The record is larger than ${LIMITS.importRecordBytes / 2 ** 20} MiB, the limit for one JSON value.`;

export async function parseRecord(location: string, source: Buffer): Promise<FileRecord> {
  const bytes = source.length;
  try {
    return { location, bytes, value: await parseJsonInChunks(source) };
  } catch (error) {
    const errorMessage =
      error instanceof SyntaxError
        ? `The record is not valid JSON: ${error.message.replace(/\s+/g, ' ')}.`
        : 'The record is not UTF-8 text. Save the file as UTF-8.';
    return { location, bytes, errorMessage };
  }
}
