import { isFileUIPart, type ChatTransport, type UIMessage, type UIMessageChunk } from 'ai';
import type { ThreadkeepClient } from '../client.ts';
import { ThreadkeepError } from '../errors.ts';
import type { MessagesQuery, SwipeFragment } from '../generated.ts';
import { followReply, toChunkStream, toUIMessage } from './chunk-stream.ts';
import { planCommand, submitAnswers, toPathEntry, type Command, type PathEntry } from './commands.ts';
import { SwipeEncoder } from './encoder.ts';
import { uploadFile } from './files.ts';
import { getMetadata, isUnfinished, type ThreadkeepMessage } from './message.ts';
import { MESSAGES, startReply, updateReply } from './operations.ts';

export interface ChatOptions {
  /** The conversation to continue. If omitted, the first message creates one. */
  conversationId?: string | null;
  onConversationCreated?: (conversationId: string) => void;
  /** Fields of `SendMessageInput` for the message that creates the conversation, such as `assistantId`. */
  conversationInput?: object;
  /** Fields for each mutation that starts a reply, such as `model`. A request's `body` overrides them. */
  replyInput?: object;
  /** Returns your backend's result of `createContextToken` for a new message with `text`. */
  getContextToken?: (text: string) => Promise<string | undefined>;
}

type Transport = ChatTransport<UIMessage>;
type ChunkStream = ReadableStream<UIMessageChunk>;
type MessagePage = NonNullable<MessagesQuery['conversation']>['messages'];

const PAGE_SIZE = 50;

/** The AI SDK transport of one chat. It maps the chat's messages to stored ones, so create it once per chat. */
export class ThreadkeepChatTransport<
  Message extends UIMessage = ThreadkeepMessage,
