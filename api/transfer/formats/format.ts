import type {
  ConversationTree,
  PortableMessage,
  TreeLink,
  TreeMessage,
} from '../../domain/conversation-tree.ts';
import type { Json, JsonObject } from '../../lib/json.ts';
import type { Attachments } from './attachments.ts';

/** The key in a conversation's `metadata` that lists what its reader could not convert. */
export const UNMAPPED_KEY = 'unmapped';

/** Refers to a message that is no longer in memory. */
export interface MessageHandle {
  spoolIndex: number;
}

/** A reader's result, in which any message can be replaced by its handle. */
export type ReaderResult = ConversationTree<TreeMessage | (MessageHandle & TreeLink)>;

/**
 * The context in which one conversation is parsed. Every string of the source must be in the resulting tree,
 * in a part or in metadata, or be passed to `markConverted`. Any other is reported and kept as unmapped.
 */
export interface ParseContext {
  /** The name of the file or archive entry. */
  fileName: string;
  attachments: Attachments;
  /** Adds `message` to the import report, once per `kind`, which defaults to `message`. */
  warn(message: string, kind?: string): void;
  /** Reports a record, block or marker that is not converted to parts. `kind` is a noun, such as "block". */
  reportUnknown(kind: string, type: Json | undefined): void;
  /** Declares that the strings in `value` are stored in another form, such as joined or decoded. */
  markConverted(value: unknown): void;
  /** Moves a complete `message` out of memory, and returns the `spoolIndex` of its handle. */
  spoolMessage(message: PortableMessage): number;
  /** Reads a spooled message, and stores the changes that `update` makes to it. */
  updateMessage(spoolIndex: number, update: (message: PortableMessage) => void): void;
  /** Moves `bytes` out of memory. The result reads them each time that it is iterated. */
  spoolBytes(bytes: Buffer): Iterable<Buffer>;
}

/** A format in which one JSON object holds a whole conversation. */
export interface DocumentFormat {
  name: string;
  /** Requires positive evidence: fields that only this format has together. */
  matchesRecord(record: JsonObject): boolean;
  /** Splits a backup into one record for each conversation. Returns undefined for any other `record`. */
  splitBackup?(record: JsonObject): { records: JsonObject[]; skippedSections: string[] } | undefined;
  read(record: JsonObject, context: ParseContext): Promise<ConversationTree>;
}

/** A format in which a conversation is a sequence of records. */
export interface LineFormat {
  name: string;
  /** True if its reader spools each message, so that a conversation can be larger than memory. */
  isStreamed?: boolean;
  matchesRecord(record: JsonObject): boolean;
  /** Returns true if `record` belongs to an open conversation, although it is no evidence of the format. */
  matchesLaterRecord?(record: JsonObject): boolean;
  isHeader(record: JsonObject): boolean;
  open(context: ParseContext): LineReader;
}

export interface LineReader {
  /** Throws `ImportParseError` if `record` is invalid. The caller reports and skips it. */
  add(record: JsonObject): void;
  finish(): Promise<ReaderResult>;
}

export type Format = DocumentFormat | LineFormat;
