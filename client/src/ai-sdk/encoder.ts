import type { UIMessageChunk } from 'ai';
import type { ReplyEvent } from '../client.ts';
import type { FileFragment, PartFragment, SwipeFragment } from '../generated.ts';
import type { MessageMetadata } from './message.ts';

type Chunks = Generator<UIMessageChunk, void>;
type TextType = 'text' | 'reasoning';
type ToolCall = Extract<PartFragment, { __typename: 'ToolPart' }>;
type Source = Extract<PartFragment, { __typename: 'SourcePart' }>;

const OPEN_STATUSES: ToolCall['status'][] = ['AWAITING_APPROVAL', 'QUEUED', 'RUNNING', 'AWAITING_RESULT'];

function toFileChunk({ url, mediaType, name }: FileFragment): UIMessageChunk {
  return { type: 'file', url, mediaType, filename: name };
}

/** Pages link to a `source-url`, so a URL with any other scheme than HTTP becomes a `source-document`. */
function toSourceChunk({ id: sourceId, sourceUrl, title }: Source): UIMessageChunk {
  return sourceUrl && /^https?:\/\//i.test(sourceUrl)
    ? { type: 'source-url', sourceId, url: sourceUrl, title: title ?? undefined }
    : { type: 'source-document', sourceId, mediaType: 'text/plain', title: title ?? sourceUrl ?? '' };
}

function* encodeResult({ id: toolCallId, status, output }: ToolCall): Chunks {
  if (status === 'DONE') yield { type: 'tool-output-available', toolCallId, output };
  else if (status === 'DENIED') {
    yield { type: 'tool-approval-request', toolCallId, approvalId: toolCallId };
    yield { type: 'tool-approval-response', approvalId: toolCallId, approved: false };
    yield { type: 'tool-output-denied', toolCallId };
  } else {
    const detail = output ?? `The call ended with status ${status}.`;
    const errorText = typeof detail === 'string' ? detail : JSON.stringify(detail);
    yield { type: 'tool-output-error', toolCallId, errorText };
  }
}

/** Converts one swipe to the AI SDK's chunks. Content that it has already converted is skipped. */
export class SwipeEncoder {
  readonly messageId: string;
  readonly metadata: MessageMetadata;
  cursor: string | undefined;
  /** The latest state of each tool call, by part id, which is also its `toolCallId` and approval id. */
  readonly calls = new Map<string, ToolCall>();
  /** The calls whose results the page has submitted. It keeps them even if it may not read them back. */
  readonly submittedCallIds = new Set<string>();
  readonly #textLengthsByIndex = new Map<number, number>();
  readonly #encodedPartIds = new Set<string>();
  #openText: { type: TextType; id: string } | undefined;

  constructor(conversationId: string, messageId: string, { id, status, error, rating }: SwipeFragment) {
    this.messageId = messageId;
    this.metadata = { conversationId, swipeId: id, status, error, rating };
  }

  /** True if a call needs an approval or a result from the page. */
  get isAwaitingPage(): boolean {
    return [...this.calls.values()].some((call) => call.viewerCanAnswer);
  }

  *encodeStart(): Chunks {
    yield { type: 'start', messageId: this.messageId, messageMetadata: { ...this.metadata } };
  }

  *encodeSwipe({ parts, cursor, status, error }: SwipeFragment): Chunks {
    for (const [index, part] of parts.entries()) {
      if (!('text' in part)) yield* this.#encodePart(part);
      else
        yield* this.#encodeText(part.__typename === 'TextPart' ? 'text' : 'reasoning', index, 0, part.text);
    }
    if (status !== 'STREAMING') yield* this.#closeText();
    this.cursor = cursor;
    Object.assign(this.metadata, { status, error });
  }

  *encodeEvent(event: ReplyEvent): Chunks {
    this.cursor = event.cursor;
    if (event.__typename === 'ReplyEnded') yield* this.encodeSwipe(event.swipe);
    else if (event.__typename === 'ReplyToolCall') yield* this.#encodeCall(event.call);
    else if (event.__typename === 'ReplyPart') yield* this.#encodePart(event.part);
    else if (event.__typename === 'ReplyDelta') {
      const { kind, partIndex, offset, text } = event;
      yield* this.#encodeText(kind === 'TEXT' ? 'text' : 'reasoning', partIndex, offset, text);
    }
  }

  *#encodeText(type: TextType, partIndex: number, offset: number, text: string): Chunks {
    const delta = text.slice((this.#textLengthsByIndex.get(partIndex) ?? 0) - offset);
    if (!delta) return;
    this.#textLengthsByIndex.set(partIndex, offset + text.length);
    const id = String(partIndex);
    if (this.#openText?.id !== id) {
      yield* this.#closeText();
      this.#openText = { type, id };
      yield { type: `${type}-start`, id };
    }
    yield { type: `${type}-delta`, id, delta };
  }

  *#closeText(): Chunks {
    if (this.#openText) yield { type: `${this.#openText.type}-end`, id: this.#openText.id };
    this.#openText = undefined;
  }

  *#encodePart(part: PartFragment): Chunks {
    if (part.__typename === 'ToolPart') return yield* this.#encodeCall(part);
    if (this.#encodedPartIds.has(part.id)) return;
    this.#encodedPartIds.add(part.id);
    yield* this.#closeText();
    if (part.__typename === 'FilePart') yield toFileChunk(part);
    else if (part.__typename === 'SourcePart') yield toSourceChunk(part);
  }

  *#encodeCall(call: ToolCall): Chunks {
    const { id: toolCallId, name: toolName, status, input, viewerCanAnswer } = call;
    const previousStatus = this.calls.get(toolCallId)?.status;
    if (status === previousStatus) return;
    this.calls.set(toolCallId, call);
    yield* this.#closeText();
    const isOpen = OPEN_STATUSES.includes(status);
    // `onToolCall` runs for each of these chunks that is not `providerExecuted`.
    const providerExecuted = !(viewerCanAnswer && status === 'AWAITING_RESULT');
    if (isOpen || !previousStatus)
      yield { type: 'tool-input-available', toolCallId, toolName, input, providerExecuted };
    if (viewerCanAnswer && status === 'AWAITING_APPROVAL')
      yield { type: 'tool-approval-request', toolCallId, approvalId: toolCallId };
    if (isOpen) return;
    if (call.output !== null || !this.submittedCallIds.has(toolCallId)) yield* encodeResult(call);
    yield* call.files.map(toFileChunk);
    // The AI SDK updates a call only within the current step, so a step ends when no call is open.
    if (![...this.calls.values()].some((toolCall) => OPEN_STATUSES.includes(toolCall.status)))
      yield { type: 'start-step' };
  }
}
