import { gzipSync } from 'node:zlib';
import { build, preview, type Rolldown } from 'vite';
import { expect, onTestFinished, test } from 'vitest';
import { resolvePackagePath } from '../../api/lib/package.ts';
import manifest from '../../client/package.json' with { type: 'json' };
import { getButton, isChromiumMissing, launchChromium } from '../support/browser.ts';
import { createClientProject, runProgram } from '../support/client-project.ts';
import { startTestServer } from '../support/server.ts';

const MAX_GZIPPED_BYTES = 10_000;
const peers = Object.keys(manifest.peerDependencies);

const root = await createClientProject('test/client/page', [
  ...peers,
  'react-dom',
  '@types/react',
  '@types/react-dom',
]);
const config = { root, configFile: false, logLevel: 'error' } as const;

test('the packed library has types, and is at most 10 kB gzipped without its peers', async ({ annotate }) => {
  await runProgram(resolvePackagePath('node_modules/.bin/tsc'), ['-p', root]);
  const rolldownOptions = {
    input: `${root}/library.ts`,
    preserveEntrySignatures: 'strict' as const,
    external: (id: string) => peers.some((peer) => id === peer || id.startsWith(`${peer}/`)),
  };
  const { output } = (await build({
    ...config,
    build: { write: false, rolldownOptions },
  })) as Rolldown.RolldownOutput;
  expect(output).toMatchObject([
    { exports: expect.arrayContaining(['ThreadkeepClient', 'useThreadkeepChat']) },
  ]);
  const byteCount = gzipSync(output[0].code).length;
  await annotate(`${byteCount} bytes gzipped`);
  expect(byteCount).toBeLessThanOrEqual(MAX_GZIPPED_BYTES);
});

test.skipIf(isChromiumMissing)(
  "an end user's useChat page keeps a reply through a reload, an unmount and a killed server",
  async () => {
    // Vitest sets NODE_ENV to "test", so this is a development build, in which StrictMode repeats effects.
    await build({ ...config, oxc: { jsx: { runtime: 'automatic' } }, build: { minify: false } });
    const site = await preview({ ...config, preview: { host: '127.0.0.1', port: 0 } });
    const siteUrl = new URL(site.resolvedUrls!.local[0]!);
    const [server, browser] = await Promise.all([
      startTestServer({ settings: { ALLOWED_ORIGINS: siteUrl.origin } }),
      launchChromium(),
    ]);
    onTestFinished(async () => {
      await Promise.all([browser.close(), server.stop(), site.close()]);
    });
    const tools = [{ name: 'getTitle', parameters: { type: 'object' }, runsInBrowser: true }];
    const { assistant } = await server.api.mutate(
      'createAssistant',
      { name: 'Support', tools },
      'assistant { id }',
    );
    const tokenInput = { externalId: 'customer', assistantId: assistant.id };

    const page = await browser.newPage();
    const pageErrors: Error[] = [];
    page.on('pageerror', (error) => pageErrors.push(error));
    await page.exposeFunction('getServerUrl', () => server.url);
    await page.exposeFunction(
      'getToken',
      async () => (await server.api.mutate('createEndUserToken', tokenInput, 'token')).token,
    );
    await page.goto(siteUrl.href);
    const expectChat = (...texts: string[]) =>
      expect.poll(() => page.locator('p, output').allTextContents(), { timeout: 60_000 }).toEqual(texts);

    async function sendText(text: string) {
      const heldCall = server.model.hold(text);
      await page.getByRole('textbox').fill(text);
      await page.keyboard.press('Enter');
      return heldCall;
    }

    const reply = (await sendText('Count')).text('one ');
    await expectChat('Count', 'one ', 'streaming');
    await page.reload();
    reply.text('two ');
    await expectChat('Count', 'one two ', 'streaming');
    await getButton(page, 'Toggle').click();
    await expectChat();
    await getButton(page, 'Toggle').click();
    await expectChat('Count', 'one two ', 'streaming');
    reply.text('three');
    await expectChat('Count', 'one two three', 'streaming');
    await server.restart();
    await expectChat('Count', 'one two three', 'error');

    server.model.on('Count', (call) => {
      const result = call.body.messages.find(({ role }) => role === 'tool');
      return result ? call.text(`Title: ${result.content as string}`) : call.toolCall('getTitle', {});
    });
    await getButton(page, 'Regenerate').click();
    await expectChat('Count', 'Title: Chat', 'ready');

    await getButton(page, 'New').click();
    await expectChat('ready');
    const stoppedReply = (await sendText('Long')).text('Partial');
    await expectChat('Long', 'Partial', 'streaming');
    const json = { errors: [{ message: 'Too many requests.', extensions: { code: 'RATE_LIMITED' } }] };
    await page.route('**/graphql', (route) => route.fulfill({ json }), { times: 1 });
    await getButton(page, 'Stop').click();
    expect(await page.getByRole('alert').textContent()).toBe('Too many requests.');
    stoppedReply.text(' text');
    await expectChat('Long', 'Partial text', 'streaming');
    await getButton(page, 'Stop').click();
    await page.getByRole('alert').waitFor({ state: 'detached' });
    expect([await stoppedReply.closed, pageErrors]).toEqual([true, []]);
  },
);
