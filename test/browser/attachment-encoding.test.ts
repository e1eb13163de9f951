import { describe, expect, test } from 'vitest';
import { getButton, getComposer, isChromiumMissing, setUpBrowser } from '../support/browser.ts';

describe.skipIf(isChromiumMissing)('attachment encoding', () => {
  const app = setUpBrowser();

  test('a text file that is not UTF-8 is rejected in the attachment list, before the message is sent', async () => {
    const page = await app.open('/new');
    await getComposer(page).fill('Read these');
    const chooser = page.waitForEvent('filechooser');
    await getButton(page, 'Attach files').click();
    await (
      await chooser
    ).setFiles(
      (['utf8', 'latin1'] as const).map((encoding) => ({
        name: `${encoding}.txt`,
        mimeType: 'text/plain',
        buffer: Buffer.from('café', encoding),
      })),
    );
    await page.getByRole('listitem').filter({ hasText: 'latin1.txt' }).getByText('Not UTF-8 text').waitFor();
    expect(await getButton(page, 'Send').isDisabled()).toBe(true);

    await getButton(page, 'Remove latin1.txt').click();
    await getButton(page, 'Send').click();
    await page.getByText(/^You said/).waitFor();
    expect(await page.locator('.attachment').allTextContents()).toEqual(['utf8.txt']);
  });
});
