import { setTimeout as sleep } from 'node:timers/promises';
import { waitUntil, type ApiClient, type Data } from '../support/api.ts';
import { EVENTS } from './client.ts';
import type { ResponseStream } from './observations.ts';
import { appendResponseEvents } from './response-events.ts';

export interface StoredState {
  messages: Data[];
  swipes: Data[];
  events: Data[];
  /** A replay of the stream of each acknowledged response that has ended, by response id. */
  responseEvents: Map<string, Data[]>;
}

const POLL_INTERVAL_MS = 500;
const CONVERSATIONS = `query ($after: String) { conversations(first: 4, after: $after) {
  pageInfo { hasNextPage endCursor }
  nodes { messages(first: 50) { nodes { id role text swipes(first: 25) { nodes {
    id status text metadata parts {
      ... on ReasoningPart { reasoning: text } ... on ToolPart { id callId name status input output } } } } } } } } }`;

async function readMessages(api: ApiClient) {
  const messages: Data[] = [];
  for (let page: Data; page?.pageInfo.hasNextPage !== false;) {
    page = (await api.query(CONVERSATIONS, { after: page?.pageInfo.endCursor })).conversations;
    messages.push(...page.nodes.flatMap((conversation: Data) => conversation.messages.nodes));
  }
  return { messages, swipes: messages.flatMap((message): Data[] => message.swipes.nodes) };
}

async function replayEvents(api: ApiClient, firstCursor: string) {
  const { eventCursor } = await api.query('{ eventCursor }');
  const replay = api.subscribe(EVENTS, { after: firstCursor });
  const findLastIndex = () => replay.events.findIndex(({ cursor }) => cursor === eventCursor);
  await waitUntil(() => eventCursor === firstCursor || findLastIndex() >= 0 || replay.ended, 120_000);
  replay.stop();
  if (replay.error) throw replay.error;
  return replay.events.slice(0, findLastIndex() + 1);
}

/**
 * Reads all messages, swipes and events through the API. Until `deadline`, it waits for replies that no client
 * follows, such as a response whose acknowledgement was lost.
 */
export async function readStoredState(
  api: ApiClient,
  firstCursor: string,
  responseStreams: ResponseStream[],
  deadline: number,
): Promise<StoredState> {
  let history = await readMessages(api);
  while (history.swipes.some(({ status }) => status === 'STREAMING') && Date.now() < deadline) {
    await sleep(POLL_INTERVAL_MS);
    history = await readMessages(api);
  }
  const endedIds = new Set(history.swipes.flatMap(({ id, status }) => (status === 'STREAMING' ? [] : id)));
  const responseEvents = new Map(responseStreams.map(({ id }): [string, Data[]] => [id, []]));
  for (const { id, swipeId } of responseStreams)
    if (endedIds.has(swipeId)) await appendResponseEvents(api, id, responseEvents.get(id)!);
  return { ...history, events: await replayEvents(api, firstCursor), responseEvents };
}