> implements ChatTransport<Message> {
  readonly resumeStreamIsReplay = true;
  /**
   * Called if `stopReply` fails, so that the reply is still running. The AI SDK ignores errors that follow
   * `stop`. Without this handler, the failure is an unhandled rejection.
   */
  declare onStopError?: (error: Error) => unknown;
  readonly #client: ThreadkeepClient;
  #options: ChatOptions;
  #conversationId: string | undefined;
  #chatId: string | undefined;
  #path: PathEntry[] = [];
  #earlierPageCursor: string | null = null;
  /** The encoder of the last message. */
  #encoder: SwipeEncoder | undefined;
  #streamController: AbortController | undefined;
  #closeController = new AbortController();
  #queueTail: Promise<unknown> = Promise.resolve();

  constructor(client: ThreadkeepClient, options: ChatOptions = {}) {
    this.#client = client;
    this.#options = options;
    this.#conversationId = options.conversationId ?? undefined;
  }

  get conversationId(): string | undefined {
    return this.#conversationId;
  }

  get hasEarlierMessages(): boolean {
    return this.#earlierPageCursor !== null;
  }

  /** Replaces the options for later requests, except `conversationId`. */
  setOptions(options: ChatOptions): void {
    this.#options = options;
  }

  isStored(message: UIMessage): boolean {
    return this.#path.some(({ id }) => id === message.id);
  }

  /** Returns the latest page of stored messages, oldest first. */
  loadMessages(): Promise<Message[]> {
    return this.#enqueue(() => this.#loadPage(null));
  }

  /** Returns the page before the messages loaded so far. */
  loadEarlierMessages(): Promise<Message[]> {
    return this.#enqueue(async () =>
      this.hasEarlierMessages ? this.#loadPage(this.#earlierPageCursor) : [],
    );
  }

  async sendMessages(request: Parameters<Transport['sendMessages']>[0]): Promise<ChunkStream> {
    const { chatId, trigger, messages, body, abortSignal } = request;
    this.#assertOwnChat(
      chatId,
      messages.findLast((message) => getMetadata(message).conversationId),
    );
    const closeSignal = this.#closeController.signal;
    return this.#enqueue(async () => {
      const lastMessage = messages.at(-1);
      const isAnswer =
        trigger === 'submit-message' && lastMessage && lastMessage.id === this.#encoder?.messageId;
      if (isAnswer) await submitAnswers(this.#client, this.#encoder!, lastMessage);
      const swipe = isAnswer ? undefined : await this.#runCommand(planCommand(this.#path, request), body);
      return this.#openStream(closeSignal, abortSignal, swipe);
    });
  }

  async reconnectToStream({
    chatId,
    abortSignal,
  }: Parameters<Transport['reconnectToStream']>[0]): Promise<ChunkStream | null> {
    this.#assertOwnChat(chatId);
    this.close();
    const closeSignal = this.#closeController.signal;
    return this.#enqueue(async () => {
      const message = (await this.#queryPage(1, null))?.nodes[0];
      if (!message || abortSignal?.aborted) return null;
      const { id, selectedSwipe } = message;
      // A reply that ended after it was loaded is replayed too, because the chat lacks its end.
      const wasUnfinished = id === this.#encoder?.messageId && isUnfinished(this.#encoder.metadata.status);
      if (!wasUnfinished && !isUnfinished(selectedSwipe.status)) return null;
      this.#setLastReply(id, selectedSwipe);
      return this.#openStream(closeSignal, abortSignal, selectedSwipe);
    });
  }

  /** Ends the current stream without stopping its reply. The transport remains usable. */
  close(): void {
    this.#closeController.abort();
    this.#closeController = new AbortController();
  }

  /** Runs tasks in order, so that a message is not sent before a preceding load or stop has finished. */
  #enqueue<Value>(task: () => Promise<Value>): Promise<Value> {
    const result = this.#queueTail.then(task);
    this.#queueTail = result.catch(() => {});
    return result;
  }

  #assertOwnChat(chatId: string, storedMessage?: UIMessage): void {
    const { conversationId = this.#conversationId } = getMetadata(storedMessage);
    if (chatId !== (this.#chatId ??= chatId) || conversationId !== this.#conversationId)
      throw new TypeError('Create one ThreadkeepChatTransport for each chat, and keep it between renders.');
  }

  async #queryPage(last: number, before: string | null): Promise<MessagePage | undefined> {
    const id = this.#conversationId;
    if (!id) return undefined;
    const { conversation } = await this.#client.request<MessagesQuery>(
      MESSAGES,
      { id, last, before },
      { retry: true },
    );
    if (!conversation) throw new ThreadkeepError('NOT_FOUND', `No conversation with id "${id}".`);
    return conversation.messages;
  }

  async #loadPage(before: string | null): Promise<Message[]> {
    const page = await this.#queryPage(PAGE_SIZE, before);
    if (!page) return [];
    const { nodes, pageInfo } = page;
    const encoders = nodes.map(
      ({ id, selectedSwipe }) => new SwipeEncoder(this.#conversationId!, id, selectedSwipe),
    );
    const messages = await Promise.all(
      nodes.map((node, index) => toUIMessage(this.#client, encoders[index]!, node)),
    );
    this.#path = [...messages.map((message) => toPathEntry(message)), ...(before ? this.#path : [])];
    this.#earlierPageCursor = pageInfo.hasPreviousPage ? pageInfo.startCursor : null;
    if (!before) this.#encoder = nodes.at(-1)?.role === 'ASSISTANT' ? encoders.at(-1) : undefined;
    return messages as Message[];
  }

  async #runCommand({ name, input, keptCount, prompt }: Command, body?: object): Promise<SwipeFragment> {
    const conversationId = this.#conversationId;
    const { conversationInput, replyInput, getContextToken } = this.#options;
    const sendInput = name === 'sendMessage' && {
      ...(conversationId ? { conversationId } : conversationInput),
      fileIds: await Promise.all(
        prompt!.parts.filter(isFileUIPart).map((part) => uploadFile(this.#client, part)),
      ),
      contextToken: await getContextToken?.(input.text!),
    };
    const { conversation, message, reply } = await startReply(this.#client, name, {
      ...replyInput,
      ...sendInput,
      ...body,
      ...input,
    });
    this.#path.length = keptCount;
    if (prompt) this.#path.push(toPathEntry(prompt, message.id));
    this.#conversationId = conversation.id;
    this.#setLastReply(reply.messageId, reply);
    if (!conversationId) this.#options.onConversationCreated?.(conversation.id);
    return reply;
  }

  #setLastReply(id: string, swipe: SwipeFragment): void {
    if (this.#path.at(-1)?.id !== id) this.#path.push(toPathEntry({ id, role: 'assistant', parts: [] }));
    this.#encoder = new SwipeEncoder(this.#conversationId!, id, swipe);
  }

  /** The chat's `stop` aborts `stopSignal`, which stops the reply unless `closeSignal` was aborted first. */
  #openStream(closeSignal: AbortSignal, stopSignal?: AbortSignal, storedSwipe?: SwipeFragment): ChunkStream {
    this.#streamController?.abort();
    const controller = (this.#streamController = new AbortController());
    const encoder = this.#encoder!;
    const stopReply = (): void => {
      if (closeSignal.aborted) return;
      controller.abort();
      const { swipeId } = encoder.metadata;
      void this.#enqueue(() => updateReply(this.#client, 'stopReply', { swipeId })).catch(this.onStopError);
    };
    if (stopSignal?.aborted) stopReply();
    // `resumeStream` also aborts this signal. It then calls `reconnectToStream` before the microtask runs.
    else stopSignal?.addEventListener('abort', () => queueMicrotask(stopReply));
    const signal = AbortSignal.any([controller.signal, closeSignal]);
    return toChunkStream(this.#client, followReply(this.#client, encoder, storedSwipe, signal));
  }
}
