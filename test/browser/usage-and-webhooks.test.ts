import { describe, expect, test } from 'vitest';
import { waitUntil } from '../support/api.ts';
import { expectTextVisible, getButton, isChromiumMissing, setUpBrowser } from '../support/browser.ts';
import { createChatClient, getStreamedText } from '../support/chat.ts';
import { startReceiver } from '../support/receiver.ts';

describe.skipIf(isChromiumMissing)('usage and webhook settings', () => {
  const app = setUpBrowser({ settings: { WEBHOOK_ALLOWED_TARGETS: '127.0.0.1' } });
  const chat = createChatClient(() => app.server);

  test('estimated usage is marked, and reported usage is not', async () => {
    await chat.waitUntilEnded((await chat.send('reported', { model: 'openai/other' })).id);
    const request = app.server.model.hold('16 bytes of text');
    const { id: swipeId } = await chat.send('16 bytes of text');
    const feed = chat.subscribeToReply(swipeId);
    (await request).text('12345678');
    await waitUntil(() => getStreamedText(feed));
    await app.server.api.mutate('stopReply', { swipeId });

    const page = await app.open('/settings/usage');
    await expectTextVisible(page, 'include 6 estimated tokens');
    expect((await page.locator('.usage-overview dd').allTextContents()).slice(0, 3)).toEqual([
      '2',
      '≈ 15',
      '≈ 9',
    ]);
    await page.getByText('Model', { exact: true }).click();
    const getCells = (model: string) =>
      page.locator('tr', { hasText: model }).locator('td').allTextContents();
    await page.getByText('openai/other').waitFor();
    expect((await getCells('openai/other')).slice(0, 3)).toEqual(['1', '11', '7']);
    expect((await getCells('openai/scripted')).slice(0, 3)).toEqual(['1', '≈ 4', '≈ 2']);
  });

  test('the webhook list updates without a reload, and redelivery reports a paused webhook', async () => {
    const receiver = await startReceiver(() => 410);
    const page = await app.open('/settings/webhooks');
    await page.getByText('No webhooks yet').waitFor();
    await app.server.api.mutate('createWebhook', { url: receiver.url, name: 'Receiver' });
    await getButton(page, 'Deliveries to Receiver').waitFor();
    await chat.create();
    for (const label of ['Paused', 'Failing']) await page.locator('.chip', { hasText: label }).waitFor();

    await getButton(page, 'Deliveries to Receiver').click();
    await getButton(page, 'Redeliver').click();
    await page.getByText('This webhook is paused.').waitFor();
    await expectTextVisible(page, 'Not sent while the webhook is paused');
    const dialogText = await page.getByRole('dialog').innerText();
    expect(dialogText).toContain('1 attempt');
    expect(dialogText).not.toContain('Next attempt');
  });
});
