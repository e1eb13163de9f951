import type { Data } from '../support/api.ts';
import type { Actor } from './actor.ts';

const TURNS_PER_CONVERSATION = 10;

/** Chats with the assistant, answers its client tool calls, and continues its interrupted replies. */
export const runToolActor: Actor = async ({ client, assistantId, createKey, signal }) => {
  /** Submits two different results concurrently. The server must accept exactly one. */
  function answerCall({ id: partId }: Data) {
    const submitResult = () =>
      client.write('submitToolResult', { partId, output: createKey() }, 'reply { id status }');
    return Promise.all([submitResult(), submitResult()]);
  }

  async function completeReply(swipeId: string) {
    for (;;) {
      const swipe = await client.followReply(swipeId);
      if (signal.aborted) return;
      if (swipe?.status === 'INTERRUPTED')
        await client.write('continueReply', { swipeId, idempotencyKey: createKey() }, 'reply { id }');
      else if (swipe?.status === 'AWAITING_TOOL_RESULT')
        await Promise.all(
          swipe.parts.filter(({ status }: Data) => status === 'AWAITING_RESULT').map(answerCall),
        );
      else return;
    }
  }

  let conversationId: string | undefined;
  for (let turn = 0; !signal.aborted; turn++) {
    const key = createKey();
    const destination = turn % TURNS_PER_CONVERSATION === 0 ? { assistantId } : { conversationId };
    const { conversation, reply } = await client.write(
      'sendMessage',
      { ...destination, text: key, idempotencyKey: key },
      'conversation { id } message { id } reply { id }',
    );
    conversationId = conversation.id;
    await completeReply(reply.id);
  }
};
