import { serialize } from 'node:v8';
import { toTreeLinks, type PortableMessage, type TreeLink } from '../../../domain/conversation-tree.ts';
import type { Part } from '../../../domain/parts.ts';
import { LIMITS } from '../../../lib/limits.ts';
import type { MessageHandle } from '../../formats/format.ts';
import { ImportParseError } from '../../formats/parse-error.ts';
import { getFingerprints } from './fingerprints.ts';
import {
  assertConversationSize,
  assertMessageWithinLimits,
  estimateHeapBytes,
  SWIPE_OVERHEAD_BYTES,
} from './size-limits.ts';
import { Spool } from './spool.ts';
import {
  parseContent,
  parseOutline,
  type MessageContent,
  type MessageSkeleton,
  type OutlineRecord,
  type SpooledMessages,
} from './spooled-messages.ts';

/** A smaller record takes at most a few MiB of heap, so its heap size is not estimated. */
const MIN_ESTIMATED_RECORD_BYTES = 64 * 1024;

function isNonBlank(part: Part): boolean {
  return !('text' in part) || /\S/.test(part.text);
}

function toOutline(content: MessageContent): OutlineRecord {
  const { sourceId, role, selected, hidden, wallClockTime, fingerprints, createdAt, checkpoints } = content;
  const summaries = checkpoints?.map(({ summary }) => summary);
  return {
    sourceId,
    role,
    selected,
    hidden,
    wallClockTime,
    fingerprints,
    time: createdAt?.getTime(),
    summaries,
  };
}

function listReferencedIds({ swipes, checkpoints = [] }: PortableMessage): string[] {
  return [
    ...swipes.flatMap(({ recalledMessageIds = [] }) => recalledMessageIds),
    ...checkpoints.flatMap(({ keptIds, departures }) => [...keptIds, ...Object.keys(departures)]),
  ];
}

/** Writes the messages of one conversation to a spool, and builds their skeleton. */
export class MessageSpool {
  readonly #spool: Spool;
  /** By spool index: the index of the content record. The outline record follows it. */
  readonly #recordIndexes: number[] = [];
  readonly #times: number[] = [];
  readonly #referencedIds = new Set<string>();
  readonly #totals: Pick<MessageSkeleton, 'hasContent' | 'swipeCount' | 'maxHeapBytes' | 'error'> = {
    hasContent: false,
    swipeCount: 0,
    maxHeapBytes: 0,
  };

  constructor(spool: Spool) {
    this.#spool = spool;
  }

  /** Returns the spool index of `message`. */
  add(message: PortableMessage): number {
    const spoolIndex = this.#times.push(message.createdAt?.getTime() ?? NaN) - 1;
    this.#totals.swipeCount += message.swipes.length;
    this.#totals.hasContent ||= message.swipes.some(({ parts }) => parts.some(isNonBlank));
    for (const sourceId of listReferencedIds(message)) this.#referencedIds.add(sourceId);
    this.#write(spoolIndex, message);
    return spoolIndex;
  }

  update(spoolIndex: number, update: (message: PortableMessage) => void): void {
    if (this.#totals.error) return;
    const message = parseContent(this.#spool.read(this.#recordIndexes[spoolIndex]!));
    update(message);
    this.#write(spoolIndex, message);
  }

  /** `handles` are in tree order. */
  finish(handles: (MessageHandle & TreeLink)[]): SpooledMessages {
    const messages = this.#totals.error ? [] : handles;
    const spool = this.#spool;
    const recordIndexes = Uint32Array.from(messages, ({ spoolIndex }) => this.#recordIndexes[spoolIndex]!);
    const readOutline = (index: number): OutlineRecord => parseOutline(spool.read(recordIndexes[index]! + 1));
    const openingIndex = Math.max(
      0,
      messages.findIndex((_, index) => readOutline(index).role === 'USER'),
    );
    const referencedIndexes = new Map<string, number>();
    for (const index of this.#referencedIds.size > 0 ? messages.keys() : []) {
      const { sourceId } = readOutline(index);
      if (sourceId !== undefined && this.#referencedIds.has(sourceId)) referencedIndexes.set(sourceId, index);
    }
    return {
      skeleton: {
        ...this.#totals,
        ...toTreeLinks(messages),
        sizes: recordIndexes.map((recordIndex) => spool.getRecordSize(recordIndex)),
        times: Float64Array.from(messages, ({ spoolIndex }) => this.#times[spoolIndex]!),
        opening: messages[0] && { ...readOutline(openingIndex), index: openingIndex },
        hasSourceIds: messages.length > 0 && readOutline(0).sourceId !== undefined,
        referencedIndexes,
      },
      readRecords: createRecordReader(spool, recordIndexes),
    };
  }

  /** A message that exceeds a limit fails the whole conversation, so nothing after it is written. */
  #write(spoolIndex: number, message: PortableMessage): void {
    if (this.#totals.error) return;
    try {
      assertMessageWithinLimits(message, spoolIndex);
      assertConversationSize(this.#spool.size, LIMITS.importSpoolBytes);
    } catch (error) {
      if (!(error instanceof ImportParseError)) throw error;
      this.#totals.error = error.message;
      return;
    }
    const content = { ...message, fingerprints: getFingerprints(message) };
    const record = serialize(content);
    if (record.length >= MIN_ESTIMATED_RECORD_BYTES) {
      const heapBytes = estimateHeapBytes(message) + SWIPE_OVERHEAD_BYTES * message.swipes.length;
      this.#totals.maxHeapBytes = Math.max(this.#totals.maxHeapBytes, heapBytes);
    }
    this.#recordIndexes[spoolIndex] = this.#spool.append(record);
    this.#spool.append(Buffer.from(JSON.stringify(toOutline(content))));
  }
}

/** A closure that `finish` created would retain all of its `handles`. */
function createRecordReader(spool: Spool, recordIndexes: Uint32Array): SpooledMessages['readRecords'] {
  return async (kind, indexes) =>
    indexes.map((index) => spool.read(recordIndexes[index]! + (kind === 'outline' ? 1 : 0)));
}

/** For a parse result that is not a conversation. */
export const NO_MESSAGES = new MessageSpool(new Spool('')).finish([]);
