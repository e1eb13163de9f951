import { writeFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { encodeWav } from '../../web/voice/wav.ts';
import {
  getButton,
  getComposer,
  getMessageTexts,
  isChromiumMissing,
  sendFromComposer,
  setUpBrowser,
} from '../support/browser.ts';
import { createChatClient } from '../support/chat.ts';
import { createTempDirectory } from '../support/databases.ts';
import {
  generateHum,
  SAMPLE_RATE,
  generateSpeech,
  startTranscriber,
  TRANSCRIPTION_MODEL,
} from '../voice/support.ts';

const audioPath = `${createTempDirectory('device-actions')}/utterance.wav`;
const audio = encodeWav(
  Float32Array.from([generateHum(0.5), generateSpeech(1.5), generateHum(1)].flat()),
  SAMPLE_RATE,
);
writeFileSync(audioPath, Buffer.from(await audio.arrayBuffer()));

describe.skipIf(isChromiumMissing)('voice and camera actions', () => {
  const app = setUpBrowser({
    settings: { TRANSCRIPTION_MODEL },
    args: [
      '--use-fake-ui-for-media-stream',
      '--use-fake-device-for-media-stream',
      `--use-file-for-fake-audio-capture=${audioPath}%noloop`,
    ],
  });
  let transcriber: Awaited<ReturnType<typeof startTranscriber>>;
  beforeAll(async () => {
    transcriber = await startTranscriber();
    await transcriber.register(app.server.api);
  });
  afterAll(() => transcriber.close());

  test('speaking on the new-conversation page moves the draft to the created conversation', async () => {
    transcriber.answers.push({ body: { text: 'Spoken' } });
    const page = await app.open('/new');
    await getComposer(page).fill('Typed');
    const fileChooser = page.waitForEvent('filechooser');
    await getButton(page, 'Attach files').click();
    await (await fileChooser).setFiles('web/public/icon-192.png');
    await getButton(page, 'Voice').click();
    await expect.poll(() => getMessageTexts(page)).toEqual(['Spoken', 'You said: Spoken']);
    expect(await getComposer(page).inputValue()).toBe('Typed');
    await getButton(page, 'Remove icon-192.png').waitFor();
    await page.goto('/new');
    expect(await getComposer(page).inputValue()).toBe('');
  });

  test('an utterance continues the branch on screen, after an earlier message from the same page', async () => {
    const chat = createChatClient(() => app.server);
    const { id, path, messageIds } = await app.seed(['a', 'b', 'old', 'old reply']);
    await chat.waitUntilEnded(
      (await chat.start('branchMessage', { messageId: messageIds[2], text: 'new' })).id,
    );
    transcriber.answers.push({ body: { text: 'Spoken' } });
    const page = await app.open(path);
    await sendFromComposer(page, 'Typed');
    await page.getByText('You said: Typed').waitFor();
    await page.evaluate(`history.pushState(null, '', '?message=${messageIds[2]}')`);
    await page.getByText('old reply').waitFor();
    await getButton(page, 'Voice').click();
    await expect
      .poll(() => chat.getTexts(id))
      .toEqual(['a', 'b', 'old', 'old reply', 'Spoken', 'You said: Spoken']);
  });

  test('a double click on "Attach a snapshot" attaches one', async () => {
    const page = await app.open('/new');
    // Blocks JPEG encoding, so that every activation arrives while the dialog is open.
    await page.evaluate(`{
      const { convertToBlob } = OffscreenCanvas.prototype;
      window.encoding = { callCount: 0, ...Promise.withResolvers() };
      OffscreenCanvas.prototype.convertToBlob = function (options) {
        encoding.callCount++;
        return encoding.promise.then(() => convertToBlob.call(this, options));
      };
    }`);
    await getButton(page, 'Camera').click();
    await getButton(page, 'Attach a snapshot').dblclick();
    await getButton(page, 'Attach a snapshot').press('Enter');
    await page.evaluate('encoding.resolve()');
    await page
      .getByRole('button', { name: /^Remove snapshot/ })
      .first()
      .waitFor();
    expect(await page.evaluate('encoding.callCount')).toBe(1);
  });
});
