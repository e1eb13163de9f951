import { diffArrays } from 'diff';

export interface DiffChunk {
  kind: 'same' | 'removed' | 'added';
  text: string;
}

export interface Diff {
  /** The finest granularity at which the diff completed within `DIFF_LIMITS`. */
  unit: 'words' | 'sentences' | 'whole';
  /** Chunks in text order, in pages that are small enough to render at once. */
  pages: DiffChunk[][];
}

/** Diffing costs O(length × edits). Beyond these limits it is retried at a coarser granularity. */
const DIFF_LIMITS = { maxEditLength: 3000, timeout: 3000 };
const PAGE_LENGTH = 10_000;

/** Limits a sentence to 1,000 characters, because the word segmenter is slow on long input. */
function splitSentences(text: string): string[] {
  return text.match(/[^\n.!?。！？]{1,1000}[\n.!?。！？]{0,9}|[\n.!?。！？]/gu) ?? [];
}

/** `Intl.Segmenter` also splits scripts that are written without spaces. */
function splitWords(text: string): string[] {
  const segmenter = new Intl.Segmenter(undefined, { granularity: 'word' });
  return splitSentences(text).flatMap((sentence) =>
    Array.from(segmenter.segment(sentence), ({ segment }) => segment),
  );
}

function diffTokens(older: string[], newer: string[]): DiffChunk[] | undefined {
  return diffArrays(older, newer, DIFF_LIMITS)?.map(({ added, removed, value }) => ({
    kind: added ? 'added' : removed ? 'removed' : 'same',
    text: value.join(''),
  }));
}

/** Merges changes that only a single space separates, so that a rewritten phrase is one chunk. */
function mergeAdjacentChanges(chunks: DiffChunk[]): DiffChunk[] {
  const result: DiffChunk[] = [];
  let [removed, added] = ['', ''];
  for (const [index, chunk] of [...chunks, { kind: 'same', text: '' } as const].entries()) {
    const isInnerSpace = chunk.text === ' ' && index > 0 && index < chunks.length - 1;
    if (chunk.kind === 'same' && !isInnerSpace) {
      result.push({ kind: 'removed', text: removed }, { kind: 'added', text: added }, chunk);
      [removed, added] = ['', ''];
      continue;
    }
    if (chunk.kind !== 'added') removed += chunk.text;
    if (chunk.kind !== 'removed') added += chunk.text;
  }
  return result;
}

function paginateChunks(chunks: DiffChunk[]): DiffChunk[][] {
  const pages: DiffChunk[][] = [[]];
  let length = 0;
  for (const { kind, text } of chunks) {
    for (const line of text.match(/[^\n]{1,2000}\n?|\n/gu) ?? []) {
      const page = pages.at(-1)!;
      const last = page.at(-1);
      if (last?.kind === kind) last.text += line;
      else page.push({ kind, text: line });
      length += line.length;
      // Prefers to end a page after an unchanged line.
      if (length < PAGE_LENGTH * (kind === 'same' && line.endsWith('\n') ? 1 : 2)) continue;
      pages.push([]);
      length = 0;
    }
  }
  return pages.filter((page) => page.length > 0);
}

export function computeDiff(older: string, newer: string): Diff {
  const byWords = diffTokens(splitWords(older), splitWords(newer));
  if (byWords) return { unit: 'words', pages: paginateChunks(mergeAdjacentChanges(byWords)) };
  const bySentences = diffTokens(splitSentences(older), splitSentences(newer));
  if (bySentences) return { unit: 'sentences', pages: paginateChunks(bySentences) };
  const [left, right] = [
    paginateChunks([{ kind: 'removed', text: older }]),
    paginateChunks([{ kind: 'added', text: newer }]),
  ];
  const length = Math.max(left.length, right.length);
  return {
    unit: 'whole',
    pages: Array.from({ length }, (_, page) => [...(left[page] ?? []), ...(right[page] ?? [])]),
  };
}
