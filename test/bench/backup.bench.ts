// Measures a backup of a running server, and its effect on write latency.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createTempDirectory } from '../support/databases.ts';
import { runCommand } from '../support/server.ts';
import { appendText, createConversation, createHttpExecutor } from './client.ts';
import { importChat, withServer, type Options } from './fixtures.ts';
import { getMedian, measureMs } from './measure.ts';
import { formatNumber, startTable } from './report.ts';
import { generateText } from './workload.ts';

const REPORT_PEAK = `process.on('exit', () => console.log('peak', process.resourceUsage().maxRSS))`;
const NODE_OPTIONS = `--import "data:text/javascript,${REPORT_PEAK}"`;

export function benchmarkBackup(options: Options) {
  const printRow = startTable(
    'A backup while messages are being added',
    'Messages',
    'Time, s',
    "The command's memory, MiB",
    'A write, median ms',
    'The slowest, ms',
  );
  const messagesPerChat = options.quick ? 300 : 30_000;
  return withServer(options, async (server) => {
    const run = createHttpExecutor(server.url);
    const id = await createConversation(run);
    for (let chatCount = 1; chatCount <= (options.large ? 5 : 1); chatCount++) {
      await importChat(server, messagesPerChat);
      const writeTimes: number[] = [];
      let output = '';
      const backupMs = measureMs(async () => {
        const path = join(createTempDirectory('backup'), 'backup');
        ({ output } = await runCommand(['backup', path], { ...server.settings, NODE_OPTIONS }));
      });
      for (; !output; await sleep(20))
        writeTimes.push(await measureMs(() => appendText(run, id, generateText(3000))));
      if (!output.includes('Saved ')) throw new Error(output);
      const peak = Number(/peak (\d+)\s*$/.exec(output)![1]) / 1024;
      printRow(
        formatNumber(chatCount * messagesPerChat),
        (await backupMs) / 1000,
        peak,
        getMedian(writeTimes),
        Math.max(...writeTimes),
      );
    }
  });
}
