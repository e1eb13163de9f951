import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { TestServer } from '../support/server.ts';
import { connectSocket, createConversation, createHttpExecutor, mutate } from './client.ts';
import { importChat, withServer, type Options } from './fixtures.ts';
import { measureInterleaved, waitUntilIdle } from './measure.ts';
import { formatGrowth, formatNumber, startTable } from './report.ts';
import { generateText, WORDS } from './workload.ts';

const CONVERSATION_COUNTS = [100, 2000];
/** Titles and sizes are indexed once their conversation is idle for 10 seconds, by jobs that run every 5. */
const BACKGROUND_DELAY_MS = 15_000;
const REPLY_STREAM = 'subscription ($id: ID!) { replyStream(swipeId: $id) { cursor } }';

const buildTitleQuery = (title: string) =>
  `{ conversations(first: 20, filter: { title: "${title}" }) { nodes { id title updatedAt } } }`;
const buildUsageQuery = (args: string) =>
  `{ usage(first: 20, ${args}) { nodes { requests inputTokens cost } } }`;
const buildSearchQuery = (word: string) =>
  `{ search(query: "${word}", first: 20) { nodes { snippet message { id } } } }`;

const ACCOUNT_QUERIES = {
  'A common title': buildTitleQuery('notes'),
  'A rare title': buildTitleQuery(WORDS.rare),
  'No such title': buildTitleQuery('no such title'),
  storageQuota: '{ viewer { storageQuota { used } } }',
  conversationQuota: '{ viewer { conversationQuota { used } } }',
  tokenQuota: '{ viewer { tokenQuota { used } } }',
  'Usage by day': buildUsageQuery('groupBy: [DAY], from: "2020-01-01"'),
  'Usage by conversation': buildUsageQuery('groupBy: [CONVERSATION]'),
  'The same, in a range of days': buildUsageQuery('groupBy: [CONVERSATION], from: "2020-01-01"'),
};
const SEARCH_QUERIES = {
  'A rare word': buildSearchQuery(WORDS.rare),
  'A rare Chinese word': buildSearchQuery(WORDS.rareChinese),
  'A word of the first message': buildSearchQuery(WORDS.early),
  'A common word': buildSearchQuery(WORDS.common),
  'A common Chinese word': buildSearchQuery(WORDS.commonChinese),
};

/** Creates `count` conversations, each with a reply. Only the oldest has the rare title. */
async function createConversations({ url }: TestServer, count: number) {
  const [run, socket] = [createHttpExecutor(url), await connectSocket(url)];
  await pLimit(10).map(Array(count).keys(), async (index) => {
    const title = `${generateText(30)} ${index === 0 ? WORDS.rare : 'notes'}`;
    const conversationId = await createConversation(run, { title });
    const { reply } = await mutate(
      run,
      'sendMessage',
      { conversationId, text: generateText(100) },
      'reply { id }',
    );
    await socket.subscribe(REPLY_STREAM, { id: reply.id }, () => {});
  });
  socket.close();
}

/** Compares `queries` on two servers, each filled by `populate` with one of `sizes`. */
function compareSizes(
  options: Options,
  unit: string,
  sizes: number[],
  populate: (server: TestServer, size: number) => Promise<unknown>,
  queries: Record<string, string>,
) {
  return withServer(options, (small, smallPid) =>
    withServer(options, async (large, largePid) => {
      await populate(small, sizes[0]!);
      await populate(large, sizes[1]!);
      await sleep(BACKGROUND_DELAY_MS);
      await Promise.all([smallPid, largePid].map(waitUntilIdle));
      const runs = [createHttpExecutor(small.url), createHttpExecutor(large.url)];
      const title = `Milliseconds, by the number of ${unit}`;
      const printRow = startTable(title, 'Work', ...sizes.map(formatNumber), 'Growth', 'Target');
      for (const [name, query] of Object.entries(queries)) {
        const results = await Promise.all(runs.map((run) => run(query)));
        const [smallCount, largeCount] = results.map((data) => Object.values(data)[0].nodes?.length);
        assert.equal(smallCount, largeCount, `The results of "${name}" differ in size.`);
        printRow(name, ...formatGrowth(await measureInterleaved(runs, (run) => run(query))));
      }
    }),
  );
}

export function benchmarkAccount(options: Options) {
  return compareSizes(options, 'conversations', CONVERSATION_COUNTS, createConversations, ACCOUNT_QUERIES);
}

export function benchmarkSearch(options: Options) {
  const sizes = options.large ? [30_000, 300_000] : [6000, 60_000];
  return compareSizes(options, 'messages', sizes, importChat, SEARCH_QUERIES);
}
