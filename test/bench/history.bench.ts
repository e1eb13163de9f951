import type { Data } from '../support/api.ts';
import type { TestServer } from '../support/server.ts';
import {
  appendText,
  connectSocket,
  createHttpExecutor,
  mutate,
  type Executor,
  type Socket,
} from './client.ts';
import { importChat, withServer, type Options } from './fixtures.ts';
import { measureInterleaved, readMemoryMiB, waitUntilIdle } from './measure.ts';
import { formatGrowth, formatNumber, formatTarget, startTable } from './report.ts';
import { measureTimeToFirstToken, sendAndSubscribe } from './token-load.ts';
import { generateText, WORDS } from './workload.ts';

/** Small enough for 100 messages to fill it. */
const TOKEN_BUDGET = 16_000;
const PAGE = `query ($id: ID!, $first: Int, $after: String, $last: Int, $around: ID) { conversation(id: $id) {
  messages(first: $first, after: $after, last: $last, around: $around) {
    nodes { id role text createdAt swipeCount selectedSwipe { id index } } pageInfo { startCursor endCursor hasPreviousPage } } } }`;
const CONTEXT =
  'query ($id: ID!, $budget: Int) { conversation(id: $id) { context(tokenBudget: $budget) { tokens } } }';
const SEARCH =
  'query ($query: String!) { search(query: $query, first: 20) { nodes { snippet message { id } } } }';

const fetchPage = async (run: Executor, args: object) => (await run(PAGE, args)).conversation.messages;

async function prepareChat(server: TestServer, size: number) {
  const run = createHttpExecutor(server.url);
  const id = await importChat(server, size);
  await mutate(run, 'updateConversation', { conversationId: id, contextTokenBudget: TOKEN_BUDGET });
  const [oldest, newest] = [await fetchPage(run, { id, first: 40 }), await fetchPage(run, { id, last: 4 })];
  const reply = newest.nodes[1].id;
  const { node } = await run(
    'query ($reply: ID!) { node(id: $reply) { ... on Message { swipes { nodes { id } } } } }',
    { reply },
  );

  async function createBranch({ id: messageId }: Data) {
    const { message, reply } = await mutate(
      run,
      'branchMessage',
      { messageId, text: 'Another way' },
      'message { id } reply { id }',
    );
    await mutate(run, 'stopReply', { swipeId: reply.id });
    await mutate(run, 'selectBranch', { messageId });
    return [message.id, messageId];
  }
  const forks = { end: await createBranch(newest.nodes[2]), start: await createBranch(oldest.nodes[2]) };
  return {
    id,
    reply,
    forks,
    swipes: node.swipes.nodes,
    cursor: oldest.pageInfo.endCursor,
    early: oldest.nodes[39].id,
  };
}

type Chat = Awaited<ReturnType<typeof prepareChat>>;

// Each operation runs an even number of rounds, so a branch switch ends on the long branch.
const OPERATIONS: Record<string, (run: Executor, chat: Chat, round: number) => Promise<unknown>> = {
  'Newest 50 messages': (run, { id }) => fetchPage(run, { id, last: 50 }),
  '50 messages near the start': (run, { id, cursor }) => fetchPage(run, { id, first: 50, after: cursor }),
  '50 messages around one': (run, { id, early }) => fetchPage(run, { id, first: 50, around: early }),
  'Build the context': (run, { id }) => run(CONTEXT, { id }),
  'Select a swipe': (run, { swipes }, round) =>
    mutate(run, 'selectSwipe', { swipeId: swipes[round % 2].id }, 'message { id }'),
  'Switch branch near the end': (run, { forks }, round) =>
    mutate(run, 'selectBranch', { messageId: forks.end[round % 2] }),
  'Switch branch near the start': (run, { forks }, round) =>
    mutate(run, 'selectBranch', { messageId: forks.start[round % 2] }),
};

const WRITES: typeof OPERATIONS = {
  'Edit a message': (run, { reply }) =>
    mutate(run, 'editMessage', { messageId: reply, text: generateText(300) }, 'message { id }'),
  'Store a message': (run, { id }) => appendText(run, id, generateText(300)),
};

function measureSendToFirstToken(socket: Socket, conversationId: string | undefined, send?: Executor) {
  return measureTimeToFirstToken((text, onText) =>
    sendAndSubscribe(socket, { conversationId, text }, onText, send),
  );
}

export function benchmarkHistory(options: Options) {
  const sizes = options.large ? [100, 30_000, 300_000] : [100, 30_000];
  return withServer(options, async (server, pid) => {
    const chats: Chat[] = [];
    for (const size of sizes) chats.push(await prepareChat(server, size));
    await waitUntilIdle(pid);
    const socket = await connectSocket(server.url);
    const transports = { HTTP: createHttpExecutor(server.url), WebSocket: socket.run };

    const printRow = startTable(
      'Milliseconds, by the length of the conversation',
      'Work',
      'Over',
      ...sizes.map(formatNumber),
      'Growth',
      'Target',
    );
    async function compareOperations(operations: typeof OPERATIONS) {
      for (const [name, operation] of Object.entries(operations)) {
        for (const [transport, run] of Object.entries(transports)) {
          printRow(
            name,
            transport,
            ...formatGrowth(await measureInterleaved(chats, (chat, round) => operation(run, chat, round))),
          );
        }
      }
    }
    await compareOperations(OPERATIONS);
    const [fullContext] = await measureInterleaved([chats[1]!], ({ id }) =>
      transports.HTTP(CONTEXT, { id, budget: 50_000 }),
    );
    for (const [transport, run] of Object.entries(transports)) {
      printRow(
        'Send to first token',
        transport,
        ...formatGrowth(
          await measureInterleaved(chats, ({ id }) => measureSendToFirstToken(socket, id, run), {
            rounds: 30,
            warmUp: 10,
          }),
        ),
      );
    }
    await compareOperations(WRITES);

    await waitUntilIdle(pid);
    const printSingleRow = startTable(
      `With ${formatNumber(sizes.at(-1)!)} messages stored, over HTTP`,
      'Work',
      'Result',
      'Target',
    );
    printSingleRow(
      'A full context of 50,000 tokens',
      `${formatNumber(fullContext!)} ms`,
      formatTarget(fullContext!, 15, ' ms'),
    );
    const { rare, common, rareChinese, commonChinese } = WORDS;
    const queries = {
      'a rare word': rare,
      'a common word': common,
      'a rare Chinese word': rareChinese,
      'a common Chinese word': commonChinese,
      'one Chinese character': commonChinese[0]!,
    };
    for (const [name, query] of Object.entries(queries)) {
      const [ms] = await measureInterleaved(
        [query],
        async () => {
          if ((await transports.HTTP(SEARCH, { query })).search.nodes.length === 0)
            throw new Error(`No hit for ${name}.`);
        },
        { rounds: 30, warmUp: 5 },
      );
      printSingleRow(`Search for ${name}`, `${formatNumber(ms!)} ms`, formatTarget(ms!, 15, ' ms'));
    }
    printSingleRow("The server's peak memory", `${formatNumber(readMemoryMiB(pid).peak)} MiB`, '');
    socket.close();
  });
}
