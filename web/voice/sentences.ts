import { lexBlocks, lexInline } from '../lib/markdown/syntax.ts';
import type { Token } from '../lib/markdown/token.ts';

const FENCE = /^[\s>]*(?:[-*+] +|\d+[.)] +)?(`{3,}(?!.*`)|~{3,}|\$\$(?!.*\$\$)|\\\[(?!.*\\\]))/;
const LIST_ITEM = /^\s*(?:[-*+]|\d+[.)])\s/;
const INDENTED = /^(?: {4}|\t)/;
const TABLE_RULE = /^[\s|:-]*$/;
const segmenter = new Intl.Segmenter(undefined, { granularity: 'sentence' });

function getInlineText(tokens: Token[]): string {
  return tokens
    .map((token) => {
      if (token.type === 'br') return ' ';
      if (token.type === 'link' && token.raw.replace(/^<|>$/g, '') === token.text) return '';
      if (['codespan', 'math', 'image'].includes(token.type)) return '';
      if ('tokens' in token && token.tokens) return getInlineText(token.tokens as Token[]);
      return 'text' in token ? token.text : '';
    })
    .join('');
}

function getBlockText(token: Token): string {
  if (token.type === 'list')
    return token.items
      .flatMap((item) => item.tokens as Token[])
      .map(getBlockText)
      .join(' ');
  if (token.type === 'blockquote') return (token.tokens as Token[]).map(getBlockText).join(' ');
  const hasInlineText = token.type === 'paragraph' || token.type === 'heading' || token.type === 'text';
  return hasInlineText ? getInlineText(lexInline(token.text, {})) : '';
}

function toSpeakableText(markdown: string): string[] {
  const words = lexBlocks(markdown.trim(), {})
    .blocks.map(getBlockText)
    .join(' ')
    .replace(/^\||\|$/g, '')
    .replace(/\s*\|/g, ',')
    .replace(/\s+/g, ' ')
    .trim();
  return /[\p{L}\p{N}]/u.test(words) ? [words] : [];
}

/** A sentence boundary can fall inside a link, a code span or emphasis, which must be parsed as a unit. */
function hasBalancedDelimiters(markdown: string): boolean {
  const countMatches = (pattern: RegExp): number => markdown.match(pattern)?.length ?? 0;
  const isPaired = [/`+/g, /\*+(?=[^\s*])|(?<=[^\s*])\*+/g, /~~/g].every(
    (delimiter) => countMatches(delimiter) % 2 === 0,
  );
  return isPaired && countMatches(/[[(]/g) <= countMatches(/[\])]/g) && !/https?:\S*$/.test(markdown);
}

/** Splits streaming Markdown into sentences for speech synthesis. Omits markup, code, formulas and URLs. */
export class SentenceSplitter {
  /** The current incomplete line, and the length of its prefix that has been emitted. */
  #line = '';
  #emittedLength = 0;
  /** The delimiter that closes the open code or math block. */
  #closingFence: string | undefined;
  #isInList = false;

  push(text: string): string[] {
    const [first = '', ...rest] = text.split('\n');
    this.#line += first;
    const endedSentences = rest.flatMap((next) => {
      const sentences = this.#endLine();
      this.#line = next;
      return sentences;
    });
    return [...endedSentences, ...this.#takeSentences(false)];
  }

  #endLine(): string[] {
    const line = this.#line;
    const sentences = this.#takeSentences(true);
    if (this.#closingFence) {
      if (
        line.replace(/^[\s>]*/, '').startsWith(this.#closingFence) ||
        line.trimEnd().endsWith(this.#closingFence)
      )
        this.#closingFence = undefined;
    } else {
      this.#closingFence = FENCE.exec(line)?.[1]?.replace('[', ']');
      if (LIST_ITEM.test(line) || /^\S/.test(line)) this.#isInList = LIST_ITEM.test(line);
    }
    this.#line = '';
    this.#emittedLength = 0;
    return sentences;
  }

  #takeSentences(isLineComplete: boolean): string[] {
    const line = this.#line;
    const isCode = this.#closingFence ?? (FENCE.test(line) || (INDENTED.test(line) && !this.#isInList));
    if (isCode || TABLE_RULE.test(line)) return [];
    const sentences: string[] = [];
    const start = this.#emittedLength;
    for (const { index, segment } of segmenter.segment(line.slice(start))) {
      const end = start + index + segment.length;
      const sentence = line.slice(this.#emittedLength, end);
      // A sentence boundary is certain only once the next sentence's first letter has arrived.
      const isComplete =
        end === line.length
          ? isLineComplete
          : hasBalancedDelimiters(sentence) && (isLineComplete || /\p{L}/u.test(line.slice(end)));
      if (!isComplete) continue;
      sentences.push(...toSpeakableText(sentence));
      this.#emittedLength = end;
    }
    return sentences;
  }
}
