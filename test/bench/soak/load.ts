import { setTimeout as sleep } from 'node:timers/promises';
import {
  connectSocket,
  createConversation,
  createHttpExecutor,
  createKey,
  createUser,
  importFile,
  mutate,
} from '../client.ts';
import { writeChatFile } from '../fixtures.ts';
import { buildTokenPrompt } from '../token-load.ts';
import { generateText } from '../workload.ts';
import { createRetainer, purgeConversation } from './retention.ts';

const [USER_COUNT, TOKENS_PER_REPLY, TURNS_PER_CONVERSATION, IMPORTED_MESSAGES] = [4, 100, 15, 200];
const [PAUSE_MS, IMPORT_PAUSE_MS] = [2000, 15_000];
const REPLY_STREAM = `subscription ($id: ID!, $after: String) { replyStream(swipeId: $id, after: $after) {
  cursor ... on ReplyDelta { text } ... on ReplyEnded { swipe { status text } } } }`;
const EVENTS = 'subscription { events { kind message { id } } }';

type Key = Awaited<ReturnType<typeof createKey>>;

/**
 * Simulates users who chat, reconnect during every second reply, import, and purge their oldest
 * conversations.
 */
export async function startLoad(url: string, webhookUrl: string, signal: AbortSignal) {
  const counts = { replies: 0, reconnects: 0, imports: 0, purges: 0 };
  const keys: Key[] = [];
  while (keys.length < USER_COUNT) {
    const key = await createKey(url, { userId: (await createUser(createHttpExecutor(url))).userId });
    await mutate(createHttpExecutor(url, key), 'createWebhook', { url: webhookUrl, kinds: ['REPLY_ENDED'] });
    keys.push(key);
  }

  const createConversationRetainer = (key: Key) =>
    createRetainer(async (id) => {
      await purgeConversation(createHttpExecutor(url, key), id);
      counts.purges++;
    });

  async function connectWithEvents(key: Key) {
    const socket = await connectSocket(url, key);
    void socket.subscribe(EVENTS, {}, () => {});
    return socket;
  }

  async function runChat(key: Key) {
    const [run, retain] = [createHttpExecutor(url, key), createConversationRetainer(key)];
    let [socket, conversationId] = [await connectWithEvents(key), ''];
    for (let turn = 0; !signal.aborted; turn++) {
      if (turn % TURNS_PER_CONVERSATION === 0) await retain((conversationId = await createConversation(run)));
      const text = `${generateText(300)} ${buildTokenPrompt(TOKENS_PER_REPLY)}`;
      const { id } = (await mutate(run, 'sendMessage', { conversationId, text }, 'reply { id }')).reply;
      let [receivedText, after, isComplete] = ['', undefined, false];
      const readReply = (interruptions: Promise<unknown>[]) =>
        Promise.race([
          ...interruptions,
          socket.subscribe(REPLY_STREAM, { id, after }, ({ replyStream: { cursor, text = '', swipe } }) => {
            [receivedText, after] = [receivedText + text, cursor];
            isComplete = swipe?.status === 'COMPLETE' && swipe.text === receivedText;
          }),
        ]);
      if (turn % 2) {
        await readReply([sleep(700)]);
        socket.close();
        socket = await connectWithEvents(key);
        counts.reconnects++;
      }
      await readReply([]);
      if (!isComplete) throw new Error(`Reply ${id} did not complete, or differs from what was shown.`);
      counts.replies++;
      await sleep(PAUSE_MS);
    }
    socket.close();
  }

  async function importChats() {
    const retainers = keys.map(createConversationRetainer);
    while (!signal.aborted) {
      const user = counts.imports % USER_COUNT;
      await retainers[user]!(await importFile(url, await writeChatFile(IMPORTED_MESSAGES), keys[user]));
      counts.imports++;
      await sleep(IMPORT_PAUSE_MS, undefined, { signal: signal }).catch(() => {});
    }
  }

  return { counts, done: Promise.all([...keys.map(runChat), importChats()]) };
}
