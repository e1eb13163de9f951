// Scenarios for web pages and CLI commands.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser, Page } from 'playwright-core';
import { paths } from '../../../web/lib/paths.ts';
import { createTempDirectory } from '../../support/databases.ts';
import { answerDiagnosticPrompt, DIAGNOSTIC_PROMPT } from '../../support/diagnostics.ts';
import { OWNER, runCommand } from '../../support/server.ts';
import { openOwnerPage } from '../pages.ts';
import { WORDS } from '../workload.ts';
import { writeSmallChatFile } from './account.ts';
import { toPageSubject } from './coverage.ts';
import { FULL_RESULT, type Probe, type Scenario } from './probe.ts';

const NETWORK_IDLE_MS = 200;

/** Loads `path`, and returns the milliseconds until its last request has finished. */
async function measurePageLoad(page: Page, path: string) {
  const pendingRequests = new Set<unknown>();
  const start = performance.now();
  let lastResponseTime = start;
  const onFinished = (request: unknown) =>
    pendingRequests.delete(request) && (lastResponseTime = performance.now());
  page
    .on('request', (request) => pendingRequests.add(request))
    .on('requestfinished', onFinished)
    .on('requestfailed', onFinished);
  await page.goto(path);
  await page.waitForSelector('main');
  do await sleep(NETWORK_IDLE_MS);
  while (pendingRequests.size > 0 || performance.now() - lastResponseTime < NETWORK_IDLE_MS);
  for (const event of ['request', 'requestfinished', 'requestfailed']) page.removeAllListeners(event);
  return lastResponseTime - start;
}

export function createPageScenario(browser: Browser): Scenario {
  async function executeScenario({ server, run, chats, record, projectId }: Probe) {
    const page = await openOwnerPage(browser, server);
    // This also fills the browser's cache of scripts.
    await page.goto('/settings/general');
    await page.waitForSelector('a[aria-current][href="/settings/general"]');
    const settings = await page.evaluate<string[]>(
      `[...document.querySelectorAll('a[href^="/settings/"]')].map((link) => link.pathname)`,
    );
    const loadPage = async (name: string, path: string, detail?: string) =>
      record([toPageSubject(name)], detail, await measurePageLoad(page, path));
    for (const [name, path] of Object.entries(paths))
      if (typeof path === 'string') await loadPage(name, path);
    for (const path of new Set(settings)) await loadPage('settings', path, path.split('/').at(-1));
    for (const [shape, { id }] of Object.entries(chats))
      await loadPage('conversation', paths.conversation(id), shape);
    const { id, replyId } = chats['long chat'];
    await loadPage('message', paths.message(id, replyId));
    await loadPage('project', paths.project(projectId));
    await loadPage('newConversationIn', paths.newConversationIn(projectId));
    await loadPage('search', paths.search({ q: WORDS.common }));
    const { characters, shares } = await run(
      '{ characters(first: 1) { nodes { id } } shares(first: 1) { nodes { url } } }',
    );
    await loadPage('character', paths.character(characters.nodes[0].id));
    await loadPage('share', shares.nodes[0].url);
    await page.close();
  }
  return { execute: executeScenario, rounds: 1 };
}

async function runCommands({ server, run, timeOperation }: Probe) {
  function measureCommand(args: string[], detail?: string, input?: string) {
    async function executeScenario() {
      const { code, output } = await runCommand(args, server.settings, { input });
      if (code !== 0) throw new Error(output);
    }
    return timeOperation(`threadkeep ${args[0]}`, executeScenario, detail);
  }
  await measureCommand(['import', await writeSmallChatFile()]);
  const { imports } = await run(
    '{ imports(first: 1) { nodes { conversations(first: 1) { nodes { id } } } } }',
  );
  await measureCommand(['export', imports.nodes[0].conversations.nodes[0].id], 'a short chat');
  server.model.on(DIAGNOSTIC_PROMPT, answerDiagnosticPrompt);
  await server.api.mutate('saveProvider', { name: 'checked', kind: 'OPENAI', baseUrl: server.model.url });
  await measureCommand(['doctor', 'checked/scripted']);
  await measureCommand(['reset-password'], undefined, `${OWNER.password}\n`);
  const backup = join(createTempDirectory('backup'), 'backup');
  await measureCommand(['backup', backup], FULL_RESULT);
  await server.kill('SIGTERM');
  await timeOperation('threadkeep serve', () => server.start());
  await server.kill('SIGTERM');
  await measureCommand(['restore', backup, '--replace'], FULL_RESULT);
}

/** This scenario leaves the server stopped. */
export const COMMAND_SCENARIO: Scenario = { execute: runCommands, rounds: 1 };
