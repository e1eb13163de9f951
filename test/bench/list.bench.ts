import { createHttpExecutor, mutate, type Executor } from './client.ts';
import { withServer, type Options } from './fixtures.ts';
import { measureInterleaved, waitUntilIdle } from './measure.ts';
import { formatGrowth, formatNumber, startTable } from './report.ts';
import { generateText } from './workload.ts';

const LIST = `query ($filter: ConversationFilter) {
  conversations(first: 20, filter: $filter) { nodes { id title updatedAt } pageInfo { endCursor hasNextPage } } }`;
const FILTERS = {
  'Newest 20': {},
  Pinned: { pinned: true },
  'By tag': { tag: 'kept' },
  'By workspace': { workspace: '/kept' },
};

/** Creates `count` conversations. Only the oldest 20 match `FILTERS`. */
async function createConversations(run: Executor, count: number) {
  const matchingSettings = { pinned: true, tags: ['kept'], workspace: '/kept' };
  for (let createdCount = 0; createdCount < count; createdCount += 20) {
    await Promise.all(
      Array.from({ length: 20 }, () =>
        mutate(run, 'createConversation', {
          title: generateText(30),
          ...(createdCount === 0 && matchingSettings),
        }),
      ),
    );
  }
}

export function benchmarkList(options: Options) {
  const sizes = [100, options.large ? 100_000 : 10_000];
  return withServer(options, (small) =>
    withServer(options, async (large, pid) => {
      const runs = [createHttpExecutor(small.url), createHttpExecutor(large.url)];
      for (const [index, run] of runs.entries()) await createConversations(run, sizes[index]!);
      await waitUntilIdle(pid);
      const printRow = startTable(
        'Milliseconds for the list, by the number of conversations',
        'Work',
        ...sizes.map(formatNumber),
        'Growth',
        'Target',
      );
      for (const [name, filter] of Object.entries(FILTERS)) {
        printRow(
          name,
          ...formatGrowth(await measureInterleaved(runs, (run) => run(LIST, { filter }), { warmUp: 300 })),
        );
      }
    }),
  );
}
