import type { Page } from 'playwright-core';
import { describe, expect, test } from 'vitest';
import {
  expectTextVisible,
  getButton,
  isChromiumMissing,
  sendFromComposer,
  setUpBrowser,
} from '../support/browser.ts';

const getPicker = (page: Page) => page.getByRole('combobox', { name: 'Model' });

describe.skipIf(isChromiumMissing)('providers and models', () => {
  const app = setUpBrowser();
  const saveProvider = (name: string) =>
    app.server.api.mutate('saveProvider', {
      name,
      kind: 'OPENAI',
      baseUrl: app.server.model.url,
      apiKey: 'key',
    });

  test.each(['local', 'LOCAL'])('adding a provider named %s does not replace "local"', async (name) => {
    await saveProvider('local');
    const listProviders = () => app.server.api.query('{ providers { name baseUrl hasKey } }');
    const expected = await listProviders();
    const page = await app.open('/settings/providers');
    await getButton(page, 'Add a provider').click();
    await page.getByLabel('Name').fill(name);
    await page.getByLabel('Address').fill(`${app.server.model.url}/other`);
    await getButton(page, 'Save').click();
    await expectTextVisible(page, 'A provider named "local" already exists');
    expect(await listProviders()).toEqual(expected);

    await getButton(page, 'Cancel').click();
    await getButton(page, 'Edit local').click();
    await getButton(page, 'Save').click();
    await page.getByRole('dialog').waitFor({ state: 'detached' });
  });

  test.each(['openai/vendor/unlisted', 'vendor/unlisted'])(
    'the picker accepts the unlisted model %s',
    async (query) => {
      const page = await app.open('/new');
      await getPicker(page).click();
      await page.getByPlaceholder('Find a model').fill(query);
      await expectTextVisible(page, 'Not listed');
      await page.getByRole('option', { name: 'openai/vendor/unlisted' }).click();
      await expect.poll(() => getPicker(page).textContent()).toBe('openai/vendor/unlisted');
      await getPicker(page).click();
      expect(await page.getByPlaceholder('Find a model').inputValue()).toBe('');
      await page.keyboard.press('Escape');
      await sendFromComposer(page, query);
      await page.getByText(`You said: ${query}`).waitFor();
      expect(app.server.model.requests.at(-1)!.body.model).toBe('vendor/unlisted');
    },
  );

  test('the picker and a reply name the provider when two list the same model', async () => {
    await saveProvider('local');
    const page = await app.open('/new');
    await expect.poll(() => getPicker(page).textContent()).toBe('openai/scripted');
    await getPicker(page).click();
    await page.getByRole('option', { name: 'scripted local' }).click();
    await expect.poll(() => getPicker(page).textContent()).toBe('local/scripted');
    await sendFromComposer(page, 'Hello');
    await page.getByRole('article').getByText('local/scripted').waitFor();
  });

  test('numeric settings are range-checked in the form', async () => {
    const page = await app.open('/new');
    await getButton(page, 'Conversation settings').click();
    await page.getByLabel('Context budget').fill('5');
    await page.getByLabel('Seed').fill('99999999999');
    expect(
      await page
        .locator('input:invalid')
        .evaluateAll((inputs) => inputs.map((input) => input.getAttribute('name'))),
    ).toEqual(['seed', 'contextTokenBudget']);
  });
});

describe.skipIf(isChromiumMissing)('a failing provider', () => {
  const app = setUpBrowser({ settings: { OPENAI_BASE_URL: undefined, DEFAULT_MODEL: undefined } });

  test('the page names the provider, not the demo model, until it recovers', async () => {
    const page = await app.open('/new');
    await expectTextVisible(page, 'Only the demo model');
    const provider = { name: 'local', kind: 'OPENAI' };
    // The server under test responds 404 under /assets.
    await app.server.api.mutate('saveProvider', { ...provider, baseUrl: `${app.server.url}/assets` });
    await page.reload();
    await expectTextVisible(page, 'the provider “local” has not listed any model');
    expect(await page.getByText('demo model').count()).toBe(0);
    await page.getByRole('link', { name: 'Check the providers' }).waitFor();

    await app.server.api.mutate('saveProvider', { ...provider, baseUrl: app.server.model.url });
    await page.getByText('has not listed any model').waitFor({ state: 'detached' });
  });
});
