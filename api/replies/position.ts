import type { Part } from '../domain/parts.ts';
import type { TextChunk } from '../domain/swipe-content.ts';
import { getToolStage } from '../domain/tool-status.ts';
import { decodeCursor, encodeCursor } from '../lib/cursors.ts';

/** A position in a swipe's content. It is unchanged when the chunks are folded into the swipe's row. */
export interface ReplyPosition {
  part: number;
  /** The offset in UTF-16 code units or, in an unfinished tool call, its stage. */
  offset: number;
}

export function encodePosition({ part, offset }: ReplyPosition): string {
  return encodeCursor('reply', part, offset);
}

export function decodePosition(cursor: string | null | undefined): ReplyPosition {
  if (cursor == null) return { part: 0, offset: 0 };
  const [part, offset] = decodeCursor('reply', cursor, /^(\d{1,9}):(\d{1,9})$/);
  return { part: Number(part), offset: Number(offset) };
}

export function isBefore(a: ReplyPosition, b: ReplyPosition): boolean {
  return a.part < b.part || (a.part === b.part && a.offset < b.offset);
}

export function getChunkEnd({ part, start, text }: TextChunk): ReplyPosition {
  return { part, offset: start + text.length };
}

export function getPartEnd(part: Part, index: number): ReplyPosition {
  if ('text' in part) return { part: index, offset: part.text.length };
  return getToolStage(part) > 0
    ? { part: index, offset: getToolStage(part) }
    : { part: index + 1, offset: 0 };
}

/**
 * Returns `parts` through the first unfinished tool call. A cursor only advances, so it must not pass that
 * call.
 */
export function getReachableParts(parts: Part[]): Part[] {
  const openCallIndex = parts.findIndex((part) => getToolStage(part) > 0);
  return openCallIndex < 0 ? parts : parts.slice(0, openCallIndex + 1);
}

export function getContentEnd(parts: Part[]): ReplyPosition {
  const reachableParts = getReachableParts(parts);
  const lastPart = reachableParts.at(-1);
  return lastPart ? getPartEnd(lastPart, reachableParts.length - 1) : { part: 0, offset: 0 };
}

/** `firstPartIndex` is the index of `parts[0]` in its swipe. */
export function toChunks(parts: Part[], firstPartIndex = 0): TextChunk[] {
  return parts.flatMap((part, index) =>
    'text' in part && part.text
      ? [{ part: firstPartIndex + index, start: 0, reasoning: part.type === 'reasoning', text: part.text }]
      : [],
  );
}

/** Returns the text after `position`, as one chunk for each part. */
export function getChunksAfter(chunks: TextChunk[], position: ReplyPosition): TextChunk[] {
  const joinedChunks: TextChunk[] = [];
  const startIndex = chunks.findLastIndex((chunk) => !isBefore(position, getChunkEnd(chunk))) + 1;
  for (const { part, start, reasoning, text } of chunks.slice(startIndex)) {
    const lastChunk = joinedChunks.at(-1);
    const seenLength = part === position.part ? Math.max(0, position.offset - start) : 0;
    if (lastChunk?.part === part) lastChunk.text += text;
    else joinedChunks.push({ part, start: start + seenLength, reasoning, text: text.slice(seenLength) });
  }
  return joinedChunks;
}
