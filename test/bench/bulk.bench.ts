// Measures operations on whole conversations, and their effect on other users' token latency.
import { createHttpExecutor, importFile, mutate, writeScratchFile } from './client.ts';
import { importChat, withServer, writeChatFile, type Options } from './fixtures.ts';
import { measureMs, readMemoryMiB, waitUntilIdle } from './measure.ts';
import { formatNumber, formatTarget, startTable } from './report.ts';
import { measureTokens, openThreadkeepStreams } from './token-load.ts';
import { generateText } from './workload.ts';

/** An export in Claude's format, of conversations of about 100 kB. */
function* generateAccountExport(bytes: number) {
  for (let writtenCount = 0; writtenCount < bytes;) {
    const created_at = new Date().toISOString();
    const chat_messages = Array.from({ length: 50 }, (_, index) => ({
      uuid: crypto.randomUUID(),
      sender: index % 2 ? 'assistant' : 'human',
      text: generateText(index % 2 ? 3500 : 300),
      created_at,
    }));
    const json = JSON.stringify({
      uuid: crypto.randomUUID(),
      name: generateText(30),
      created_at,
      chat_messages,
    });
    yield (writtenCount === 0 ? '[' : ',') + json;
    writtenCount += json.length;
  }
  yield ']';
}

export async function benchmarkBulk(options: Options) {
  const printRow = startTable('Whole conversations', 'Work', 'Result', 'Target');
  await withServer(options, async (server, pid) => {
    const run = createHttpExecutor(server.url);
    const [first, second] = [await writeChatFile(30_000), await writeChatFile(30_000)];
    let conversationId = '';
    const importSeconds =
      (await measureMs(async () => (conversationId = await importFile(server.url, first)))) / 1000;
    printRow(
      'Upload and import 30,000 messages (100 MB)',
      `${formatNumber(importSeconds)} s`,
      formatTarget(importSeconds, 8, ' s'),
    );
    printRow(
      'Then index them for search, in the background',
      `${formatNumber((await measureMs(() => waitUntilIdle(pid))) / 1000)} s`,
      '',
    );

    const smallChat = await importChat(server, 3000);
    await waitUntilIdle(pid);
    const measureCompaction = (id: string) =>
      measureMs(() => mutate(run, 'compactConversation', { conversationId: id }));
    const [short, long] = [await measureCompaction(smallChat), await measureCompaction(conversationId)];
    printRow(
      'Compact 10 MB; 100 MB, with an instant model',
      `${formatNumber(short / 1000)} s; ${formatNumber(long / 1000)} s`,
      formatTarget(long / short, 12, '×'),
    );

    const { streams, close } = await openThreadkeepStreams(server.url, 10);
    async function reportTokenDelay(name: string, work: () => Promise<unknown>, seconds: number) {
      const [{ p99 }] = await Promise.all([measureTokens(streams, Math.ceil(50 * seconds), pid), work()]);
      printRow(
        `Token delay of 10 streams during ${name}, p99`,
        `${formatNumber(p99)} ms`,
        formatTarget(p99, 250, ' ms'),
      );
    }
    await measureTokens(streams, 50, pid);
    await mutate(run, 'deleteConversation', { conversationId });
    await reportTokenDelay(
      'a purge of 30,000 messages',
      () => mutate(run, 'purgeConversation', { conversationId }),
      4,
    );
    await waitUntilIdle(pid);
    await reportTokenDelay('an import', () => importFile(server.url, second), importSeconds);
    close();
  });

  if (!options.large) return;
  await withServer(options, async (server, pid) => {
    const path = await writeScratchFile(generateAccountExport(1e9));
    await waitUntilIdle(pid);
    const idleMiB = readMemoryMiB(pid).now;
    const seconds = (await measureMs(() => importFile(server.url, path))) / 1000;
    const addedMiB = readMemoryMiB(pid).peak - idleMiB;
    printRow(
      'Import a 1 GB export',
      `${formatNumber(seconds)} s, with ${formatNumber(addedMiB)} MiB more than idle`,
      formatTarget(addedMiB, 300, ' MiB'),
    );
  });
}
