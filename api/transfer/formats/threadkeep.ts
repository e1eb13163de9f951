import type { z } from 'zod';
import type {
  ConversationDetails,
  ConversationTree,
  PortableLorebook,
  PortableMessage,
  TreeLink,
} from '../../domain/conversation-tree.ts';
import { listFileParts, type FilePart, type Part } from '../../domain/parts.ts';
import { exceedsDepth, stringifyJson, type Json } from '../../lib/json.ts';
import { LIMITS } from '../../lib/limits.ts';
import { describeIssue } from '../../lib/validation-messages.ts';
import type { LineFormat, MessageHandle, ParseContext } from './format.ts';
import { buildMessageTree, type SourceNode } from './message-tree.ts';
import { ImportParseError } from './parse-error.ts';
import { THREADKEEP_VERSION, threadkeepLineSchema, type messageLineSchema } from './threadkeep-lines.ts';

/** The content of a file, from one or more `file` lines. */
class FileContent implements Iterable<Buffer> {
  readonly #chunks: Iterable<Buffer>[] = [];
  #missingBytes: number;

  constructor(size: number) {
    this.#missingBytes = size;
  }

  get isComplete(): boolean {
    return this.#missingBytes === 0;
  }

  append(bytes: Buffer, context: ParseContext): void {
    this.#chunks.push(context.spoolBytes(bytes));
    this.#missingBytes -= bytes.length;
  }

