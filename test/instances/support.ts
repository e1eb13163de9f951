import { waitUntil, type ApiClient, type Data, type Subscription } from '../support/api.ts';
import type { ModelServer } from '../support/model-server.ts';

export const REPLY_STREAM = `subscription ($swipeId: ID!, $after: String) {
  replyStream(swipeId: $swipeId, after: $after) {
    cursor ... on ReplyDelta { text } ... on ReplyEnded { swipe { status text } } } }`;

export function joinStreamedText({ events }: Pick<Subscription, 'events'>) {
  return events.map(({ text = '' }) => text).join('');
}

export async function waitForFinalSwipe(feed: Subscription) {
  const { events, error } = await feed.done;
  if (error) throw error;
  return events.at(-1).swipe;
}

export async function getStoredSwipe(api: ApiClient, id: string): Promise<Data> {
  return (await api.query('query ($id: ID!) { node(id: $id) { ... on Swipe { status text } } }', { id }))
    .node;
}

/** Starts a reply through `sender`, and resolves once `watcher` has received its first token, "One". */
export async function startWatchedReply(model: ModelServer, sender: ApiClient, watcher: ApiClient) {
  const text = crypto.randomUUID();
  const pendingRequest = model.hold(text);
  const { conversation, reply } = await sender.mutate(
    'sendMessage',
    { text },
    'conversation { id } reply { id }',
  );
  const feed = watcher.subscribe(REPLY_STREAM, { swipeId: reply.id });
  const provider = (await pendingRequest).text('One');
  await waitUntil(() => joinStreamedText(feed) === 'One');
  return { conversationId: conversation.id as string, swipeId: reply.id as string, provider, feed };
}
