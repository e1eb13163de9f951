import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { AxeResults } from 'axe-core';
import {
  chromium,
  type Browser,
  type BrowserContext,
  type BrowserContextOptions,
  type Page,
} from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { startTestServer, type TestServer } from './server.ts';

const executablePath = ['chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome']
  .flatMap((name) => (process.env.PATH ?? '').split(delimiter).map((directory) => join(directory, name)))
  .find(existsSync);

/** For `describe.skipIf`. Under CI a missing browser is a failure. */
export const isChromiumMissing = !executablePath && !process.env.CI;
if (isChromiumMissing) console.warn('Skipping the browser tests: there is no chromium on PATH.');

const AXE_SOURCE = readFileSync(new URL(import.meta.resolve('axe-core/axe.min.js')), 'utf8');

const TEST_PREFERENCES = {
  name: 'threadkeep:preferences',
  value: JSON.stringify({ state: { generatesTitles: false }, version: 0 }),
};

export function launchChromium(args: string[] = []) {
  if (!executablePath) throw new Error('No Chromium executable was found on PATH.');
  return chromium.launch({ executablePath, args: ['--disable-quic', '--disable-gpu', ...args] });
}

/**
 * Starts one server and one browser for the enclosing `describe`. A test fails if one of its pages throws,
 * violates the content security policy or sends a request to another origin.
 */
export function setUpBrowser({ args = [] as string[], settings = {} } = {}) {
  let browser: Browser;
  let cookie: string | undefined;
  const pageErrors: string[] = [];

  const app = {
    server: undefined as unknown as TestServer,

    /**
     * Opens `path` in a new profile, as the owner unless `signedIn` is false. Generated titles are off, because
     * they add model requests.
     */
    async open(
      path: string,
      { signedIn = true, ...options }: BrowserContextOptions & { signedIn?: boolean } = {},
    ) {
      const context = await browser.newContext({
        baseURL: app.server.url,
        locale: 'en-GB',
        reducedMotion: 'reduce',
        storageState: {
          cookies: [],
          origins: [{ origin: app.server.url, localStorage: [TEST_PREFERENCES] }],
        },
        ...options,
      });
      context.setDefaultTimeout(20_000);
      await collectPageErrors(context);
      if (signedIn) {
        const [name, value] = (cookie ??= await app.server.signIn()).split(/=(.*)/) as [string, string];
        await context.addCookies([{ name, value, url: app.server.url }]);
      }
      const page = await context.newPage();
      await page.goto(path);
      return page;
    },

    /** Stores a conversation whose texts alternate between the user and the assistant. */
    async seed(texts: string[], input: object = {}) {
      const { conversation } = await app.server.api.mutate(
        'createConversation',
        input,
        'conversation { id }',
      );
      const inputs = texts.map((text, index) => ({ role: index % 2 ? 'ASSISTANT' : 'USER', text }));
      const messageIds: string[] = [];
      for (let start = 0; start < inputs.length; start += 1000) {
        const batch = { conversationId: conversation.id, messages: inputs.slice(start, start + 1000) };
        const { messages } = await app.server.api.mutate('appendMessages', batch, 'messages { id }');
        messageIds.push(...messages.map(({ id }: { id: string }) => id));
      }
      return { id: conversation.id as string, path: `/c/${encodeURIComponent(conversation.id)}`, messageIds };
    },
  };

  async function collectPageErrors(context: BrowserContext) {
    context.on('weberror', (error) => pageErrors.push(error.error().stack ?? error.error().message));
    context.on(
      'console',
      (message) => message.text().includes('Content Security Policy') && pageErrors.push(message.text()),
    );
    await context.route(
      (url) => url.origin !== app.server.url,
      (route) => {
        pageErrors.push(`Requested ${route.request().url()}`);
        return route.abort();
      },
    );
  }

  beforeAll(async () => {
    [app.server, browser] = await Promise.all([startTestServer({ settings }), launchChromium(args)]);
  });
  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(pageErrors.splice(0)).toEqual([]);
  });
  afterAll(() => Promise.all([browser?.close(), app.server?.stop()]));
  return app;
}

export const getComposer = (page: Page) => page.getByRole('textbox', { name: 'Message', exact: true });
export const getButton = (scope: Pick<Page, 'getByRole'>, name: string) =>
  scope.getByRole('button', { name, exact: true });
export const getMessageTexts = (page: Page) => page.locator('.message-parts').allTextContents();

export async function sendFromComposer(page: Page, text: string) {
  await getComposer(page).fill(text);
  await getButton(page, 'Send').click();
}

/** Returns the serious and critical violations that axe-core finds on `page`. */
export async function findAccessibilityViolations(page: Page) {
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(AXE_SOURCE);
  const violations = await page.evaluate<AxeResults['violations']>(
    "axe.run({ resultTypes: ['violations'], preload: false }).then((results) => results.violations)",
  );
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}

/** Waits until `text` is visible, then asserts that `page` has no accessibility violations. */
export async function expectTextVisible(page: Page, text: string) {
  await page.getByText(text).first().waitFor();
  expect(await findAccessibilityViolations(page)).toEqual([]);
}
