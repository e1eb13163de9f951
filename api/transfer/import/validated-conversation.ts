// Validates a parsed conversation, and derives the values that are needed to store it.
import { getSelectedSwipe } from '../../domain/conversation-tree.ts';
import { getAnswerText } from '../../domain/parts.ts';
import type { Conversation } from '../../domain/records.ts';
import { truncateToTitle } from '../../domain/title.ts';
import { buildConversation, resolveImportedSettings } from '../../history/index.ts';
import { toObject } from '../../lib/json.ts';
import { sanitizeForPostgres } from '../../lib/text.ts';
import { UNMAPPED_KEY } from '../formats/format.ts';
import { ImportParseError } from '../formats/parse-error.ts';
import { threadkeep } from '../formats/threadkeep.ts';
import { HEAP_BUDGET_BYTES } from '../read/process/parser-process.ts';
import { describeMemoryLimit } from '../read/process/protocol.ts';
import type { ParsedConversation } from '../read/read-conversations.ts';
import { measureJson, SWIPE_OVERHEAD_BYTES } from '../read/spool/size-limits.ts';
import {
  readContent,
  readOutlines,
  type MessageOutline,
  type SpooledMessages,
} from '../read/spool/spooled-messages.ts';

export interface ValidatedConversation extends ParsedConversation {
  /** The time to store for each message, in epoch milliseconds. */
  times: Float64Array;
  /** Reads all outlines into memory, once. Only a comparison with a stored conversation needs them. */
  loadOutlines(): Promise<MessageOutline[]>;
}

/** What a comparison allocates for each message: its outline, its stored entry and lookup tables. */
const COMPARED_MESSAGE_BYTES = 1024;

/** Always true for the Threadkeep format, which is lossless and so preserves empty conversations. */
export function hasContent({ format, tree, messages }: ParsedConversation): boolean {
  return (
    format === threadkeep.name || UNMAPPED_KEY in toObject(tree.metadata) || messages.skeleton.hasContent
  );
}

async function readAllOutlines(messages: SpooledMessages): Promise<MessageOutline[]> {
  const { parents, swipeCount } = messages.skeleton;
  if (parents.length * COMPARED_MESSAGE_BYTES + swipeCount * SWIPE_OVERHEAD_BYTES > HEAP_BUDGET_BYTES)
    throw new ImportParseError(`Comparing it with a stored one ${describeMemoryLimit(HEAP_BUDGET_BYTES)}`);
  return (await Array.fromAsync(readOutlines(messages))).flat();
}

export function validateConversation(parsed: ParsedConversation): ValidatedConversation {
  const { tree, messages } = parsed;
  const { parents, error } = messages.skeleton;
  if (error) throw new ImportParseError(error);
  measureJson(tree.metadata);
  const times = messages.skeleton.times.slice();
  const startTime = tree.createdAt?.getTime() ?? times.find((time) => !Number.isNaN(time)) ?? Date.now();
  times.forEach((time, index) => {
    if (Number.isNaN(time)) times[index] = times[parents[index]!] ?? startTime;
  });
  let outlines: Promise<MessageOutline[]> | undefined;
  return { ...parsed, times, loadOutlines: () => (outlines ??= readAllOutlines(messages)) };
}

async function deriveTitle({ format, messages }: ValidatedConversation): Promise<string> {
  const { opening } = messages.skeleton;
  if (!opening || format === threadkeep.name) return '';
  return truncateToTitle(getAnswerText(getSelectedSwipe(await readContent(messages, opening.index)).parts));
}

export async function toConversation(
  ownerId: string,
  validated: ValidatedConversation,
): Promise<Conversation> {
  const { tree, times } = validated;
  const draft = buildConversation({ userId: ownerId }, {});
  const createdAt = tree.createdAt ?? new Date(times[0] ?? draft.createdAt);
  return {
    ...draft,
    ...resolveImportedSettings(tree),
    title: sanitizeForPostgres(tree.title ?? (await deriveTitle(validated))) || null,
    hasCustomTitle: tree.hasCustomTitle ?? false,
    titleSourceTime: tree.titleSourceTime ?? null,
    createdAt,
    updatedAt:
      tree.updatedAt ?? new Date(times.reduce((latest, time) => Math.max(latest, time), createdAt.getTime())),
  };
}

const BATCH_LIMITS = { messages: 400, bytes: 1_400_000 };
const CHUNK_LIMITS = { messages: 100, bytes: 240_000 };

function groupIndexes(
  { messages }: ValidatedConversation,
  indexes: Iterable<number>,
  limits: typeof BATCH_LIMITS,
): number[][] {
  const groups: number[][] = [[]];
  let size = 0;
  for (const index of indexes) {
    if (size >= limits.bytes || groups.at(-1)!.length === limits.messages) {
      groups.push([]);
      size = 0;
    }
    groups.at(-1)!.push(index);
    size += messages.skeleton.sizes[index]!;
  }
  return groups;
}

/** Splits message `indexes` into batches that are small enough for one short transaction each. */
export function splitIntoBatches(validated: ValidatedConversation, indexes: Iterable<number>): number[][] {
  return groupIndexes(validated, indexes, BATCH_LIMITS);
}

/** Splits `batch` into chunks, so that the database inserts one chunk while the next is being prepared. */
export function splitIntoChunks(validated: ValidatedConversation, batch: number[]): number[][] {
  return groupIndexes(validated, batch, CHUNK_LIMITS);
}
