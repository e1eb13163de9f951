import { tmpdir } from 'node:os';
import type { ConversationHeader, PortableMessage } from '../../domain/conversation-tree.ts';
import { isObject, toJsonString, type Json } from '../../lib/json.ts';
import { Attachments, type FindAsset } from '../formats/attachments.ts';
import { UNMAPPED_KEY, type ParseContext, type ReaderResult } from '../formats/format.ts';
import { ContentAudit } from './content-audit.ts';
import { MessageSpool } from './spool/message-spool.ts';
import { Spool } from './spool/spool.ts';
import type { SpooledMessages } from './spool/spooled-messages.ts';
import { applyTimeZone, resolveDate } from './time-zone.ts';

export interface FileContext {
  fileName: string;
  findAsset: FindAsset;
  /** The IANA time zone of times that have none. */
  timeZone: string;
  spoolDirectory: string;
}

const MAX_LISTED_NAMES = 5;

/** Lists the first few of `names`, and the number of the others. */
export function formatNameList(names: Iterable<string>): string {
  const list = [...new Set(names)];
  const overflowCount = list.length - MAX_LISTED_NAMES;
  return list.slice(0, MAX_LISTED_NAMES).join(', ') + (overflowCount > 0 ? ` and ${overflowCount} more` : '');
}

/**
 * Collects the messages, attachments and warnings of one conversation, and enforces that its content is stored or
 * reported. Messages and attachments can be read until it is disposed.
 */
export class ConversationParseContext implements ParseContext, Disposable {
  readonly attachments: Attachments;
  readonly fileName: string;
  readonly #timeZone: string;
  readonly #spool: Spool;
  readonly #messages: MessageSpool;
  readonly #audit = new ContentAudit();
  readonly #unknownTypes = new Set<string>();
  readonly #warnings = new Map<string, string>();

  constructor({
    fileName = '',
    findAsset = () => undefined,
    timeZone = 'UTC',
    spoolDirectory = tmpdir(),
  }: Partial<FileContext> = {}) {
    this.fileName = fileName;
    this.#timeZone = timeZone;
    this.#spool = new Spool(spoolDirectory);
    this.#messages = new MessageSpool(this.#spool);
    this.attachments = new Attachments(
      findAsset,
      (source) => this.markConverted(source),
      (bytes) => this.spoolBytes(bytes),
    );
  }

  /** Call it with each record before its reader does. */
  addSource(record: Json): void {
    this.#audit.addSource(record);
  }

  markConverted(value: unknown): void {
    this.#audit.accept(value);
  }

  reportUnknown(kind: string, type: Json | undefined): void {
    this.#unknownTypes.add(`${kind} "${toJsonString(type ?? null).slice(0, 60)}"`);
  }

  warn(message: string, kind = message): void {
    if (!this.#warnings.has(kind)) this.#warnings.set(kind, message);
  }

  spoolMessage(message: PortableMessage): number {
    this.#audit.accept(message);
    return this.#addMessage(message);
  }

  updateMessage(spoolIndex: number, update: (message: PortableMessage) => void): void {
    this.#messages.update(spoolIndex, update);
  }

  spoolBytes(bytes: Buffer): Iterable<Buffer> {
    return this.#readLazily(this.#spool.append(bytes));
  }

  /** Spools the messages that the reader has not, and returns the conversation with all its warnings. */
  finish(result: ReaderResult): { tree: ConversationHeader; messages: SpooledMessages; warnings: string[] } {
    const warnings = this.#auditContent(result);
    const { messages, ...tree } = result;
    for (const key of ['createdAt', 'updatedAt'] as const)
      tree[key] &&= resolveDate(tree[key], this.#timeZone);
    const handles = messages.map((message) =>
      'spoolIndex' in message
        ? message
        : { spoolIndex: this.#addMessage(message), parent: message.parent, preferred: message.preferred },
    );
    return { tree, messages: this.#messages.finish(handles), warnings };
  }

  [Symbol.dispose](): void {
    this.#spool[Symbol.dispose]();
  }

  #addMessage(message: PortableMessage): number {
    applyTimeZone(message, this.#timeZone);
    return this.#messages.add(message);
  }

  #readLazily(recordIndex: number): Iterable<Buffer> {
    return { [Symbol.iterator]: () => [this.#spool.read(recordIndex)].values() };
  }

  /** Adds the content that the reader did not convert to the metadata of `tree`, and returns all warnings. */
  #auditContent(tree: ReaderResult): string[] {
    const { missingNames } = this.attachments;
    const types = [...this.#unknownTypes];
    const messages = tree.messages.filter((message) => !('spoolIndex' in message));
    const texts = this.#audit.findUnmapped({ ...tree, messages });
    if (missingNames.size > 0)
      this.warn(`The export does not contain these attached files: ${formatNameList(missingNames)}.`);
    if (types.length > 0)
      this.warn(`Content of an unknown type may not be displayed: ${formatNameList(types)}.`);
    if (texts.length > 0) {
      const fields = formatNameList(texts.map(({ field }) => `"${field.slice(0, 60)}"`));
      this.warn(`Text in these fields is not displayed, because it could not be converted: ${fields}.`);
    }
    if (types.length > 0 || texts.length > 0) {
      const { metadata = {} } = tree;
      tree.metadata = { ...(isObject(metadata) ? metadata : { metadata }), [UNMAPPED_KEY]: { types, texts } };
    }
    return [...this.#warnings.values()];
  }
}
