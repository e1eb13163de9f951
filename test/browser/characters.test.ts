import { buffer } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { readCardFile } from '../../api/characters/card-file.ts';
import { createPlaceholderImage } from '../../api/characters/png.ts';
import { createCardPng, createJsonFile, HARBOUR_WORLD_INFO, MIRA } from '../characters/cards.ts';
import {
  findAccessibilityViolations,
  getButton,
  getMessageTexts,
  isChromiumMissing,
  sendFromComposer,
  setUpBrowser,
} from '../support/browser.ts';

describe.skipIf(isChromiumMissing)('characters', () => {
  const app = setUpBrowser();

  test('a dropped card is edited, exported without loss, and used in a conversation', async () => {
    const page = await app.open('/settings/persona');
    await page.getByLabel('Your name').fill('Ash');
    await getButton(page, 'Save').click();
    await page.getByText('Saved').waitFor();
    expect(await findAccessibilityViolations(page)).toEqual([]);

    await page.getByRole('link', { name: 'Characters' }).click();
    await page.getByText('Who will you talk to?').waitFor();
    const files = {
      'holiday.png': [...createPlaceholderImage()],
      'mira.png': [...createCardPng({ chara: MIRA })],
    };
    const dataTransfer = await page.evaluateHandle(`{
      const transfer = new DataTransfer();
      for (const [name, bytes] of Object.entries(${JSON.stringify(files)}))
        transfer.items.add(new File([new Uint8Array(bytes)], name));
      transfer;
    }`);
    await page.dispatchEvent('main', 'drop', { dataTransfer });
    await page.getByRole('link', { name: 'Mira' }).waitFor();
    expect(await page.getByRole('alert').textContent()).toMatch(/holiday.png.*only a picture/);
    expect(await findAccessibilityViolations(page)).toEqual([]);

    await page.getByRole('link', { name: 'Mira' }).click();
    await page.getByText('The wreck').click();
    await page.getByLabel('Keys', { exact: true }).fill('wreck\n/petrel(?=s)/\n');
    expect(await findAccessibilityViolations(page)).toEqual([]);
    // An unsaved edit persists across navigation, and an export saves it.
    await page.goBack();
    await page.goForward();
    await getButton(page, 'Export').click();
    const downloadPromise = page.waitForEvent('download');
    await page.getByRole('menuitem', { name: /^PNG/ }).click();
    const expected = structuredClone(MIRA);
    expected.data.character_book.entries[1]!.keys = ['wreck', '/petrel(?=s)/'];
    expect(readCardFile(await buffer(await (await downloadPromise).createReadStream())).document).toEqual(
      expected,
    );
    await page.getByRole('img', { name: /never match.*petrel/ }).waitFor();

    await getButton(page, 'Start a chat').click();
    await expect.poll(() => getMessageTexts(page)).toEqual(['Shut the door, Ash.']);
    await page.getByRole('article').press('ArrowRight');
    await expect.poll(() => getMessageTexts(page)).toEqual(['Mira looks up from the log.']);
    await sendFromComposer(page, 'And the wreck?');
    const reply = page.getByRole('article', { name: 'Mira' }).filter({ hasText: 'You said' });
    await expect.poll(() => reply.locator('img.avatar').evaluate((image) => image.naturalWidth)).toBe(400);
    expect(await findAccessibilityViolations(page)).toEqual([]);
    await page.locator('.context-meter').click();
    await page.getByText('Lore 2/2').waitFor();
    await page.getByText('Answer as Mira, briefly.').waitFor();
  });

  test('a lorebook is imported, edited and attached to a conversation with its character', async () => {
    const { api } = app.server;
    await api.mutate('createCharacter', { card: { name: 'Odo' } });
    await api.mutate('createConversation', { title: 'Plain' });
    const page = await app.open('/lorebooks');
    const file = {
      name: 'Harbour.json',
      mimeType: 'application/json',
      buffer: createJsonFile(HARBOUR_WORLD_INFO),
    };
    await page.locator('input[type=file]').setInputFiles(file);
    await getButton(page, 'Edit Harbour').click();
    await page.getByText('The quay is granite.').click();
    await page.getByLabel('What the model is told').fill('The quay is oak.');
    expect(await findAccessibilityViolations(page)).toEqual([]);
    await getButton(page, 'Save').click();
    await page.getByRole('dialog').waitFor({ state: 'detached' });

    await page.getByRole('link', { name: 'Plain' }).click();
    await page.locator('main header').getByRole('button').last().click();
    await page.getByRole('menuitem', { name: 'Character and lorebooks' }).click();
    await page.getByLabel('Character', { exact: true }).selectOption({ label: 'Odo' });
    await page.getByRole('checkbox', { name: 'Harbour' }).check();
    expect(await findAccessibilityViolations(page)).toEqual([]);
    await getButton(page, 'Save').click();
    await page.getByRole('link', { name: 'Odo' }).waitFor();
    await sendFromComposer(page, 'The quay?');
    await page.getByText(/^You said/).waitFor();
    const { messages } = app.server.model.requests.findLast(({ prompt }) => prompt === 'The quay?')!.body;
    expect(JSON.stringify(messages)).toMatch(/You are Odo.*The quay is oak/);
  });

  test('a character is created with the keyboard and deleted, on a phone, in Chinese and in the dark theme', async () => {
    const page = await app.open('/characters/new', {
      locale: 'zh-CN',
      colorScheme: 'dark',
      viewport: { width: 375, height: 700 },
    });
    const jpeg = await page.screenshot({ type: 'jpeg' });
    await page
      .locator('input[type=file]')
      .setInputFiles({ name: 'a.jpg', mimeType: 'image/jpeg', buffer: jpeg });
    await getButton(page, '移除头像').waitFor();
    await getButton(page, '添加条目').press('Enter');
    await expect.poll(() => page.getByLabel('标题').and(page.locator(':focus')).count()).toBe(1);
    for (const words of ['灯塔', '灯塔']) {
      await page.keyboard.insertText(words);
      await page.keyboard.press('Tab');
    }
    expect(await findAccessibilityViolations(page)).toEqual([]);
    expect(await page.locator('.page-body').evaluate((body) => body.scrollWidth)).toBe(375);
    await page.getByLabel('名称', { exact: true }).fill('守塔人');
    await page.keyboard.press('Enter');
    await getButton(page, '删除角色').click();

    const characterQuery =
      '{ characters(first: 1, search: "守塔") { nodes { avatarUrl card { lorebook { entries { keys } } } } } }';
    expect((await app.server.api.query(characterQuery)).characters.nodes).toEqual([
      { avatarUrl: expect.any(String), card: { lorebook: { entries: [{ keys: ['灯塔'] }] } } },
    ]);
    await getButton(page.getByRole('dialog'), '删除').click();
    await page.waitForURL('/characters');
    expect((await app.server.api.query(characterQuery)).characters.nodes).toEqual([]);
  });

  test('edits that are made while a character is being created stay in its draft', async () => {
    await app.server.api.mutate('createLorebook', { name: 'Atlas', book: { entries: [] } });
    const page = await app.open('/characters/new');
    await page.getByLabel('Name', { exact: true }).fill('Pending');
    const { promise: edited, resolve: releaseRequest } = Promise.withResolvers<void>();
    await page.route('**/graphql', async (route) => {
      if (route.request().postData()?.includes('createCharacter')) await edited;
      await route.fallback();
    });
    await getButton(page, 'Save').click();
    await page.getByLabel('Name', { exact: true }).fill('Edited');
    await page.getByLabel('Atlas').check();
    releaseRequest();
    await getButton(page, 'Start a chat').waitFor();
    expect(await page.getByLabel('Name', { exact: true }).inputValue()).toBe('Edited');
    expect(await page.getByLabel('Atlas').isChecked()).toBe(true);
  });
});
