import { setTimeout as sleep } from 'node:timers/promises';
import type { Actor } from './actor.ts';

const REPLY = 'reply { id message { id } }';

/** Sends, appends, rerolls, continues and stops, in a new conversation every 20 steps. */
export const runChatActor: Actor = async ({ client, random, createKey, signal }) => {
  let conversationId: string | undefined;
  let replies: { id: string; message: { id: string } }[] = [];

  async function subscribeToReply(reply: (typeof replies)[number] | undefined) {
    if (!reply) return;
    replies.push(reply);
    await Promise.race([client.followReply(reply.id), sleep(random.between(50, 1500))]);
  }

  const actions = {
    async send(key: string) {
      const input = { conversationId, text: key, idempotencyKey: key };
      const sendResult = await client.write(
        'sendMessage',
        input,
        `conversation { id } message { id } ${REPLY}`,
      );
      conversationId ??= sendResult?.conversation.id;
      await subscribeToReply(sendResult?.reply);
    },
    async append(key: string) {
      const messages = ['USER', 'SYSTEM'].map((role) => ({ role, text: `${key}-${role}` }));
      await client.write(
        'appendMessages',
        { conversationId, messages, idempotencyKey: key },
        'messages { id }',
      );
    },
    async reroll(key: string) {
      const input = { messageId: random.pick(replies).message.id, idempotencyKey: key };
      await subscribeToReply((await client.write('rerollMessage', input, REPLY))?.reply);
    },
    async continue(key: string) {
      const input = { swipeId: random.pick(replies).id, idempotencyKey: key };
      await subscribeToReply((await client.write('continueReply', input, REPLY))?.reply);
    },
    async stop() {
      await client.write('stopReply', { swipeId: replies.at(-1)!.id }, 'swipe { id text }');
    },
  };

  for (let step = 0; !signal.aborted; step++) {
    if (step % 20 === 0) [conversationId, replies] = [undefined, []];
    const choices = ['send', 'send', 'append', 'reroll', 'continue', 'stop'] as const;
    await actions[conversationId ? random.pick(choices) : 'send'](createKey());
    await sleep(random.between(10, 100));
  }
};
