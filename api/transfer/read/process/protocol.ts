// The interface between the server and the child process that parses uploads.
import type { FilePart } from '../../../domain/parts.ts';
import { ApiError, type ErrorCode } from '../../../lib/errors.ts';
import { ImportParseError } from '../../formats/parse-error.ts';
import type { ParsedConversation, ParseProblem } from '../read-conversations.ts';
import type { ParseSettings } from '../read-upload.ts';
import type { MessageSkeleton, RecordKind } from '../spool/spooled-messages.ts';

/** A file that the server stores: the upload, or an archive that was extracted from it. */
export interface SourceHandle {
  index: number;
  name: string;
  size: number;
}

/** The server reads the messages and the attachments with further calls. */
export type ConversationFrame = Omit<ParsedConversation, 'messages' | 'attachments'> & {
  skeleton: MessageSkeleton;
};

export type ParserMethods = {
  parseUpload(
    source: SourceHandle,
    heapBudgetBytes: number,
    settings: ParseSettings,
  ): AsyncIterable<ConversationFrame | ParseProblem>;
  /** Yields one value: the records of the messages at `indexes`, in the conversation that was sent last. */
  readRecords(kind: RecordKind, indexes: number[]): AsyncIterable<Buffer[]>;
  /** Reads an attachment of the conversation that was sent last. */
  readAttachment(part: FilePart): AsyncIterable<Buffer>;
  /** Reads the nested archive for which `extractArchive` is pending. */
  readArchive(): AsyncIterable<Buffer>;
};

export type ServerMethods = {
  readSource(index: number, start: number, end: number): AsyncIterable<Buffer>;
  extractArchive(size: number): AsyncIterable<SourceHandle>;
};

/** Sent by the parser outside the iterator channel. `fraction` is from 0 to 1. */
export interface ProgressMessage {
  type: 'progress';
  fraction: number;
}

/** The parser's exit code when its buffers exceed their limit. V8 aborts when the heap does. */
export const OUT_OF_MEMORY_EXIT_CODE = 134;

type SerializedError =
  | { type: 'parse'; message: string }
  | { type: 'api'; code: ErrorCode; message: string }
  | { type: 'other'; error: unknown };

/** Structured clone drops the class of an error, which determines how an import reports it. */
export function serializeError(error: unknown): SerializedError {
  if (error instanceof ImportParseError) return { type: 'parse', message: error.message };
  if (error instanceof ApiError) return { type: 'api', code: error.code, message: error.message };
  return { type: 'other', error };
}

export function deserializeError(value: unknown): unknown {
  const serializedError = value as SerializedError;
  if (serializedError.type === 'parse') return new ImportParseError(serializedError.message);
  return serializedError.type === 'api'
    ? new ApiError(serializedError.code, serializedError.message)
    : serializedError.error;
}

/** Returns the text that follows the subject in an out-of-memory error message. */
export function describeMemoryLimit(heapBudgetBytes: number): string {
  return (
    `needs more memory than is available to an import (at most ${Math.floor(heapBudgetBytes / 2 ** 20)} MiB of heap). ` +
    "Split it, or raise the server's memory and --max-old-space-size."
  );
}
