import { gzipSync } from 'node:zlib';
import type { Page } from 'playwright-core';
import { describe, expect, test } from 'vitest';
import {
  expectTextVisible,
  findAccessibilityViolations,
  getButton,
  getComposer,
  getMessageTexts,
  isChromiumMissing,
  sendFromComposer,
  setUpBrowser,
} from '../support/browser.ts';

const RICH_MARKDOWN = [
  '## Title',
  '| a | b |\n|---|--:|\n| 1<br>2 | &copy; |',
  '$$x^2$$',
  '```js\nconst answer = 42;\n```',
  '- [x] done',
].join('\n\n');
const createNumberedTexts = (count: number) =>
  Array.from({ length: count }, (_, n) => `#${n} ${'some words '.repeat((n * 7) % 40)}`);
const getScroller = (page: Page) => page.getByRole('region', { name: 'Messages' });
const getRenderedNumbers = async (page: Page) =>
  (await getMessageTexts(page)).map((text) => parseInt(text.slice(1)));
const getDistanceToBottom = (page: Page) =>
  getScroller(page).evaluate((view) => Math.round(view.scrollHeight - view.scrollTop - view.clientHeight));

describe.skipIf(isChromiumMissing)('reading', () => {
  const app = setUpBrowser();

  test('malicious Markdown stays text, and an image waits for a click', async () => {
    const image = `${app.server.url}/icon-192.png?secret`;
    const maliciousText = [
      '<script>document.title = "run"</script>',
      '<img src=x onerror="document.title = \'run\'"> <iframe src="/"></iframe> <style>*{display:none}</style>',
      '[a](javascript:alert(1)) [b](JaVa&#115;cript:alert(1)) [c](data:text/html,x) <javascript:alert(1)> [d](/auth/sign-out)',
      `![tracker](${image})`,
      `$\\href{javascript:alert(1)}{e}$ $\\includegraphics{${image}}$`,
    ].join('\n\n');
    const page = await app.open(
      (await app.seed(['First', `${'>'.repeat(5000)} deep`, 'Second', maliciousText])).path,
    );
    const reply = page.locator('.markdown').last();
    await reply.locator('.katex').first().waitFor();

    expect(await reply.textContent()).toContain('<script>document.title = "run"</script>');
    expect(await reply.locator('script, img, iframe, style, a').count()).toBe(0);
    expect((await getMessageTexts(page)).at(-3)).toContain('deep');
    await Promise.all([
      page.waitForRequest(image),
      reply.getByRole('button', { name: /Load image/ }).click(),
    ]);
  });

  test('reasoning is collapsed, and code is copied verbatim', async () => {
    app.server.model.on('Code', (reply) =>
      reply.reasoning('Keep it short.').text('```js\nif (a < b)\n\tgo();\n```'),
    );
    const page = await app.open((await app.seed([])).path, {
      permissions: ['clipboard-read', 'clipboard-write'],
    });
    await sendFromComposer(page, 'Code');
    await page.locator('[data-status=COMPLETE] .hljs-keyword').waitFor();
    await getButton(page, 'Copy code').click();
    await getButton(page, 'Copied').waitFor();
    expect(await page.evaluate('navigator.clipboard.readText()')).toBe('if (a < b)\n\tgo();');
    expect(await page.getByText('Keep it short.').count()).toBe(0);
    await page.getByText('Reasoning').click();
    await expectTextVisible(page, 'Keep it short.');
  });

  test('a long history scrolls both ways in order, with few rows in the page', async () => {
    const { path, messageIds } = await app.seed(createNumberedTexts(2000));
    const page = await app.open(path);
    await expect.poll(async () => (await getRenderedNumbers(page)).at(-1)).toBe(1999);

    async function scrollUntil(pixels: number, isAtTarget: (numbers: number[]) => boolean) {
      await expect
        .poll(async () => {
          await getScroller(page).evaluate((view, by) => view.scrollBy(0, by), pixels);
          const numbers = await getRenderedNumbers(page);
          if (numbers.length > 40 || numbers.some((n, index) => n !== numbers[0]! + index))
            brokenItems.push(numbers);
          return isAtTarget(numbers);
        })
        .toBe(true);
    }
    const brokenItems: number[][] = [];
    await scrollUntil(-2500, (numbers) => numbers[0]! < 1780);
    // The window was trimmed: the scroller is no taller than the loaded messages.
    expect(await getScroller(page).evaluate((view) => view.scrollHeight)).toBeLessThan(150 * 190);
    await scrollUntil(2500, (numbers) => numbers.at(-1) === 1999);
    expect(brokenItems).toEqual([]);

    await page.goto(`${path}?message=${encodeURIComponent(messageIds[700]!)}`);
    await expect.poll(async () => (await page.locator('[data-target]').boundingBox())?.y).toBeLessThan(200);
    expect(await page.locator('[data-target]').textContent()).toContain('#700 ');
    await getButton(page, 'Go to the latest message').click();
    await expect.poll(async () => (await getRenderedNumbers(page)).at(-1)).toBe(1999);
  });

  test('nothing moves when an older page arrives', async () => {
    const page = await app.open((await app.seed(createNumberedTexts(200))).path);
    await expect.poll(async () => (await getRenderedNumbers(page)).at(-1)).toBe(199);
    const olderPagePromise = new Promise<() => Promise<void>>((resolve) => {
      void page.route('**/graphql', (route) =>
        route.request().postData()?.includes('"before"') ? resolve(() => route.continue()) : route.fallback(),
      );
    });
    const top = page.getByRole('article').filter({ hasText: '#171 ' });
    // Rows are measured as they come into view, so reaching the very top can take more than one scroll.
    await expect
      .poll(async () => {
        await getScroller(page).evaluate((view) => view.scrollTo(0, 0));
        // The list receives the scroll event in one frame, and corrects for measured rows in the next.
        for (let frame = 0; frame < 3; frame++) await page.evaluate('new Promise(requestAnimationFrame)');
        return (await top.isVisible()) && getScroller(page).evaluate((view) => view.scrollTop);
      })
      .toBe(0);
    const release = await olderPagePromise;
    const initialY = (await top.boundingBox())!.y;

    await release();
    await page.getByText('#170 ').waitFor({ state: 'attached' });
    await expect.poll(async () => Math.abs((await top.boundingBox())!.y - initialY)).toBeLessThan(1.5);
  });

  test('a reply is followed only from the bottom, and a selection in it survives', async () => {
    const page = await app.open((await app.seed(createNumberedTexts(10))).path);
    const heldCall = app.server.model.hold('Write');
    await sendFromComposer(page, 'Write');
    const reply = (await heldCall).text('Line.\n\n'.repeat(40), 'Select these words');
    await page.getByText('Select these words').waitFor();
    await expect.poll(() => getDistanceToBottom(page)).toBeLessThan(2);

    await page.evaluate(`{
      const node = [...document.querySelectorAll('.markdown p span')].at(-1).firstChild;
      getSelection().setBaseAndExtent(node, 7, node, 12);
    }`);
    await getScroller(page).evaluate((view) => view.scrollBy(0, -200));
    await getButton(page, 'Go to the latest message').waitFor();
    const top = await getScroller(page).evaluate((view) => view.scrollTop);
    reply.text(' and **more**.', '\n\nLine.'.repeat(20), '\n\nThe end.').finish();
    await page.getByText('The end.').waitFor();
    await getButton(page, 'Send').waitFor();
    expect(await getScroller(page).evaluate((view) => view.scrollTop)).toBe(top);
    expect(await page.evaluate('getSelection().toString()')).toBe('these');
  });

  test('an edit above the end stays in view as it grows', async () => {
    const page = await app.open((await app.seed(['Question', 'Line.\n\n'.repeat(8)])).path);
    await getButton(page.getByRole('article').first(), 'Edit message').click();
    await page.keyboard.insertText('\nMore'.repeat(10));
    const field = page.getByRole('textbox', { name: 'Edit message' });
    expect(await field.inputValue()).toMatch(/^Question\nMore/);
    await getButton(page, 'Go to the latest message').waitFor();
    expect((await field.boundingBox())!.y).toBeGreaterThan((await getScroller(page).boundingBox())!.y);
  });

  test('a link shows a swipe on another branch without selecting either', async () => {
    const { api } = app.server;
    const { id, path, messageIds } = await app.seed(['Question', 'First wording']);
    await api.mutate('editMessage', { messageId: messageIds[1], text: 'Second wording' });
    await api.mutate('branchMessage', { messageId: messageIds[0], text: 'Other' });
    const page = await app.open(`${path}?message=${encodeURIComponent(messageIds[1]!)}&swipe=0`);
    const getStoredSelection = async () =>
      (
        await api.query('query ($id: ID!) { conversation(id: $id) { messages { nodes { text } } } }', { id })
      ).conversation.messages.nodes.map(({ text }: { text: string }) => text);

    await expect.poll(() => getMessageTexts(page)).toEqual(['Question', 'First wording']);
    expect((await getStoredSelection())[0]).toBe('Other');
    await expectTextVisible(page, 'This is not the current branch.');
    await getButton(page, 'Switch to this branch').click();
    await expect.poll(getStoredSelection).toEqual(['Question', 'Second wording']);
    await getButton(page, 'Select this one').click();
    await expect.poll(getStoredSelection).toEqual(['Question', 'First wording']);
  });

  test('on a phone, in Chinese, nothing overflows and a touch gesture changes the swipe', async () => {
    const { path, messageIds } = await app.seed([RICH_MARKDOWN, RICH_MARKDOWN, '问题', '第一版']);
    await app.server.api.mutate('editMessage', { messageId: messageIds[3], text: '第二版' });
    const page = await app.open(path, {
      viewport: { width: 375, height: 700 },
      hasTouch: true,
      isMobile: true,
      locale: 'zh-CN',
    });
    const reply = page.getByText('第二版');
    await reply.dispatchEvent('touchstart', { touches: [{ identifier: 0, clientX: 60, clientY: 300 }] });
    await reply.dispatchEvent('touchend', {
      changedTouches: [{ identifier: 0, clientX: 220, clientY: 310 }],
    });
    await page.getByText('第一版').waitFor();
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(375);
    await getButton(page, '显示或隐藏对话列表').click();
    await page.getByRole('link', { name: '新对话' }).first().waitFor();
    expect(await findAccessibilityViolations(page)).toEqual([]);
  });

  test.each(['light', 'dark'] as const)(
    'no screen has a serious accessibility fault in the %s theme',
    async (colorScheme) => {
      const page = await app.open((await app.seed(['Show me', RICH_MARKDOWN])).path, { colorScheme });
      async function checkAccessibility(visible: string) {
        await page.locator(visible).first().waitFor();
        expect(await findAccessibilityViolations(page)).toEqual([]);
      }
      await page.locator('.katex').waitFor();
      await checkAccessibility('.hljs-keyword');
      for (const [name, role] of [
        ['Conversation settings', 'dialog'],
        ['More actions', 'menu'],
      ] as const) {
        await getButton(page, name).last().click();
        await checkAccessibility(`[role=${role}]`);
        await page.keyboard.press('Escape');
      }
      await page.getByRole('combobox', { name: 'Model' }).click();
      await checkAccessibility('[role=option]');
      await page.keyboard.press('Escape');
      await page.keyboard.press('Control+k');
      await checkAccessibility('.palette [role=option]');
      await page.keyboard.type('Settings');
      await page.keyboard.press('Enter');
      await checkAccessibility('select');
      await page.getByRole('link', { name: 'Providers' }).click();
      await checkAccessibility('.card-list .chip');
      await page.getByRole('link', { name: 'Bin' }).click();
      await checkAccessibility('.placeholder');
      await page.context().clearCookies();
      await page.reload();
      await checkAccessibility('[type=password]');
    },
  );

  test('a conversation is usable after at most 250 kB of gzipped script', async () => {
    const page = await app.open((await app.seed(['Hello', '**Hi**'])).path);
    await Promise.all([page.getByText('Hi', { exact: true }).waitFor(), getComposer(page).waitFor()]);
    const resources = await page.evaluate(() =>
      performance.getEntriesByType('resource').map(({ name }) => name),
    );
    const scripts = await Promise.all(
      resources.filter((url) => url.endsWith('.js')).map(async (url) => (await fetch(url)).arrayBuffer()),
    );
    expect(scripts.length).toBeGreaterThan(0);
    expect(scripts.reduce((total, script) => total + gzipSync(script).length, 0)).toBeLessThanOrEqual(
      250_000,
    );
  });
});
