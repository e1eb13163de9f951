import type { Page } from 'playwright-core';
import { describe, expect, test } from 'vitest';
import { getButton, isChromiumMissing, setUpBrowser } from '../support/browser.ts';
import { addUser, createKey } from '../support/users.ts';

const SUBSCRIPTION_PATH = `/graphql?query=${encodeURIComponent('subscription { events { conversation { title } } }')}`;

/** Monaco renders spaces as U+00A0. */
const getPaneText = async (page: Page, selector: string) =>
  (await page.locator(selector).first().innerText()).replaceAll('\u00a0', ' ');
const getResponseText = (page: Page) => getPaneText(page, '.result-window');
const executeOperation = (page: Page) => page.locator('.graphiql-execute-button').click();

async function fillPane(page: Page, name: 'Headers' | 'Variables', value: object) {
  await getButton(page, name).click();
  await page.locator('.graphiql-editor-tool .monaco-editor:visible').click();
  await page.keyboard.press('Control+a');
  await page.keyboard.insertText(JSON.stringify(value));
}

describe.skipIf(isChromiumMissing)('GraphiQL', () => {
  const app = setUpBrowser();

  async function subscribeWithKey(key: string, signedIn: boolean) {
    const page = await app.open(SUBSCRIPTION_PATH, { signedIn });
    await fillPane(page, 'Headers', { Authorization: `Bearer ${key}` });
    await executeOperation(page);
    return page;
  }

  /** A subscription does not signal its start, so this creates conversations until an event arrives. */
  async function waitForEvent(page: Page, api: typeof app.server.api, title: string) {
    await expect
      .poll(() => api.mutate('createConversation', { title }).then(() => getResponseText(page)), {
        interval: 500,
      })
      .toContain(title);
  }

  test('a subscription uses the cookie when there is no key', async () => {
    const page = await app.open(SUBSCRIPTION_PATH);
    await page.locator('.graphiql-query-editor .view-line').first().waitFor();
    await executeOperation(page);
    await waitForEvent(page, app.server.api, 'Cookie event');
    expect(await getResponseText(page)).not.toContain('errors');
  });

  test.each([false, true])(
    'a subscription uses the key until it is revoked (cookie: %s)',
    async (signedIn) => {
      const { key, api } = await addUser(app.server);
      const page = await subscribeWithKey(key.secret, signedIn);
      await waitForEvent(page, api, 'Key event');
      await app.server.api.mutate('revokeApiKey', { apiKeyId: key.id });
      await expect.poll(() => getResponseText(page)).toContain('UNAUTHENTICATED');
    },
  );

  test('a revoked key does not fall back to the cookie', async () => {
    const key = await createKey(app.server, app.server.api, ['READ']);
    await app.server.api.mutate('revokeApiKey', { apiKeyId: key.id });
    const page = await subscribeWithKey(key.secret, true);
    await expect.poll(() => getResponseText(page)).toContain('UNAUTHENTICATED');
  });

  test('it stores nothing, resets on sign-out in another tab, and reopens on a runnable example', async () => {
    const { key, api } = await addUser(app.server);
    const page = await app.open('/settings/account');
    await getButton(page, 'Sign out').waitFor();
    const tab = await page.context().newPage();
    await tab.goto(SUBSCRIPTION_PATH);
    await fillPane(tab, 'Variables', { id: 'private value' });
    await fillPane(tab, 'Headers', { Authorization: `Bearer ${key.secret}` });
    await executeOperation(tab);
    await waitForEvent(tab, api, 'Key event');
    expect(await tab.evaluate('JSON.stringify([localStorage, sessionStorage])')).not.toContain('graphiql');

    await getButton(page, 'Sign out').click();
    await tab.waitForURL('**/graphql');
    await tab.getByText('RecentConversations').first().waitFor();
    for (const name of ['Variables', 'Headers'] as const) {
      await getButton(tab, name).click();
      expect(await getPaneText(tab, '.graphiql-editor-tool')).not.toMatch(/private|Bearer/);
    }

    await fillPane(tab, 'Headers', { Authorization: `Bearer ${key.secret}` });
    await executeOperation(tab);
    await tab.getByRole('menuitem', { name: 'RecentConversations' }).click();
    await expect.poll(() => getResponseText(tab)).toContain('Key event');
  });
});
