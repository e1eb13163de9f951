import type { Locator, Page } from 'playwright-core';
import { afterAll, describe, expect, test } from 'vitest';
import { resolvePackagePath } from '../../api/lib/package.ts';
import { waitUntil } from '../support/api.ts';
import {
  expectTextVisible,
  getButton,
  isChromiumMissing,
  sendFromComposer,
  setUpBrowser,
} from '../support/browser.ts';
import { sendSourceAndImage, SOURCE } from '../support/model-outputs.ts';
import { listToolNames, startMcpServers } from '../tools/support.ts';

const screen = { command: process.execPath, args: [resolvePackagePath('test/tools/image-server.ts')] };
const mcp = await startMcpServers({ screen, local: undefined });
afterAll(() => mcp.close());

const RESPONSE_SCHEMA = { type: 'object', properties: { id: { type: 'integer' } }, required: ['id'] };

const getReply = (page: Page) => page.locator('article[data-role=ASSISTANT]');
const getSources = (page: Page) => page.getByRole('list', { name: 'Sources' });
const expectImageLoaded = (image: Locator) =>
  expect.poll(() => image.evaluate((element: HTMLImageElement) => element.naturalWidth)).toBe(1);

async function checkBeforeAndAfterReload(page: Page, checkPage: () => Promise<void>) {
  await checkPage();
  await page.reload();
  await checkPage();
}

