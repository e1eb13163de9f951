// Scenarios for the client library.
import { ThreadkeepChatTransport } from '../../../client/src/ai-sdk/index.ts';
import { ThreadkeepClient } from '../../../client/src/index.ts';
import type { Data } from '../../support/api.ts';
import { ADMIN_KEY } from '../../support/server.ts';
import { generateText } from '../workload.ts';
import type { Chat } from './account.ts';
import { toClientSubject } from './coverage.ts';
import type { Probe } from './probe.ts';

export async function useClientLibrary({ timeOperation, server }: Probe, { id: conversationId }: Chat) {
  const timeMethod = <Result>(name: string, work: () => Promise<Result>) =>
    timeOperation(toClientSubject(name), work);
  const client = new ThreadkeepClient({ url: server.url, token: ADMIN_KEY });
  const transport = new ThreadkeepChatTransport(client, { conversationId });
  // This subscription also keeps the socket open for the others.
  await timeMethod(
    'subscribe',
    () =>
      new Promise((next) =>
        client.subscribe({ query: 'subscription { projectsChanged }' }, { next, complete() {} }),
      ),
  );
  const after = await timeMethod('getEventCursor', () => client.getEventCursor());
  const messages = await timeMethod('loadMessages', () => transport.loadMessages());
  const earlierMessages = await timeMethod('loadEarlierMessages', () => transport.loadEarlierMessages());
  await timeMethod('reconnectToStream', () => transport.reconnectToStream({ chatId: 'chat' }));
  await timeMethod('sendMessages', async () =>
    Array.fromAsync(
      await transport.sendMessages({
        chatId: 'chat',
        trigger: 'submit-message',
        messageId: undefined,
        abortSignal: undefined,
        messages: [
          ...earlierMessages,
          ...messages,
          { id: crypto.randomUUID(), role: 'user', parts: [{ type: 'text', text: generateText(300) }] },
        ],
      }),
    ),
  );
  const query =
    'query ($id: ID!) { conversation(id: $id) { messages(last: 1) { nodes { selectedSwipe { id } } } } }';
  const { conversation } = await timeMethod('request', () =>
    client.request<Data>(query, { id: conversationId }),
  );
  const swipeId = conversation.messages.nodes[0].selectedSwipe.id;
  await timeMethod('streamReply', () => Array.fromAsync(client.streamReply(swipeId)));
  await timeMethod('streamEvents', () => client.streamEvents({ after, conversationId }).next());
  client.close();
}
