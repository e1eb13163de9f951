// Browser helpers for the benchmarks of the web client.
import type { Browser, Page } from 'playwright-core';
import { launchChromium } from '../support/browser.ts';
import type { TestServer } from '../support/server.ts';

export const LAST_MESSAGE = 'article[data-last] .message-parts';

export const getConversationPath = (id: string) => `/c/${encodeURIComponent(id)}`;

export function launchBrowser() {
  return launchChromium(['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1']);
}

export async function openPage(browser: Browser, baseURL: string) {
  const page = await browser.newPage({ baseURL, locale: 'en-GB', viewport: { width: 1280, height: 800 } });
  page.setDefaultTimeout(120_000);
  return page;
}

export async function openOwnerPage(browser: Browser, server: TestServer) {
  const page = await openPage(browser, server.url);
  const [name, value] = (await server.signIn()).split(/=(.*)/) as [string, string];
  await page.context().addCookies([{ name, value, url: server.url }]);
  return page;
}

/**
 * Evaluates `action` in the page. Returns the milliseconds until the end of the first frame in which an
 * element that matches `selector` is visible and contains `text`.
 */
export function measureTimeToPaint(page: Page, action: string, selector: string, text: string) {
  return page.evaluate<number>(`(async () => {
    const isShown = () => [...document.querySelectorAll(${JSON.stringify(selector)})].some((element) =>
      element.textContent.includes(${JSON.stringify(text)}) && element.checkVisibility({ visibilityProperty: true }));
    const start = performance.now();
    const acted = ${action};
    do {
      if (performance.now() - start > 120000) throw new Error('The text was never shown.');
      await new Promise(requestAnimationFrame);
    } while (!isShown());
    await new Promise((resolve) => setTimeout(resolve));
    const elapsed = performance.now() - start;
    await acted;
    return elapsed;
  })()`);
}

/** Returns a prefix that identifies `text` and does not extend past its first paragraph. */
export const getTextPrefix = (text: string) => text.split('\n')[0]!.slice(0, 40).trim();

/** Reloads the app at conversation `fromId` to clear its cache, then times a click on conversation `id`. */
export async function measureClickToPaint(page: Page, fromId: string, id: string, lastText: string) {
  const link = `a[href="${getConversationPath(id)}"]`;
  await page.goto(getConversationPath(fromId));
  await Promise.all([page.waitForSelector(LAST_MESSAGE), page.waitForSelector(link)]);
  await page.waitForTimeout(300);
  return measureTimeToPaint(
    page,
    `document.querySelector('${link}').click()`,
    LAST_MESSAGE,
    getTextPrefix(lastText),
  );
}