describe.skipIf(isChromiumMissing)('model results', () => {
  const app = setUpBrowser({ settings: { MCP_CONFIG: mcp.file } });

  /** Returns the open model request once `page` is subscribed to its reply. */
  async function startReply(prompt: string, input: object = {}) {
    const { id, path } = await app.seed([], input);
    const page = await app.open(path);
    const request = app.server.model.hold(prompt);
    await sendFromComposer(page, prompt);
    await page.getByText('Waiting for the model').waitFor();
    return { conversationId: id, page, reply: await request };
  }

  test('only http and https sources are links, in the conversation and on its share', async () => {
    const { conversationId, page, reply } = await startReply('Cite');
    const sources = [
      { url: 'https://example.com/a', title: '<b>Bold</b> **title**' },
      { url: 'http://example.org/untitled' },
      { url: 'javascript:alert(1)', title: 'Script' },
      { url: '/settings', title: 'Relative' },
    ];
    const annotations = sources.map((source) => ({ type: 'url_citation', url_citation: source }));
    reply.text('Cited.').delta({ annotations }).finish();

    async function checkSources(target: Page) {
      await expect
        .poll(() => getSources(target).getByRole('listitem').allInnerTexts())
        .toEqual([
          '<b>Bold</b> **title** example.com',
          'http://example.org/untitled',
          'Script javascript:alert(1)',
          'Relative /settings',
        ]);
      const links = await getSources(target)
        .getByRole('link')
        .evaluateAll((anchors: HTMLAnchorElement[]) => anchors.map(({ href, rel }) => [href, rel]));
      expect(links).toEqual(sources.slice(0, 2).map(({ url }) => [url, 'noopener noreferrer']));
      await expectTextVisible(target, 'Cited.');
    }
    await checkBeforeAndAfterReload(page, () => checkSources(page));
    const { share } = await app.server.api.mutate('shareConversation', { conversationId }, 'share { url }');
    await checkSources(await app.open(share.url, { signedIn: false }));
  });

  test('a source and a generated image arrive on the reply stream, and are stored', async () => {
    const { page, reply } = await startReply('Draw');
    reply.text('Drawn.');
    await page.getByText('Drawn.').waitFor();
    // With refetches blocked, only the subscription can deliver the parts.
    await page.route('**/graphql', (route) => route.abort());
    sendSourceAndImage(reply).finish();

    async function checkOutputs() {
      await expectImageLoaded(getReply(page).getByRole('img', { name: 'image-1.png' }));
      expect(await getSources(page).getByRole('link').allTextContents()).toEqual([SOURCE.title]);
    }
    await checkOutputs();
    await page.unroute('**/graphql');
    await page.reload();
    await checkOutputs();
    await expectTextVisible(page, 'Drawn.');
  });

  test('an image in a tool result is shown in the call', async () => {
    await waitUntil(async () => (await listToolNames(app.server.api)).includes('screen__capture'));
    const { page, reply } = await startReply('Capture');
    reply.toolCall('screen__capture', {}).finish();
    await getButton(page, 'Approve').click();
    await checkBeforeAndAfterReload(page, async () => {
      await getReply(page).and(page.locator('[data-status=COMPLETE]')).waitFor();
      const call = page.getByRole('group', { name: 'Call of screen__capture' });
      await call.locator('summary').click();
      await expectImageLoaded(call.getByRole('img', { name: 'image-1.png' }));
      expect(await call.getByRole('link').getAttribute('href')).toMatch(/^\/files\//);
      await expectTextVisible(page, 'The screen:');
    });
  });

  test('structured output is indented, and its numbers are not rounded', async () => {
    const { page, reply } = await startReply('Conform', { sampling: { responseSchema: RESPONSE_SCHEMA } });
    reply.text('{"id":12345678901234567891,', '"tags":["**a**"]}').finish();
    await checkBeforeAndAfterReload(page, async () => {
      expect(await getReply(page).locator('pre').textContent()).toBe(
        '{\n  "id": 12345678901234567891,\n  "tags": [\n    "**a**"\n  ]\n}\n',
      );
      await expect.poll(() => getReply(page).locator('.markdown').count()).toBe(1);
      await expectTextVisible(page, '"tags"');
    });
  });

  test('an answer that does not conform is kept, with the cause and a retry', async () => {
    const { page, reply } = await startReply('Deviate', { sampling: { responseSchema: RESPONSE_SCHEMA } });
    reply.text('{"id":"one"}').finish();
    await checkBeforeAndAfterReload(page, async () => {
      await expectTextVisible(page, 'does not conform to the schema at #/id');
      expect(await getReply(page).locator('.message-parts').textContent()).toBe('{"id":"one"}');
    });
    app.server.model.on('Deviate', (retry) => retry.text('{"id":1}'));
    await getButton(page, 'Try again').click();
    await getReply(page).locator('pre', { hasText: '"id": 1' }).waitFor();
  });

  test.each([
    {
      name: 'a refusal',
      delta: { refusal: 'Not <i>that</i>.' },
      reason: 'stop',
      explanation: 'refused to answer: Not <i>that</i>.',
      action: 'Try again',
    },
    {
      name: 'a provider error',
      delta: {},
      reason: 'insufficient_system_resource',
      explanation: 'insufficient_system_resource',
      action: 'Continue',
    },
  ])('$name is shown with its explanation', async ({ name, delta, reason, explanation, action }) => {
    const { page, reply } = await startReply(name);
    reply.text('Partial').delta(delta).finish(reason);
    await checkBeforeAndAfterReload(page, async () => {
      await expectTextVisible(page, explanation);
      expect(await getReply(page).locator('.message-parts').textContent()).toBe('Partial');
      expect(await page.locator('.ending.danger button').textContent()).toBe(action);
    });
  });

  test('reasoning tokens are in the details of a version and in the usage', async () => {
    const { page, reply } = await startReply('Think');
    const usage = {
      prompt_tokens: 10,
      completion_tokens: 1500,
      completion_tokens_details: { reasoning_tokens: 1234 },
    };
    reply
      .text('Thought.')
      .event({ choices: [{ index: 0, delta: {}, finish_reason: 'stop' }], usage })
      .raw('data: [DONE]\n\n')
      .end();
    await getReply(page).and(page.locator('[data-status=COMPLETE]')).waitFor();
    await getButton(page, 'Reroll').click();
    await getButton(page, '2/2').click();
    await expectTextVisible(page, '1,500 out · 1,234 of them reasoning');

    await page.goto('/settings/usage');
    expect(await page.locator('.usage-table td .soft').textContent()).toBe('1,234 reasoning');
    await expectTextVisible(page, 'The output includes 1,234 reasoning tokens');
  });
});
