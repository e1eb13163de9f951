import { describe, expect, test } from 'vitest';
import { isChromiumMissing, setUpBrowser } from '../support/browser.ts';

describe.skipIf(isChromiumMissing)('an open search page', () => {
  const app = setUpBrowser();

  test('shows additions, renames and deletions made by another client', async () => {
    const { api } = app.server;
    const { id, messageIds } = await app.seed(['First walrus'], { title: 'Old title' });
    const page = await app.open(`/search?q=walrus&in=${encodeURIComponent(id)}`);
    const getHitTexts = () => page.locator('.hit').allTextContents();
    await page.getByText('In sync').waitFor({ state: 'attached' });
    await expect.poll(getHitTexts).toEqual([expect.stringContaining('First walrus')]);

    await api.mutate('appendMessages', {
      conversationId: id,
      messages: [{ role: 'USER', text: 'Second walrus' }],
    });
    await expect.poll(getHitTexts).toHaveLength(2);
    await api.mutate('deleteMessage', { messageId: messageIds[0] });
    await expect.poll(getHitTexts).toEqual([expect.stringContaining('Second walrus')]);
    await api.mutate('updateConversation', { conversationId: id, title: 'New title' });
    await expect.poll(getHitTexts).toEqual([expect.stringContaining('New title')]);
    await page.locator('.picker-field', { hasText: 'New title' }).waitFor();
    await api.mutate('deleteConversation', { conversationId: id });
    await page.getByText('Nothing found').waitFor();
  });
});
