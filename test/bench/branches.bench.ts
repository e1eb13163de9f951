import { createHttpExecutor, importFile, mutate, writeScratchFile, type Executor } from './client.ts';
import { withServer, type Options } from './fixtures.ts';
import { measureInterleaved, waitUntilIdle } from './measure.ts';
import { formatGrowth, formatNumber, startTable } from './report.ts';
import { toJsonLines } from './workload.ts';

const PAGE = `query ($id: ID!, $first: Int, $after: String, $last: Int, $before: String, $around: ID) {
  conversation(id: $id) { messages(first: $first, after: $after, last: $last, before: $before, around: $around) {
    nodes { id role text createdAt onActivePath } pageInfo { hasPreviousPage hasNextPage } } } }`;
const MESSAGE_AT = `query ($id: ID!, $index: Int!) { conversation(id: $id) {
  messageAt(index: $index) { id cursor branches { nodes { id } } } } }`;
const CONTEXT = 'query ($id: ID!) { conversation(id: $id) { context(tokenBudget: 500) { tokens } } }';
const SEARCH = 'query ($query: String!) { search(query: $query, first: 1) { nodes { message { id } } } }';

/** Each turn has an abandoned message and a sibling that starts a branch, from which the next turn continues. */
function* generateNestedBranches(depth: number) {
  yield { threadkeep: 'conversation', version: 1, id: `nested-${depth}`, title: 'Nested branches' };
  for (let turn = 0; turn < depth; turn++)
    for (const [branchIndex, name] of ['abandoned', 'kept'].entries())
      yield {
        threadkeep: 'message',
        id: `${name}${turn}`,
        parentId: turn === 0 ? null : `kept${turn - 1}`,
        branchIndex,
        preferred: branchIndex === 0,
        role: 'USER',
        swipes: [{ parts: [{ type: 'text', text: `${name}${turn}of${depth}` }] }],
      };
  yield { threadkeep: 'end' };
}

async function prepareChat(url: string, pid: number, depth: number) {
  const run = createHttpExecutor(url);
  const id = await importFile(url, await writeScratchFile(toJsonLines([...generateNestedBranches(depth)])));
  await waitUntilIdle(pid);
  const { search } = await run(SEARCH, { query: `kept${depth - 1}of${depth}` });
  await mutate(run, 'selectBranch', { messageId: search.nodes[0].message.id });
  const fetchMessage = async (index: number) => (await run(MESSAGE_AT, { id, index })).conversation.messageAt;
  const [first, early, last] = await Promise.all([0, 60, depth - 1].map(fetchMessage));
  await mutate(run, 'updateMessage', { messageId: first.id, pinned: true });
  return { id, depth, first, early, last };
}

type Chat = Awaited<ReturnType<typeof prepareChat>>;
type Operation = (run: Executor, chat: Chat, round: number) => Promise<unknown>;

/** An even number of rounds ends on the deep branch. */
const createSwitch =
  (fork: 'first' | 'last'): Operation =>
  (run, chat, round) =>
    mutate(run, 'selectBranch', { messageId: chat[fork].branches.nodes[round % 2].id });

const OPERATIONS: Record<string, Operation> = {
  'Newest 50 messages': (run, { id }) => run(PAGE, { id, last: 50 }),
  'First 50 messages': (run, { id }) => run(PAGE, { id, first: 50 }),
  '50 messages before an early one': (run, { id, early }) =>
    run(PAGE, { id, last: 50, before: early.cursor }),
  '50 messages after the first': (run, { id, first }) => run(PAGE, { id, first: 50, after: first.cursor }),
  '50 messages around an early one': (run, { id, early }) => run(PAGE, { id, first: 50, around: early.id }),
  'The message at an index': (run, { id }) => run(MESSAGE_AT, { id, index: 40 }),
  'Build a context with the first message pinned': (run, { id }) => run(CONTEXT, { id }),
  'Switch branch near the end': createSwitch('last'),
  'Switch branch near the start': createSwitch('first'),
};

export function benchmarkBranches(options: Options) {
  const depths = [100, options.quick ? 200 : 5000];
  return withServer(options, async ({ url }, pid) => {
    const chats: Chat[] = [];
    for (const depth of depths) chats.push(await prepareChat(url, pid, depth));
    const run = createHttpExecutor(url);
    const printRow = startTable(
      'Milliseconds, by the number of nested branches',
      'Work',
      ...depths.map(formatNumber),
      'Growth',
      'Target',
    );
    for (const [name, operation] of Object.entries(OPERATIONS))
      printRow(
        name,
        ...formatGrowth(await measureInterleaved(chats, (chat, round) => operation(run, chat, round))),
      );

    async function measureShare({ id, depth }: Chat) {
      const start = performance.now();
      await mutate(run, 'shareConversation', { conversationId: id });
      return ((performance.now() - start) * 100) / depth;
    }
    const shareTimes = await measureInterleaved(chats, measureShare, { rounds: 5, warmUp: 1 });
    printRow('Share, for each 100 messages', ...formatGrowth(shareTimes));

    async function measureBranch({ last }: Chat) {
      const start = performance.now();
      const input = { messageId: last.id, text: 'Another way' };
      const { reply } = await mutate(run, 'branchMessage', input, 'reply { id }');
      const durationMs = performance.now() - start;
      await mutate(run, 'stopReply', { swipeId: reply.id });
      return durationMs;
    }
    const branchTimes = await measureInterleaved(chats, measureBranch, { rounds: 20, warmUp: 4 });
    printRow('Make a branch', ...formatGrowth(branchTimes));
  });
}
