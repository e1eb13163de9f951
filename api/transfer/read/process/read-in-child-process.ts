import { ImportParseError } from '../../formats/parse-error.ts';
import type { ParsedConversation, ParseResult } from '../read-conversations.ts';
import type { ParseSettings, UploadReadOptions } from '../read-upload.ts';
import type { RecordKind } from '../spool/spooled-messages.ts';
import type { RandomAccessFile } from '../zip.ts';
import { IteratorChannel, type ChannelMessage } from './channel.ts';
import { acquireParser, createExitError, HEAP_BUDGET_BYTES, releaseParser } from './parser-process.ts';
import {
  deserializeError,
  serializeError,
  type ParserMethods,
  type ProgressMessage,
  type ServerMethods,
  type SourceHandle,
} from './protocol.ts';

type ParserChannel = IteratorChannel<ParserMethods>;

async function* receiveResults(
  channel: ParserChannel,
  source: SourceHandle,
  { timeZone, spoolDirectory }: ParseSettings,
): AsyncGenerator<ParseResult> {
  const attachments: ParsedConversation['attachments'] = {
    readBytes: (part) => channel.iterate('readAttachment', part),
  };
  async function readRecords(kind: RecordKind, indexes: number[]): Promise<Buffer[]> {
    await using results = channel.iterate('readRecords', kind, indexes);
    return (await results.next()).value as Buffer[];
  }
  for await (const frame of channel.iterate('parseUpload', source, HEAP_BUDGET_BYTES, {
    timeZone,
    spoolDirectory,
  })) {
    if ('message' in frame) yield frame;
    else {
      const { skeleton, ...header } = frame;
      yield { ...header, messages: { skeleton, readRecords }, attachments };
    }
  }
}

/**
 * Runs `readUpload` in a child process, so that running out of memory throws `ParserCrashError` in this one.
 * A conversation's messages and attachments can be read only until the next result is requested.
 */
export async function* readUploadInChildProcess(
  upload: RandomAccessFile,
  options: UploadReadOptions,
): AsyncGenerator<ParseResult> {
  const sources: RandomAccessFile[] = [];
  function registerSource(source: RandomAccessFile): SourceHandle {
    return { index: sources.push(source) - 1, name: source.name, size: source.size };
  }

  const child = acquireParser();
  const channel: ParserChannel = new IteratorChannel({
    methods: {
      readSource: (index, start, end) => sources[index]!.read(start, end),
      async *extractArchive(size) {
        yield registerSource(await options.extractArchive({ size, bytes: channel.iterate('readArchive') }));
      },
    } satisfies ServerMethods,
    // Sending fails only after the parser has exited, which `handleExit` reports.
    send: (message) => child.send(message, () => {}),
    // A storage error is not a problem in the upload. It aborts the read and is rethrown to the caller.
    serializeError: (error) =>
      error instanceof ImportParseError ? serializeError(error) : channel.abort(error),
    deserializeError,
  });

  function handleMessage(message: ChannelMessage | ProgressMessage): void {
    if (message.type !== 'progress') return channel.handleMessage(message);
    try {
      options.onProgress(message.fraction);
    } catch (error) {
      channel.abort(error);
    }
  }
  function handleExit(exitCode: number | null, exitSignal: NodeJS.Signals | null): void {
    channel.abort(createExitError(exitCode, exitSignal));
  }
  const handleError = (error: Error): void => channel.abort(error);

  child.on('message', handleMessage).on('exit', handleExit).on('error', handleError);
  let isReusable = false;
  try {
    yield* receiveResults(channel, registerSource(upload), options);
    isReusable = true;
  } finally {
    channel.abort(new Error('The upload is no longer being read.'));
    child.off('message', handleMessage).off('exit', handleExit);
    // A failed spawn emits `error` asynchronously, and without a listener that would end the server.
    if (isReusable) releaseParser(child.off('error', handleError));
    else child.kill('SIGKILL');
  }
}
