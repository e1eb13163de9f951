// Artifacts and canvases. A source records them as edits or as tags. They are stored as answer text, which is
// displayed and searched.
import type { TreeMessage, TreeSwipe } from '../../domain/conversation-tree.ts';
import type { Part, ToolPart } from '../../domain/parts.ts';
import { TimeSlice } from '../../lib/time-slice.ts';
import { formatCodeBlock, parseAttributes } from './markdown.ts';
import { separateParagraphs } from './messages.ts';

export interface Document {
  id: string;
  title: string;
  /** Undefined for prose, which is Markdown. */
  language: string | undefined;
  content: string;
}

/** The documents on one path of a conversation. */
export interface Documents {
  readonly byId: ReadonlyMap<string, Document | undefined>;
  /** The id of the document that was changed most recently. */
  readonly latestId: string | undefined;
}

type CallHandler = (call: ToolPart, documents: Documents) => Document | undefined;

export const UNAPPLIED_EDIT_WARNING =
  'An edit does not apply to its document, which may have been changed by hand. The edit is in its tool call.';

const LANGUAGES_BY_SUBTYPE = new Map([
  ['html', 'html'],
  ['svg+xml', 'svg'],
  ['react', 'jsx'],
  ['mermaid', 'mermaid'],
]);

/** `mediaType` is a type such as `text/markdown` or `application/vnd.ant.react`. */
export function getDocumentLanguage(mediaType = '', language?: string): string | undefined {
  const subtype = mediaType.split(/[/.]/).at(-1)!;
  if (subtype === 'markdown' || subtype === 'plain' || (!subtype && !language)) return undefined;
  return language ?? LANGUAGES_BY_SUBTYPE.get(subtype) ?? subtype;
}

function formatDocument({ title, language, content }: Omit<Document, 'id'>): string {
  return `**${title.trim()}**\n\n${language === undefined ? content.trim() : formatCodeBlock(content, language)}`;
}

/** Replaces each `<tagName title="…" type="…">` element in `text`. An unclosed one extends to the end. */
export function convertDocumentTags(text: string, tagName: string): string {
  const element = new RegExp(`<${tagName}(\\s(?:"[^"]*"|[^<>"])*)>([^]*?)(?:</${tagName}>|$)`, 'g');
  return text.replace(element, (_, attributes: string, content: string) => {
    const { title = 'Document', type, contentType, language } = parseAttributes(attributes);
    return `\n\n${formatDocument({ title, content, language: getDocumentLanguage(type ?? contentType, language) })}\n\n`;
  });
}

/** The documents on the current path of a depth-first traversal. An undo log restores those of an ancestor. */
class PathDocuments implements Documents {
  readonly byId = new Map<string, Document | undefined>();
  readonly #undoLog: { id: string; previous: Document | undefined }[] = [];

  get latestId(): string | undefined {
    return this.#undoLog.at(-1)?.id;
  }

  get revisionCount(): number {
    return this.#undoLog.length;
  }

  addRevision(revision: Document): void {
    this.#undoLog.push({ id: revision.id, previous: this.byId.get(revision.id) });
    this.byId.set(revision.id, revision);
  }

  rollBackTo(revisionCount: number): void {
    for (const { id, previous } of this.#undoLog.splice(revisionCount).reverse()) this.byId.set(id, previous);
  }
}

function replayCalls(swipe: TreeSwipe, documents: PathDocuments, applyCall: CallHandler): void {
  const lastCalls = new Map<string, Part>();
  for (const part of swipe.parts) {
    const revision = part.type === 'tool' && !part.isError && applyCall(part, documents);
    if (!revision) continue;
    documents.addRevision(revision);
    lastCalls.set(revision.id, part);
  }
  if (lastCalls.size === 0) return;
  const textsByCall = new Map(
    [...lastCalls].map(([id, call]) => [call, formatDocument(documents.byId.get(id)!)]),
  );
  swipe.parts = separateParagraphs(
    swipe.parts.flatMap((part): Part[] => {
      const text = textsByCall.get(part);
      return text === undefined ? [part] : [part, { type: 'text', text }];
    }),
  );
}

/**
 * Replays the tool calls on each path of `messages`. A message gets the resulting text of each document that
 * it changes, after the last call that changes it. `applyCall` returns the new revision, if any.
 */
export async function insertDocuments(
  messages: TreeMessage[],
  applyCall: CallHandler,
): Promise<TreeMessage[]> {
  const childIndexes = Map.groupBy(messages.keys(), (index) => messages[index]!.parent);
  const documents = new PathDocuments();
  const stack: { index: number; revisionCount: number }[] = [];
  function pushChildren(parent: number | null): void {
    const { revisionCount } = documents;
    for (const index of childIndexes.get(parent) ?? []) stack.push({ index, revisionCount });
  }

  pushChildren(null);
  const timeSlice = new TimeSlice();
  for (let next = stack.pop(); next; next = stack.pop()) {
    documents.rollBackTo(next.revisionCount);
    replayCalls(messages[next.index]!.swipes[0]!, documents, applyCall);
    pushChildren(next.index);
    if (timeSlice.isExpired) await timeSlice.yieldToEventLoop();
  }
  return messages;
}
