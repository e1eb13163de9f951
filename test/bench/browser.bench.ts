import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import type { Browser, Page } from 'playwright-core';
import type { Data } from '../support/api.ts';
import { getComposer, sendFromComposer } from '../support/browser.ts';
import type { ModelServer } from '../support/model-server.ts';
import { appendText, createConversation, createHttpExecutor } from './client.ts';
import { importCompactChat, withServer, type Options } from './fixtures.ts';
import { measureInterleaved, waitUntilIdle } from './measure.ts';
import {
  getConversationPath,
  LAST_MESSAGE,
  launchBrowser,
  measureClickToPaint,
  openOwnerPage,
} from './pages.ts';
import { formatNumber, formatTarget, startTable } from './report.ts';
import { generateMarkdown } from './workload.ts';

const TOKENS_PER_SECOND = 2000;

/**
 * Returns the gzipped script bytes loaded with an empty cache, until a message is visible and the composer
 * accepts input.
 */
async function measureScriptBytes(page: Page, id: string) {
  const scripts: Promise<Buffer>[] = [];
  page.on('response', (response) => response.url().endsWith('.js') && scripts.push(response.body()));
  await page.goto(getConversationPath(id));
  await Promise.all([page.waitForSelector(LAST_MESSAGE), getComposer(page).fill('Hello')]);
  page.removeAllListeners('response');
  return (await Promise.all(scripts)).reduce((sum, script) => sum + gzipSync(script).length, 0);
}

/**
 * Traces main-thread tasks from sending until the reply ends. PerformanceObserver would report only long
 * tasks.
 */
async function measureStreamingTasks(chromium: Browser, page: Page, model: ModelServer, tokenCount: number) {
  const chunks = generateMarkdown(tokenCount * 4).match(/[^]{1,4}/gu)!;
  const heldCall = model.hold('Explain');
  await chromium.startTracing(page, { categories: ['disabled-by-default-devtools.timeline'] });
  await sendFromComposer(page, 'Explain');
  const reply = await heldCall;
  while (chunks.length > 0) await sleep(10, reply.text(...chunks.splice(0, TOKENS_PER_SECOND / 100)));
  reply.text('\n\nThat is all.').finish();
  // Playwright's own text selectors walk the whole page, in tasks that would be counted.
  const lastBlockSelector =
    'article[data-last][data-status="COMPLETE"] .markdown-group:last-child > :last-child';
  await page.waitForFunction(
    (last) => document.querySelector(last)?.textContent === 'That is all.',
    lastBlockSelector,
  );
  const events: Data[] = JSON.parse((await chromium.stopTracing()).toString()).traceEvents;
  const threads = events.filter(({ args }) => args?.name === 'CrRendererMain');
  const tasks = events.filter(
    ({ name, pid, tid, dur }) =>
      name === 'RunTask' && dur && threads.some((main) => main.pid === pid && main.tid === tid),
  );
  if (tasks.length === 0) throw new Error('The trace has no tasks.');
  const getLongestTask = (key: string) =>
    tasks.reduce((max, task) => Math.max(max, task[key] ?? 0), 0) / 1000;
  return { longest: getLongestTask('dur'), longestCpu: getLongestTask('tdur') };
}

async function scrollBack(page: Page, pageCount: number) {
  const scroller = page.getByRole('region', { name: 'Messages' });
  let loadedPageCount = 0;
  page.on('requestfinished', (request) => request.postData()?.includes('"before":"') && loadedPageCount++);
  for (const deadline = Date.now() + 120_000; loadedPageCount < pageCount;) {
    if (Date.now() > deadline) throw new Error(`Scrolling loaded only ${loadedPageCount} older pages.`);
    await scroller.evaluate((view) => view.scrollBy(0, -4000));
    await page.evaluate('new Promise(requestAnimationFrame)');
  }
  page.removeAllListeners('requestfinished');
}

/** Reports the DOM node count and heap size. The count includes detached nodes that are still referenced. */
async function measureFootprint(page: Page) {
  const session = await page.context().newCDPSession(page);
  await session.send('HeapProfiler.collectGarbage');
  const [{ nodes }, { usedSize }] = await Promise.all([
    session.send('Memory.getDOMCounters'),
    session.send('Runtime.getHeapUsage'),
  ]);
  return `${formatNumber(nodes)} DOM nodes; ${formatNumber(usedSize / 2 ** 20)} MiB of heap`;
}

export function benchmarkBrowser(options: Options) {
  const [size, tokenCount, pageCount, rounds] = options.quick ? [600, 1000, 3, 1] : [30_000, 20_000, 12, 5];
  return withServer(options, async (server, pid, model) => {
    const run = createHttpExecutor(server.url);
    const chats = [
      await importCompactChat(server, 100, options),
      await importCompactChat(server, size, options),
    ];
    const shortChatId = await createConversation(run);
    await appendText(run, shortChatId, 'Hello');
    const chromium = await launchBrowser();
    const page = await openOwnerPage(chromium, server);
    await waitUntilIdle(pid);
    const printRow = startTable('The web client, in Chromium', 'Work', 'Result', 'Target');

    const kB = (await measureScriptBytes(page, chats[0]!.id)) / 1000;
    printRow(
      'Gzipped script up to the first usable conversation',
      `${formatNumber(kB)} kB`,
      formatTarget(kB, 250, ' kB'),
    );

    const [short, long] = (await measureInterleaved(
      chats,
      ({ id, lastText }) => measureClickToPaint(page, shortChatId, id, lastText),
      { rounds, warmUp: 0 },
    )) as [number, number];
    printRow('Click to paint, 100 messages', `${formatNumber(short)} ms`, '');
    printRow(
      `Click to paint, ${formatNumber(size)} messages`,
      `${formatNumber(long)} ms`,
      formatTarget(long, 200, ' ms'),
    );
    printRow(
      'The second against the first',
      `${(long / short).toFixed(2)}×`,
      formatTarget(long / short, 1.5, '×'),
    );

    printRow(`With ${formatNumber(size)} messages open`, await measureFootprint(page), '');
    for (const total of [pageCount, 2 * pageCount]) {
      await scrollBack(page, pageCount);
      printRow(`After scrolling back through ${total} pages`, await measureFootprint(page), '');
    }

    await page.goto(getConversationPath(shortChatId));
    await page.waitForSelector(LAST_MESSAGE);
    const { longest, longestCpu } = await measureStreamingTasks(chromium, page, model, tokenCount);
    printRow(
      `Longest task while ${formatNumber(tokenCount)} tokens of Markdown stream, at up to ${formatNumber(TOKENS_PER_SECOND)} a second`,
      `${formatNumber(longest)} ms; ${formatNumber(longestCpu)} ms by processor time`,
      formatTarget(longest, 50, ' ms'),
    );
    await chromium.close();
  });
}
