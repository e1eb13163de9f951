// The messages of a parsed conversation, in three levels of detail. Only the skeleton is in memory. Outlines and
// content are read from the spool in batches.
import { deserialize } from 'node:v8';
import type { PortableMessage, TreeLink, TreeLinks } from '../../../domain/conversation-tree.ts';
import type { SwipeFingerprint } from './fingerprints.ts';

const OUTLINES_PER_READ = 500;

/** What identifies a message. It is spooled as JSON. */
export interface OutlineRecord extends Pick<
  PortableMessage,
  'sourceId' | 'role' | 'selected' | 'hidden' | 'wallClockTime'
> {
  /** `createdAt` in epoch milliseconds. */
  time?: number;
  fingerprints: SwipeFingerprint[];
  /** The summary of each checkpoint. */
  summaries?: string[];
}

export interface MessageOutline extends OutlineRecord, Pick<TreeLink, 'parent'> {}

/** It is spooled in V8's serialization format. */
export interface MessageContent extends PortableMessage {
  fingerprints: SwipeFingerprint[];
}

/** Each array has one element per message, in tree order. */
export interface MessageSkeleton extends TreeLinks {
  /** The size of the content record, in bytes. */
  sizes: Uint32Array;
  /** `createdAt` in epoch milliseconds, or NaN. */
  times: Float64Array;
  /**
   * The first user message, or else the first message. Greetings and system prompts are too common to identify
   * a conversation.
   */
  opening?: OutlineRecord & { index: number };
  /** Maps the `sourceId` of each message that a checkpoint or a recall link refers to, to its index. */
  referencedIndexes: Map<string, number>;
  hasSourceIds: boolean;
  /** False if every message is blank. */
  hasContent: boolean;
  swipeCount: number;
  /** The estimated heap size of the largest message. */
  maxHeapBytes: number;
  /** Why the conversation cannot be stored. If it is set, the skeleton has no messages. */
  error?: string;
}

export type RecordKind = 'outline' | 'content';

export interface SpooledMessages {
  skeleton: MessageSkeleton;
  /** Valid only until the next parse result is requested. */
  readRecords(kind: RecordKind, indexes: number[]): Promise<Buffer[]>;
}

export function parseOutline(record: Buffer): OutlineRecord {
  return JSON.parse(record.toString()) as OutlineRecord;
}

export function parseContent(record: Buffer): MessageContent {
  return deserialize(record) as MessageContent;
}

/** Yields all outlines in order, in pages that are not empty. */
export async function* readOutlines(messages: SpooledMessages): AsyncGenerator<MessageOutline[]> {
  const { parents } = messages.skeleton;
  for (let start = 0; start < parents.length; start += OUTLINES_PER_READ) {
    const length = Math.min(OUTLINES_PER_READ, parents.length - start);
    const indexes = Array.from({ length }, (_, offset) => start + offset);
    yield (await messages.readRecords('outline', indexes)).map((record, offset) => {
      const parent = parents[start + offset]!;
      return Object.assign(parseOutline(record), { parent: parent < 0 ? null : parent });
    });
  }
}

export async function readContent(messages: SpooledMessages, index: number): Promise<MessageContent> {
  return parseContent((await messages.readRecords('content', [index]))[0]!);
}

/** Yields each batch of message indexes with its content. The next is read while the caller handles it. */
export async function* readBatches(
  messages: SpooledMessages,
  batches: number[][],
): AsyncGenerator<[indexes: number[], contents: MessageContent[]]> {
  let pendingRead: Promise<Buffer[]> | undefined;
  for (const [batchIndex, indexes] of batches.entries()) {
    const records = await (pendingRead ?? messages.readRecords('content', indexes));
    const nextIndexes = batches[batchIndex + 1];
    pendingRead = nextIndexes && messages.readRecords('content', nextIndexes);
    // The next iteration rethrows a failure, unless the caller has stopped.
    pendingRead?.catch(() => {});
    yield [indexes, records.map(parseContent)];
  }
}
