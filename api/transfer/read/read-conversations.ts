import type { ConversationHeader } from '../../domain/conversation-tree.ts';
import { isObject, toObject, type Json, type JsonObject } from '../../lib/json.ts';
import { LIMITS } from '../../lib/limits.ts';
import { TimeSlice } from '../../lib/time-slice.ts';
import type { Attachments } from '../formats/attachments.ts';
import type { Format, LineFormat, LineReader, ReaderResult } from '../formats/format.ts';
import { detectFormat, FORMAT_NAMES } from '../formats/formats.ts';
import { listSectionNames } from '../formats/json.ts';
import { ImportParseError } from '../formats/parse-error.ts';
import { ConversationParseContext, type FileContext } from './parse-context.ts';
import type { FileRecord } from './record.ts';
import { splitRecords } from './split-records.ts';
import { assertConversationSize } from './spool/size-limits.ts';
import type { SpooledMessages } from './spool/spooled-messages.ts';

export interface ParsedConversation {
  location: string;
  format: string;
  tree: ConversationHeader;
  messages: SpooledMessages;
  attachments: Pick<Attachments, 'readBytes'>;
  /** Set if the file is an archive entry. */
  fileModifiedAt?: Date;
}

export interface ParseProblem {
  location: string;
  message: string;
  /** True if the problem is about the conversation that was yielded before it. */
  isWarning?: boolean;
}

export type ParseResult = ParsedConversation | ParseProblem;

interface OpenConversation {
  location: string;
  format: Format;
  context: ConversationParseContext;
}

/** Parsing stops if a file begins with this many records of no known format. */
const MAX_LEADING_UNKNOWN_RECORDS = 100;

async function* finishConversation(
  conversation: OpenConversation,
  read: () => Promise<ReaderResult>,
): AsyncGenerator<ParseResult> {
  using context = conversation.context;
  let result: ReturnType<typeof context.finish>;
  try {
    result = context.finish(await read());
  } catch (error) {
    return yield toParseProblem(error, conversation.location);
  }
  const { tree, messages, warnings } = result;
  const location = conversation.location + (tree.title ? `, “${tree.title.slice(0, 80)}”` : '');
  yield { location, format: conversation.format.name, tree, messages, attachments: context.attachments };
  for (const message of warnings) yield { location, message, isWarning: true };
}

/**
 * Rethrows an unexpected `error`. `RangeError` is expected, because `JSON.parse` accepts deeper nesting than
 * `JSON.stringify`.
 */
export function toParseProblem(error: unknown, location: string): ParseProblem {
  if (error instanceof ImportParseError) return { location, message: error.message };
  if (error instanceof RangeError)
    return { location, message: 'The JSON is nested too deeply or is too large to parse.' };
  throw error;
}

/**
 * Splits the containers that `splitRecords` does not: backups, nested arrays, and `{"conversations": […]}` with
 * other keys first.
 */
function unwrapRecord(record: FileRecord): FileRecord[] {
  if ('errorMessage' in record) return [record];
  const { location, value } = record;
  const format = detectFormat(value);
  const container = format
    ? 'read' in format && format.splitBackup?.(toObject(value))
    : splitContainer(value);
  if (!container) return [record];
  const records: FileRecord[] = container.records.map((item, index) => ({
    location: `${location}, item ${index + 1}`,
    bytes: 0,
    value: item,
    startsList: index === 0,
  }));
  if (container.skippedSections.length === 0) return records;
  const errorMessage = `These sections are not conversations, and were skipped: ${container.skippedSections.join(', ')}.`;
  return [...records, { location, bytes: 0, errorMessage }];
}

function splitContainer(value: Json): { records: Json[]; skippedSections: string[] } | undefined {
  if (Array.isArray(value)) return { records: value, skippedSections: [] };
  const { conversations, ...rest } = toObject(value);
  return Array.isArray(conversations)
    ? { records: conversations, skippedSections: listSectionNames(rest) }
    : undefined;
}

/**
 * Parses one JSON or JSONL file in any supported format. The results are deterministic, which resuming an
 * import relies on.
 */
export async function* readConversations(
  chunks: AsyncIterable<Buffer>,
  fileContext: FileContext,
): AsyncGenerator<ParseResult> {
  let current: (OpenConversation & { format: LineFormat; reader: LineReader; bytes: number }) | undefined;
  using cleanup = new DisposableStack();
  cleanup.defer(() => current?.context[Symbol.dispose]());
  /** Held back until a record is recognised, so that a file of another kind is one problem. */
  let leadingProblems: ParseProblem[] | undefined = [];

  async function* finishCurrent(): AsyncGenerator<ParseResult> {
    if (!current) return;
    const conversation = current;
    current = undefined;
    yield* finishConversation(conversation, () => conversation.reader.finish());
  }

  async function* addRecord(
    value: JsonObject,
    format: Format,
    { location, bytes }: FileRecord,
    startsList?: boolean,
  ): AsyncGenerator<ParseResult> {
    if (current?.format !== format || startsList || current.format.isHeader(value)) yield* finishCurrent();
    const context = current?.context ?? new ConversationParseContext(fileContext);
    context.addSource(value);
    if ('read' in format)
      return yield* finishConversation({ location, format, context }, () => format.read(value, context));
    current ??= { location, format, context, reader: format.open(context), bytes: 0 };
    const maxBytes = format.isStreamed ? LIMITS.importSpoolBytes : LIMITS.importConversationBytes;
    assertConversationSize((current.bytes += bytes), maxBytes);
    try {
      current.reader.add(value);
    } catch (error) {
      context.markConverted(value);
      yield toParseProblem(error, location);
    }
  }

  function findFormat(value: Json): Format | undefined {
    return isObject(value) && current?.format.matchesLaterRecord?.(value)
      ? current.format
      : detectFormat(value);
  }

  const timeSlice = new TimeSlice();
  for await (const outerRecord of splitRecords(chunks, (value) => detectFormat(value) !== undefined)) {
    for (const record of unwrapRecord(outerRecord)) {
      if (timeSlice.isExpired) await timeSlice.yieldToEventLoop();
      const format = 'value' in record && findFormat(record.value);
      if (format) {
        if (leadingProblems) yield* leadingProblems;
        leadingProblems = undefined;
        yield* addRecord(toObject(record.value), format, record, record.startsList);
        continue;
      }
      const problem = {
        location: record.location,
        message:
          'errorMessage' in record ? record.errorMessage : `The record is not a chat from ${FORMAT_NAMES}.`,
      };
      if (!leadingProblems) yield problem;
      else if (leadingProblems.push(problem) >= MAX_LEADING_UNKNOWN_RECORDS)
        throw new ImportParseError(`The file is not an export from ${FORMAT_NAMES}.`);
    }
  }
  yield* finishCurrent();
  const [firstProblem, ...laterProblems] = leadingProblems ?? [];
  if (!firstProblem) return;
  const suffix = laterProblems.length > 0 ? ' No other record of the file is a chat either.' : '';
  yield { ...firstProblem, message: firstProblem.message + suffix };
}