  *[Symbol.iterator](): Generator<Buffer> {
    for (const chunk of this.#chunks) yield* chunk;
  }
}

function resolveFilePart(
  part: FilePart,
  contents: Map<string, FileContent>,
  { attachments }: ParseContext,
): FilePart[] {
  const content = contents.get(part.fileId);
  if (!content?.isComplete) return attachments.recordMissing(part.name);
  return [{ ...part, fileId: attachments.add(part.name, part.mediaType, content).fileId }];
}

function resolveFileParts({ swipes }: PortableMessage, resolvePart: (part: FilePart) => FilePart[]): void {
  for (const swipe of swipes) {
    swipe.parts = swipe.parts.flatMap((part): Part[] => (part.type === 'file' ? resolvePart(part) : [part]));
    for (const part of swipe.parts) if (part.type === 'tool') part.files &&= part.files.flatMap(resolvePart);
  }
}

/** Version 0.1.0 and models can store values deeper than `LIMITS.jsonDepth`. They are imported as JSON text. */
function stringifyIfTooDeep<Key extends string>(
  record: { [Name in Key]?: Json },
  key: Key,
  context: ParseContext,
): void {
  if (!exceedsDepth(record[key], LIMITS.jsonDepth)) return;
  context.markConverted(record[key]);
  record[key] = stringifyJson(record[key]);
  context.warn(
    `A value of "${key}" is nested more than ${LIMITS.jsonDepth} levels deep. It was stored as JSON text.`,
  );
}

function normalizeMessage(message: PortableMessage, context: ParseContext): void {
  if (message.selected >= message.swipes.length) {
    context.warn(
      `Message ${message.sourceId} has no swipe at selected index ${message.selected}. Its last swipe was selected.`,
      'selected',
    );
    message.selected = message.swipes.length - 1;
  }
  stringifyIfTooDeep(message, 'metadata', context);
  for (const swipe of message.swipes) {
    stringifyIfTooDeep(swipe, 'metadata', context);
    for (const part of swipe.parts.filter((each) => each.type === 'tool')) {
      stringifyIfTooDeep(part, 'input', context);
      stringifyIfTooDeep(part, 'output', context);
    }
  }
}

function requireAccount<Account>(account: Account | undefined, line: { threadkeep: string }): Account {
  if (account) return account;
  throw new ImportParseError(`A "${line.threadkeep}" line must follow an "account" line.`);
}

export const threadkeep: LineFormat = {
  name: 'THREADKEEP',
  isStreamed: true,
  matchesRecord: (record) => typeof record.threadkeep === 'string',
  isHeader: (record) => record.threadkeep === 'conversation' || record.threadkeep === 'account',
  open(context) {
    let details: ConversationDetails = {};
    let version = THREADKEEP_VERSION;
    let assistant: ConversationTree['assistant'];
    let character: ConversationTree['character'];
    let account: ConversationTree['account'];
    const lorebooks: PortableLorebook[] = [];
    let hasEndLine = false;
    const nodes: (SourceNode<MessageHandle & TreeLink> & { branchIndex: number })[] = [];
    /** The last message, which `swipes` lines can still extend. */
    let openMessage: z.infer<typeof messageLineSchema> | undefined;
    /** The spool indexes of the messages that have files, whose content follows all messages. */
    const indexesWithFiles: number[] = [];
    const contents = new Map<string, FileContent>();

    function closeMessage(): void {
      if (!openMessage) return;
      const { threadkeep: _kind, id, parentId = nodes.at(-1)?.id, branchIndex = 0, ...rest } = openMessage;
      const message = { ...rest, sourceId: id };
      normalizeMessage(message, context);
      context.markConverted(parentId);
      const spoolIndex = context.spoolMessage(message);
      if (message.swipes.some(({ parts }) => listFileParts(parts).length > 0))
        indexesWithFiles.push(spoolIndex);
      const value = { spoolIndex, parent: null, preferred: message.preferred };
      nodes.push({ id, parentId: parentId ?? undefined, branchIndex, value });
    }

    return {
      add(record) {
        if (typeof record.version === 'number') version = record.version;
        if (version > THREADKEEP_VERSION) return;
        const { data: line, error } = threadkeepLineSchema.safeParse(record, { error: describeIssue });
        if (error)
          throw new ImportParseError(`${error.issues[0]!.path.join('.')}: ${error.issues[0]!.message}.`);

        if (line.threadkeep === 'conversation') {
          const { threadkeep: _kind, version: _version, id, ...rest } = line;
          details = { ...rest, sourceId: id };
        } else if (line.threadkeep === 'account') {
          account = {};
        } else if (line.threadkeep === 'persona') {
          requireAccount(account, line).persona = line;
        } else if (line.threadkeep === 'personalization') {
          requireAccount(account, line).personalization = line;
        } else if (line.threadkeep === 'project') {
          const documents = line.documents.map((document): FilePart => ({ type: 'file', ...document }));
          requireAccount(account, line).project = { ...line, documents };
        } else if (line.threadkeep === 'lorebook') {
          const { name, book, isForCharacter } = line;
          (isForCharacter && character ? (character.lorebooks ??= []) : lorebooks).push({ name, book });
        } else if (line.threadkeep === 'error') {
          context.warn(`The export of "${line.entry}" is incomplete: ${line.message}`);
          context.markConverted(line);
        } else if (line.threadkeep === 'assistant') {
          assistant = line;
        } else if (line.threadkeep === 'character') {
          const { id, card, deleted, avatarId: fileId } = line;
          character = { sourceId: id, card, deleted };
          if (fileId) character.avatar = { type: 'file', fileId, name: 'avatar.png', mediaType: 'image/png' };
        } else if (line.threadkeep === 'message') {
          if (account) throw new ImportParseError('A "message" line must follow a "conversation" line.');
          closeMessage();
          openMessage = line;
        } else if (line.threadkeep === 'swipes') {
          if (openMessage?.id !== line.messageId)
            throw new ImportParseError(`A "swipes" line must follow its message, ${line.messageId}.`);
          openMessage.swipes = openMessage.swipes.concat(line.swipes);
        } else if (line.threadkeep === 'file') {
          const content = contents.getOrInsertComputed(line.id, () => new FileContent(line.size));
          content.append(Buffer.from(line.data, 'base64'), context);
          context.markConverted(line.data);
        } else hasEndLine = true;
      },
      async finish() {
        if (version > THREADKEEP_VERSION) {
          throw new ImportParseError(
            `The file uses format version ${version}; the latest supported is ${THREADKEEP_VERSION}. Upgrade Threadkeep to import it.`,
          );
        }
        if (!hasEndLine) context.warn('The export is truncated: its "end" line is missing.');
        stringifyIfTooDeep(details, 'metadata', context);
        closeMessage();
        const resolvePart = (part: FilePart): FilePart[] => resolveFilePart(part, contents, context);
        for (const spoolIndex of indexesWithFiles)
          context.updateMessage(spoolIndex, (message) => resolveFileParts(message, resolvePart));
        if (character?.avatar) [character.avatar] = resolvePart(character.avatar);
        if (account?.project) account.project.documents = account.project.documents.flatMap(resolvePart);
        nodes.sort((a, b) => a.branchIndex - b.branchIndex);
        return {
          ...details,
          assistant,
          character,
          lorebooks,
          account,
          messages: await buildMessageTree(nodes, context),
        };
      },
    };
  },
};
