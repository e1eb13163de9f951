import { readUIMessageStream, type FinishReason, type UIMessage, type UIMessageChunk } from 'ai';
import type { ThreadkeepClient } from '../client.ts';
import type { MessagesQuery, SwipeFragment } from '../generated.ts';
import type { SwipeEncoder } from './encoder.ts';
import { resolveFileUrl } from './files.ts';
import { isUnfinished, isWaitStatus } from './message.ts';

export type StoredMessage = NonNullable<MessagesQuery['conversation']>['messages']['nodes'][number];

export function toChunkStream(
  client: ThreadkeepClient,
  chunks: Iterator<UIMessageChunk, void> | AsyncIterator<UIMessageChunk, void>,
): ReadableStream<UIMessageChunk> {
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await chunks.next();
      if (done) controller.close();
      else controller.enqueue(await resolveFileUrl(client, value));
    },
  });
}

/** Builds a stored message from the same chunks as a live reply, so that both have the same parts. */
export async function toUIMessage(
  client: ThreadkeepClient,
  encoder: SwipeEncoder,
  { role, selectedSwipe }: StoredMessage,
): Promise<UIMessage> {
  const chunks = [...encoder.encodeStart(), ...encoder.encodeSwipe(selectedSwipe)];
  const stream = toChunkStream(client, chunks.values());
  let message: UIMessage | undefined;
  for await (message of readUIMessageStream({ stream, terminateOnError: true }));
  return { ...message!, role: role.toLowerCase() as UIMessage['role'] };
}

function toFinishReason({ status, finishReason }: SwipeFragment): FinishReason {
  if (status === 'INTERRUPTED') return 'interrupted';
  if (isWaitStatus(status)) return 'tool-calls';
  if (status === 'FAILED' && finishReason !== 'CONTENT_FILTER') return 'error';
  return (finishReason ?? 'OTHER').toLowerCase().replace('_', '-') as FinishReason;
}

/** Returns the cursor of the conversation's next event after `after` or, without it, the current cursor. */
async function advanceEventCursor(
  client: ThreadkeepClient,
  options: { conversationId: string; after?: string; signal: AbortSignal },
): Promise<string | undefined> {
  if (!options.after) return client.getEventCursor();
  for await (const { cursor } of client.streamEvents(options)) return cursor;
  return undefined;
}

/**
 * Yields the content of `storedSwipe`, then the rest of the reply until it ends or needs an answer from the
 * page. While the application's backend answers a call, the stream stays open.
 */
export async function* followReply(
  client: ThreadkeepClient,
  encoder: SwipeEncoder,
  storedSwipe: SwipeFragment | undefined,
  signal: AbortSignal,
): AsyncGenerator<UIMessageChunk, void> {
  const { conversationId, swipeId } = encoder.metadata;
  yield* encoder.encodeStart();
  if (storedSwipe) yield* encoder.encodeSwipe(storedSwipe);
  let eventCursor: string | undefined;
  do {
    let swipe: SwipeFragment | undefined;
    for await (const event of client.streamReply(swipeId, { after: encoder.cursor, signal })) {
      yield* encoder.encodeEvent(event);
      if (event.__typename === 'ReplyEnded') swipe = event.swipe;
    }
    if (!swipe) return;
    if (!isUnfinished(swipe.status) || encoder.isAwaitingPage) {
      yield { type: 'finish', finishReason: toFinishReason(swipe), messageMetadata: { ...encoder.metadata } };
      if (swipe.status === 'FAILED' || swipe.status === 'INTERRUPTED')
        yield { type: 'error', errorText: swipe.error ?? `The reply ended with status ${swipe.status}.` };
      return;
    }
    eventCursor = await advanceEventCursor(client, { conversationId, after: eventCursor, signal });
  } while (eventCursor);
}
