import type { Page } from 'playwright-core';
import { describe, expect, test } from 'vitest';
import {
  expectTextVisible,
  getButton,
  getComposer,
  getMessageTexts,
  isChromiumMissing,
  sendFromComposer,
  setUpBrowser,
} from '../support/browser.ts';

const getFocusedName = (page: Page) =>
  page.evaluate<string | null>("document.activeElement.getAttribute('aria-label')");

async function tabTo(page: Page, name: string) {
  await expect
    .poll(async () => {
      await page.keyboard.press('Tab');
      return getFocusedName(page);
    })
    .toBe(name);
}

describe.skipIf(isChromiumMissing)('the shell', () => {
  const app = setUpBrowser();

  test('a conversation is found, written in, edited and swiped with the keyboard alone', async () => {
    await app.seed(['Tea?', 'Yes'], { title: 'Breakfast' });
    const page = await app.open('/new');
    const { keyboard } = page;
    await expectTextVisible(page, 'Start a new thread');
    await keyboard.press('Control+k');
    await page.getByRole('dialog').locator(':focus').waitFor();
    await keyboard.type('breakf');
    await page.locator('[role=option][data-highlighted]', { hasText: /^Breakfast/ }).waitFor();
    await keyboard.press('Enter');
    await expect.poll(() => getMessageTexts(page)).toEqual(['Tea?', 'Yes']);
    await expect.poll(() => getFocusedName(page)).toBe('Message');
    await keyboard.type('Milk?\n');
    await page.locator('[data-status=COMPLETE]', { hasText: 'You said: Milk?' }).waitFor();

    for (const key of ['ArrowUp', 'ArrowUp']) await keyboard.press(key);
    await tabTo(page, 'Edit message');
    await keyboard.press('Enter');
    await expectTextVisible(page, 'Save as another version');
    await keyboard.press('Control+a');
    await keyboard.type('Sugar?');
    await keyboard.press('Control+Enter');
    await expect.poll(async () => (await getMessageTexts(page))[2]).toBe('Sugar?');
    await keyboard.press('ArrowLeft');
    await expect.poll(async () => (await getMessageTexts(page))[2]).toBe('Milk?');

    // A dialog that a menu opened restores the focus to the menu's button.
    await tabTo(page, 'More actions');
    await keyboard.press('Enter');
    await page.locator('[role=menuitem]:focus').waitFor();
    await keyboard.type('All');
    await keyboard.press('Enter');
    await page.getByRole('dialog').locator(':focus').waitFor();
    await keyboard.press('Escape');
    await expect.poll(() => getFocusedName(page)).toBe('More actions');
    await keyboard.press('Shift+Escape');
    expect(await getFocusedName(page)).toBe('Message');
  });

  test('a script that fails to load affects only its own component', async () => {
    const page = await app.open((await app.seed(['Hello', 'Hi'])).path);
    await page.getByText('Hi', { exact: true }).waitFor();
    await page.route('**/assets/*.js', (route) => route.abort());
    await sendFromComposer(page, '$x^2$');
    await page.locator('article[data-role=ASSISTANT] code', { hasText: 'x^2' }).waitFor();
    await getComposer(page).fill('Unsent');
    for (const name of ['Camera', 'Voice']) {
      await getButton(page, name).click();
      await expectTextVisible(page, 'Reload once it is back');
      await getButton(page, 'Close').click();
    }
    await page.getByRole('link', { name: 'Search messages' }).click();
    await expectTextVisible(page, 'Reload once it is back');

    await page.unroute('**/assets/*.js');
    await getButton(page, 'Reload').click();
    await expectTextVisible(page, 'Find anything that was said');
    await page.goBack();
    expect(await getComposer(page).inputValue()).toBe('Unsent');
  });

  test('the theme and the language are chosen, and persist across a reload', async () => {
    const page = await app.open('/settings/general', { colorScheme: 'light' });
    await page.getByLabel('Theme').selectOption('dark');
    await page.getByLabel('Language').selectOption('zh-CN');
    await page.goto('/c/gone');
    await expectTextVisible(page, '回收站');
    expect(
      await page.evaluate('[document.documentElement.lang, getComputedStyle(document.body).colorScheme]'),
    ).toEqual(['zh-CN', 'dark']);
  });

  test('the browser accepts the manifest, and its icons load', async () => {
    const page = await app.open('/new');
    const { data, errors } = await (await page.context().newCDPSession(page)).send('Page.getAppManifest');
    expect(errors).toEqual([]);
    const { display, icons } = JSON.parse(data!);
    expect(display).toBe('standalone');
    for (const size of [192, 512]) {
      const { src } = icons.find(({ sizes }: { sizes: string }) => sizes === `${size}x${size}`);
      const image = `Object.assign(new Image(), { src: '${src}' })`;
      expect(
        await page.evaluate(`{ const image = ${image}; image.decode().then(() => image.naturalWidth); }`),
      ).toBe(size);
    }
  });
});
