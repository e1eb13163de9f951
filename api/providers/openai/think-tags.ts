import { LRUCache } from 'lru-cache';
import type { DeltaListener } from '../model.ts';

const CLOSE_TAG = '</think>';
/** The tags that may start a reply, each with the tag that ends its block. */
const LEADING_TAGS = [
  { startTag: '<think>', closeTag: CLOSE_TAG },
  { startTag: '<thought>', closeTag: '</thought>' },
];
const LONE_CLOSE_TAG = `\n${CLOSE_TAG}`;
const FIRST_TAG = /<think>|\n<\/think>/;

/**
 * Models whose chat template opens the `<think>` block in the prompt. No server lists this. It is detected at
 * the closing tag, after the reasoning was emitted as text, so it applies from the next reply.
 */
const modelsWithImplicitOpenTag = new LRUCache<string, true>({ max: 1000 });

function endsInCodeBlock(text: string): boolean {
  return (text.match(/^\s*(```|~~~)/gm)?.length ?? 0) % 2 === 1;
}

/** Separates a leading reasoning block from streamed text, at any chunk boundaries. */
export class ThinkTagParser {
  /** False if a lone closing tag is not evidence of reasoning, as when the server has a reasoning field. */
  allowsImplicitOpenTag = true;
  /** In `undecided`, text is buffered until a closing tag shows that it is reasoning, or the reply ends. */
  #state: 'start' | 'thinking' | 'undecided' | 'answer' = 'start';
  #closeTag = CLOSE_TAG;
  /** Text that has not been emitted. */
  #pendingText = '';
  /** The text so far and its last characters, while it has contained no tag. */
  #untagged: { text: string; tail: string } | undefined;
  readonly #onDelta: DeltaListener;
  readonly #modelKey: string;

  constructor(onDelta: DeltaListener, modelKey: string) {
    this.#onDelta = onDelta;
    this.#modelKey = modelKey;
  }

  push(chunk: string): void {
    if (this.#state === 'answer') return this.#parseAnswer(chunk);
    if (this.#state === 'undecided') return this.#parseUndecided(chunk);
    const text = this.#pendingText + chunk;
    this.#pendingText = '';
    if (this.#state === 'start') this.#parseStart(text);
    else this.#parseReasoning(text);
  }

  /** Only a reply that `isComplete` shows that the model does not send a lone closing tag. */
  end(isComplete = true): void {
    if (isComplete && this.#state === 'undecided') modelsWithImplicitOpenTag.delete(this.#modelKey);
    this.#onDelta(this.#state === 'thinking' ? 'reasoning' : 'text', this.#pendingText);
  }

  #parseStart(text: string): void {
    const trimmedText = text.trimStart();
    const tags = LEADING_TAGS.find(({ startTag }) => trimmedText.startsWith(startTag));
    if (tags || trimmedText.startsWith(CLOSE_TAG)) {
      this.#state = 'thinking';
      this.#closeTag = tags?.closeTag ?? CLOSE_TAG;
      return this.#parseReasoning(trimmedText.slice(tags?.startTag.length));
    }
    if (
      CLOSE_TAG.startsWith(trimmedText) ||
      LEADING_TAGS.some(({ startTag }) => startTag.startsWith(trimmedText))
    ) {
      this.#pendingText = text;
      return;
    }
    if (this.allowsImplicitOpenTag) this.#untagged = { text: '', tail: '' };
    this.#state = this.#untagged && modelsWithImplicitOpenTag.has(this.#modelKey) ? 'undecided' : 'answer';
    this.push(text);
  }

  #parseReasoning(text: string): void {
    const closeTagIndex = text.indexOf(this.#closeTag);
    if (closeTagIndex >= 0) {
      this.#onDelta('reasoning', text.slice(0, closeTagIndex));
      this.#state = 'answer';
      return this.#onDelta('text', text.slice(closeTagIndex + this.#closeTag.length));
    }
    const bracketIndex = text.lastIndexOf('<');
    const reasoningEnd =
      bracketIndex >= 0 && this.#closeTag.startsWith(text.slice(bracketIndex)) ? bracketIndex : text.length;
    this.#pendingText = text.slice(reasoningEnd);
    this.#onDelta('reasoning', text.slice(0, reasoningEnd));
  }

  #parseUndecided(chunk: string): void {
    this.#pendingText += chunk;
    const reasoningLength = this.#findLoneCloseTag(chunk);
    if (this.#untagged) return;
    const text = this.#pendingText;
    [this.#state, this.#pendingText] = ['answer', ''];
    if (reasoningLength === undefined) {
      modelsWithImplicitOpenTag.delete(this.#modelKey);
      return this.#onDelta('text', text);
    }
    this.#onDelta('reasoning', text.slice(0, reasoningLength));
    this.#onDelta('text', text.slice(reasoningLength + CLOSE_TAG.length));
  }

  #parseAnswer(chunk: string): void {
    this.#onDelta('text', chunk);
    if (this.#findLoneCloseTag(chunk) !== undefined) modelsWithImplicitOpenTag.set(this.#modelKey, true);
  }

  /**
   * Returns the offset in the reply of its first tag, if `chunk` completes that tag, and it is a closing tag
   * at the start of a line and outside a code block.
   */
  #findLoneCloseTag(chunk: string): number | undefined {
    const untagged = this.#untagged;
    if (!untagged) return undefined;
    untagged.text += chunk;
    const searchedText = untagged.tail + chunk;
    untagged.tail = searchedText.slice(-CLOSE_TAG.length);
    const match = FIRST_TAG.exec(searchedText);
    if (!match) return undefined;
    this.#untagged = undefined;
    const offset = untagged.text.length - searchedText.length + match.index + 1;
    return match[0] === LONE_CLOSE_TAG && !endsInCodeBlock(untagged.text.slice(0, offset))
      ? offset
      : undefined;
  }
}
