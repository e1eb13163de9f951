import { setTimeout as sleep } from 'node:timers/promises';
import { connectSocket, createHttpExecutor, mutate } from './client.ts';
import { withServer, type Options } from './fixtures.ts';
import { getQuantile } from './measure.ts';
import { formatTarget, startTable } from './report.ts';

const EVENTS = 'subscription ($after: String) { events(after: $after) { cursor kind message { id text } } }';
const [WARM_UP_COUNT, CHANGE_COUNT] = [100, 300];

export function benchmarkEvents(options: Options) {
  return withServer(options, async (server) => {
    const run = createHttpExecutor(server.url);
    const { conversation } = await mutate(
      run,
      'createConversation',
      { title: 'Events' },
      'conversation { id }',
    );
    const printRow = startTable(
      'From sending a change to its event, with the message',
      'Subscribers',
      'p50, ms',
      'p99, ms',
      'Target for p99',
    );
    for (const subscriberCount of [1, 100]) {
      const sockets = await Promise.all(
        Array.from({ length: subscriberCount }, () => connectSocket(server.url)),
      );
      const startCursor = (await run('{ eventCursor }')).eventCursor;
      const delays: number[] = [];
      for (const socket of sockets) {
        void socket.subscribe(EVENTS, { after: startCursor }, (data) =>
          delays.push(performance.now() - Number(data.events.message.text)),
        );
      }
      for (let changeNumber = 1; changeNumber <= WARM_UP_COUNT + CHANGE_COUNT; changeNumber++) {
        const messages = [{ role: 'USER', text: String(performance.now()) }];
        await mutate(run, 'appendMessages', { conversationId: conversation.id, messages });
        while (delays.length < changeNumber * subscriberCount) await sleep(5);
      }
      const measuredDelays = delays.slice(WARM_UP_COUNT * subscriberCount);
      const p99 = getQuantile(measuredDelays, 0.99);
      printRow(subscriberCount, getQuantile(measuredDelays, 0.5), p99, formatTarget(p99, 25, ' ms'));
      for (const socket of sockets) socket.close();
    }
  });
}
