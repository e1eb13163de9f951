import { sanitizeForPostgres, stringifyForPostgres } from '../lib/text.ts';
import { getAnswerText, toTextParts, type Part, type TextPart } from './parts.ts';

/**
 * A swipe's parts are stored in its own row, so that reading a page needs no other table. The `text` column
 * holds the answer. `layout` lists the parts, with a length instead of each text part's text.
 */
export type PartLayout = (Exclude<Part, TextPart> | (Omit<TextPart, 'text'> & { length: number }))[];

export interface StoredContent {
  text: string;
  /** A `PartLayout` as JSON, or null if `text` is the only content. */
  layout: string | null;
  bytes: number;
}

/** Text that a running reply added to one of its parts. */
export interface TextChunk {
  part: number;
  /** The offset of `text` in the part, in UTF-16 code units. */
  start: number;
  reasoning: boolean;
  text: string;
}

export function packParts(parts: Part[]): StoredContent {
  const text = sanitizeForPostgres(getAnswerText(parts));
  const isPlain = parts.length <= 1 && parts.every((part) => part.type === 'text' && !part.metadata);
  const layout = isPlain ? null : stringifyForPostgres(parts.map(toLayoutEntry));
  return { text, layout, bytes: Buffer.byteLength(text) + Buffer.byteLength(layout ?? '') };
}

function toLayoutEntry(part: Part): PartLayout[number] {
  if (part.type !== 'text') return part;
  const { text, ...rest } = part;
  return { ...rest, length: text.length };
}

export function unpackParts(text: string, layout: PartLayout | null): Part[] {
  if (!layout) return toTextParts(text);
  let end = 0;
  return layout.map((entry) => {
    if (entry.type !== 'text') return entry;
    const { length, ...rest } = entry;
    end += length;
    return { ...rest, text: text.slice(end - length, end) };
  });
}

export function appendChunks(parts: Part[], chunks: TextChunk[]): Part[] {
  const result = [...parts];
  for (const { part, reasoning, text } of chunks) {
    const existingPart = result[part];
    result[part] =
      existingPart && 'text' in existingPart
        ? { ...existingPart, text: existingPart.text + text }
        : { type: reasoning ? 'reasoning' : 'text', text };
  }
  return result;
}
