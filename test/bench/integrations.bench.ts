import { setTimeout as sleep } from 'node:timers/promises';
import type { TestServer } from '../support/server.ts';
import {
  ADMIN_HEADERS,
  appendText,
  createConversation,
  createHttpExecutor,
  createKey,
  mutate,
} from './client.ts';
import { withServer, type Options } from './fixtures.ts';
import { getQuantile, measureInterleaved } from './measure.ts';
import { formatTarget, startTable } from './report.ts';
import {
  buildTokenPrompt,
  createCompletionStream,
  measureTimeToFirstToken,
  measureTokens,
} from './token-load.ts';
import { ALLOW_LOOPBACK, startWebhookSink } from './webhook-sink.ts';
import { generateText } from './workload.ts';

async function benchmarkCredentials(server: TestServer, rounds: number) {
  const otherCredentials = {
    'A scoped key': await createKey(server.url, { scopes: ['READ'] }),
    'A cookie': { cookie: await server.signIn() },
  };
  const id = await createConversation(createHttpExecutor(server.url));
  const [admin, ...times] = await measureInterleaved(
    [ADMIN_HEADERS, ...Object.values(otherCredentials)].map((credential) =>
      createHttpExecutor(server.url, credential),
    ),
    (run) => run('query ($id: ID!) { conversation(id: $id) { title } }', { id }),
    { rounds: 10 * rounds, warmUp: 3 * rounds },
  );
  const printRow = startTable('A small query over HTTP', 'Credential', 'ms', 'Added, ms', 'Target');
  printRow('`ADMIN_API_KEY`', admin!, '', '');
  for (const [index, name] of Object.keys(otherCredentials).entries()) {
    const addedMs = times[index]! - admin!;
    printRow(name, times[index]!, addedMs, formatTarget(addedMs, 0.5, ' ms'));
  }
}

async function benchmarkOpenAiEndpoint(server: TestServer, pid: number, modelUrl: string, rounds: number) {
  const streams = [
    createCompletionStream(`${modelUrl}/chat/completions`, {}),
    createCompletionStream(`${server.url}/v1/chat/completions`, await createKey(server.url), {
      model: 'openai/scripted',
    }),
  ];
  const printRow = startTable(
    'The OpenAI endpoint, in ms',
    'Work',
    'The model directly',
    'Through Threadkeep',
    'Added',
  );
  const printComparison = (work: string, [direct, through]: number[]) =>
    printRow(work, direct!, through!, through! - direct!);

  // A repeated prompt would add a swipe instead of creating a conversation.
  const createUniquePrompt = () => `${generateText(300)} ${buildTokenPrompt(1)}`;
  printComparison(
    'First token of a new conversation',
    await measureInterleaved(streams, (stream) => measureTimeToFirstToken(stream, createUniquePrompt()), {
      rounds,
      warmUp: rounds / 2,
    }),
  );
  const loads = [];
  for (const stream of streams)
    loads.push(
      await measureTokens(
        Array.from({ length: 20 }, () => stream),
        2 * rounds,
        pid,
      ),
    );
  for (const percentile of ['p50', 'p99'] as const)
    printComparison(
      `Token delay of 20 streams, ${percentile}`,
      loads.map((load) => load[percentile]),
    );
}

async function benchmarkWebhooks({ url }: TestServer, rounds: number) {
  const [run, sink] = [createHttpExecutor(url), await startWebhookSink()];
  const id = await createConversation(run);
  await mutate(run, 'createWebhook', { url: sink.url, kinds: ['MESSAGE_ADDED'] });
  const delays: number[] = [];
  for (let round = -10; round < rounds; round++) {
    const start = performance.now();
    const [arrivalTime] = await Promise.all([sink.waitForDelivery(), appendText(run, id, generateText(300))]);
    if (round >= 0) delays.push(arrivalTime - start);
    await sleep(20);
  }
  const printRow = startTable('From sending a change to its webhook', 'p50, ms', 'p99, ms');
  printRow(getQuantile(delays, 0.5), getQuantile(delays, 0.99));
}

export function benchmarkIntegrations(options: Options) {
  const rounds = options.quick ? 10 : 100;
  return withServer(
    options,
    async (server, pid, model) => {
      await benchmarkCredentials(server, rounds);
      await benchmarkOpenAiEndpoint(server, pid, model.url, rounds);
      await benchmarkWebhooks(server, rounds);
    },
    ALLOW_LOOPBACK,
  );
}
