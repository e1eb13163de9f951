// The entry point of the child process that parses uploads. It has no database connection.
import { writeFile } from 'node:fs/promises';
import { getHeapStatistics } from 'node:v8';
import { LIMITS } from '../../../lib/limits.ts';
import { toParseProblem, type ParsedConversation } from '../read-conversations.ts';
import { readUpload, type ParseSettings, type UploadReadOptions } from '../read-upload.ts';
import type { RandomAccessFile } from '../zip.ts';
import { IteratorChannel } from './channel.ts';
import { toConversationFrame } from './frames.ts';
import {
  deserializeError,
  OUT_OF_MEMORY_EXIT_CODE,
  serializeError,
  type ParserMethods,
  type ProgressMessage,
  type ServerMethods,
  type SourceHandle,
} from './protocol.ts';

/** Buffers are outside the heap limit. This allows one conversation's attachments and two copies of a record. */
const MAX_BUFFER_BYTES = LIMITS.importConversationBytes + 2 * LIMITS.importRecordBytes;
/** Reading reports its progress for each decompressed chunk, which is too often to send. */
const PROGRESS_STEP = 0.005;
/** Bounds how much of an inline attachment the server holds at a time. */
const CHUNK_BYTES = 2 ** 20;

let currentConversation: ParsedConversation | undefined;
let pendingArchive: AsyncIterable<Buffer> | undefined;

function sendMessage(message: object): void {
  // Sending fails only after the server has exited, and then the `disconnect` handler ends this process.
  process.send!(message, () => {});
}

function openSource({ index, name, size }: SourceHandle): RandomAccessFile {
  return {
    name,
    size,
    read(start, end) {
      if (getHeapStatistics().external_memory > MAX_BUFFER_BYTES) process.exit(OUT_OF_MEMORY_EXIT_CODE);
      return channel.iterate('readSource', index, start, end);
    },
  };
}

function createReadOptions(settings: ParseSettings): UploadReadOptions {
  let reportedFraction = 0;
  return {
    ...settings,
    onProgress(fraction) {
      if (fraction < 1 && fraction - reportedFraction < PROGRESS_STEP) return;
      reportedFraction = fraction;
      sendMessage({ type: 'progress', fraction } satisfies ProgressMessage);
    },
    async extractArchive(entry) {
      pendingArchive = entry.bytes;
      const [handle] = await Array.fromAsync(channel.iterate('extractArchive', entry.size));
      pendingArchive = undefined;
      return openSource(handle!);
    },
  };
}

const methods: ParserMethods = {
  async *parseUpload(source, heapBudgetBytes, settings) {
    for await (const result of readUpload(openSource(source), createReadOptions(settings))) {
      if ('message' in result) {
        yield result;
        continue;
      }
      currentConversation = result;
      try {
        yield toConversationFrame(result, heapBudgetBytes);
      } catch (error) {
        yield toParseProblem(error, result.location);
      }
      currentConversation = undefined;
    }
  },
  async *readRecords(kind, indexes) {
    yield currentConversation!.messages.readRecords(kind, indexes);
  },
  async *readAttachment(part) {
    for await (const bytes of currentConversation!.attachments.readBytes(part)) {
      for (let start = 0; start < bytes.length; start += CHUNK_BYTES)
        yield bytes.subarray(start, start + CHUNK_BYTES);
    }
  },
  readArchive: () => pendingArchive!,
};

const channel = new IteratorChannel<ServerMethods>({
  methods,
  send: sendMessage,
  serializeError,
  deserializeError,
});
process.on('message', (message) => channel.handleMessage(message as never));
process.on('disconnect', () => process.exit());

// Makes Linux's OOM killer choose this process before the server. Other systems have no such file.
await writeFile('/proc/self/oom_score_adj', '1000', { flag: 'r+' }).catch(() => {});
