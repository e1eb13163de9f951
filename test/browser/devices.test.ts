import { writeFileSync } from 'node:fs';
import type { Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { encodeWav } from '../../web/voice/wav.ts';
import type { Data } from '../support/api.ts';
import {
  findAccessibilityViolations,
  getButton,
  getComposer,
  getMessageTexts,
  isChromiumMissing,
  sendFromComposer,
  setUpBrowser,
} from '../support/browser.ts';
import { createTempDirectory } from '../support/databases.ts';
import {
  generateHum,
  SAMPLE_RATE,
  generateSpeech,
  startTranscriber,
  TRANSCRIPTION_MODEL,
} from '../voice/support.ts';

const mediaDirectory = createTempDirectory('devices');
const [audioPath, videoPath] = [`${mediaDirectory}/sound.wav`, `${mediaDirectory}/film.y4m`];

/** Chromium plays the file from its start each time that the microphone is opened. */
async function writeMicrophoneAudio(...sounds: number[][]) {
  const wav = encodeWav(Float32Array.from([generateHum(0.5), ...sounds, generateHum(1)].flat()), SAMPLE_RATE);
  writeFileSync(audioPath, Buffer.from(await wav.arrayBuffer()));
}

/** Writes a video whose bright half switches sides once, after a few seconds. */
function writeCameraVideo() {
  const createFrame = (side: number) =>
    Buffer.concat([
      Buffer.from('FRAME\n'),
      Buffer.from(
        Array.from({ length: 64 * 48 }, (_, pixel) => (Math.floor(pixel / 32) % 2 === side ? 200 : 60)),
      ),
      Buffer.alloc((64 * 48) / 2, 120),
    ]);
  const frames = Array.from({ length: 600 }, (_, index) => createFrame(index < 20 ? 0 : 1));
  writeFileSync(
    videoPath,
    Buffer.concat([Buffer.from('YUV4MPEG2 W64 H48 F5:1 Ip A1:1 C420jpeg\n'), ...frames]),
  );
}

/** Records the media tracks that the page opens, and stubs speech synthesis, which a test machine lacks. */
const DEVICE_SPY_SCRIPT = `{
  window.tracks = [];
  window.spoken = [];
  const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
  navigator.mediaDevices.getUserMedia = async (wanted) => {
    const stream = await open(wanted);
    tracks.push(...stream.getTracks());
    return stream;
  };
  window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
  Object.assign(speechSynthesis, {
    getVoices: () => [
      { name: 'remote', lang: 'en-GB', localService: false, default: true },
      { name: 'local', lang: 'en-US', localService: true, default: false },
    ],
    speak: ({ voice, text }) => spoken.push(voice.name + ': ' + text),
    cancel: () => spoken.push('cancelled'),
  });
}`;
const getTrackStates = (page: Page) => page.evaluate('tracks.map((track) => track.readyState)');
const getSynthesizedTexts = (page: Page) => page.evaluate('spoken');

describe.skipIf(isChromiumMissing)('voice and camera', () => {
  writeCameraVideo();
  const app = setUpBrowser({
    settings: { TRANSCRIPTION_MODEL },
    args: [
      '--use-fake-ui-for-media-stream',
      '--use-fake-device-for-media-stream',
      `--use-file-for-fake-audio-capture=${audioPath}%noloop`,
      `--use-file-for-fake-video-capture=${videoPath}`,
    ],
  });
  let transcriber: Awaited<ReturnType<typeof startTranscriber>>;
  beforeAll(async () => {
    transcriber = await startTranscriber();
    await transcriber.register(app.server.api);
  });
  afterAll(() => transcriber.close());

  async function openPage(path: string) {
    const page = await app.open(path);
    await page.evaluate(DEVICE_SPY_SCRIPT);
    return page;
  }

  async function listStoredMessages(id: string): Promise<Data[]> {
    const query = `query ($id: ID!) { conversation(id: $id) { messages(first: 20) {
      nodes { role source text createdAt selectedSwipe { status } } } } }`;
    return (await app.server.api.query(query, { id })).conversation.messages.nodes;
  }

  test('an utterance goes to the conversation in which it began, and the microphone stays open', async () => {
    const firstConversation = await app.seed([], { title: 'First' });
    const secondConversation = await app.seed([], { title: 'Second' });
    await writeMicrophoneAudio(generateSpeech(3.5), generateHum(1.5), generateSpeech(1));
    transcriber.answers.push({ body: { text: 'For the first' } }, { body: { text: 'For the second' } });
    const page = await openPage(firstConversation.path);
    await page.getByText('In sync').waitFor();
    let sockets = 0;
    page.on('websocket', () => sockets++);
    expect(await getTrackStates(page)).toEqual([]);

    await getButton(page, 'Voice').click();
    await page.getByText('Hearing you…').waitFor();
    await page.getByRole('link', { name: 'Second' }).dispatchEvent('click');
    await expect.poll(() => getMessageTexts(page)).toEqual(['For the second', 'You said: For the second']);
    await page.getByText('Spoken').waitFor();
    expect((await listStoredMessages(firstConversation.id))[0]).toMatchObject({
      text: 'For the first',
      source: 'VOICE',
    });
    expect(await listStoredMessages(secondConversation.id)).toHaveLength(2);
    expect(transcriber.requests[0]!.file.size).toBeGreaterThan(3 * SAMPLE_RATE * 2);
    await expect.poll(() => getSynthesizedTexts(page)).toEqual(['local: You said: For the second']);
    expect([await getTrackStates(page), sockets]).toEqual([['live'], 0]);
    expect(await findAccessibilityViolations(page)).toEqual([]);

    await getButton(page, 'End voice').click();
    await expect.poll(() => getTrackStates(page)).toEqual(['ended']);
  });

  test('a reply is spoken as it streams, and user speech stops both the audio and the reply', async () => {
    const { id, path } = await app.seed([]);
    await writeMicrophoneAudio();
    const page = await openPage(path);
    await getButton(page, 'Voice').click();
    await page.getByText('Listening').waitFor();
    await getButton(page, 'Microphone').click();
    await expect.poll(() => getTrackStates(page)).toEqual(['ended']);

    const pendingReply = app.server.model.hold('Explain');
    await sendFromComposer(page, 'Explain');
    const reply = (await pendingReply)
      .reasoning('Hmm.')
      .text('**One** thing.\n```\ncode\n```\nAnother. And th');
    await expect.poll(() => getSynthesizedTexts(page)).toEqual(['local: One thing.', 'local: Another.']);

    await writeMicrophoneAudio(generateSpeech(1));
    transcriber.answers.push({ body: { text: 'Wait' } });
    await getButton(page, 'Microphone').click();
    expect(await reply.closed).toBe(true);
    await expect
      .poll(() => getSynthesizedTexts(page))
      .toEqual(['local: One thing.', 'local: Another.', 'cancelled', 'local: You said: Wait']);
    expect((await listStoredMessages(id))[1].selectedSwipe.status).toBe('STOPPED');

    // Any query can detect the expiry before the send does, which unmounts the composer.
    await getComposer(page).fill('After the sign-in has expired');
    await page.context().clearCookies();
    await page.keyboard.press('Enter');
    await page.getByLabel('Password').waitFor();
    await expect.poll(() => getTrackStates(page)).toEqual(['ended', 'ended']);
  });

  test('neither a failed transcription nor a failed send loses an utterance', async () => {
    await writeMicrophoneAudio(generateSpeech(1));
    transcriber.answers.push({ status: 503, body: { error: 'Busy' } }, { body: { text: 'Keep me' } });
    const page = await openPage('/new');
    await getButton(page, 'Voice').click();
    await page.getByText('A recording was not transcribed. ears answered 503: Busy').waitFor();
    expect(await findAccessibilityViolations(page)).toEqual([]);
    await getButton(page, 'End voice').click();

    await page.route('/graphql', (route) =>
      route.request().postData()?.includes('SendMessage') ? route.abort() : route.fallback(),
    );
    await getButton(page, 'Try again').click();
    await expect.poll(() => getComposer(page).inputValue()).toBe('Keep me');
    await page.unroute('/graphql');
    await page.reload();
    await getButton(page, 'Send').click();
    await expect.poll(() => getMessageTexts(page)).toEqual(['Keep me', 'You said: Keep me']);
    await page.getByText('Spoken').waitFor();
  });

  test('a snapshot is attached, and the camera is released', async () => {
    const { id, path } = await app.seed([]);
    const page = await openPage(path);
    await getButton(page, 'Camera').click();
    await page.getByText('Observation mode').click();
    expect(await findAccessibilityViolations(page)).toEqual([]);
    await getButton(page, 'Attach a snapshot').click();
    await expect.poll(() => getTrackStates(page)).toEqual(['ended']);
    await sendFromComposer(page, 'What is this?');
    await page
      .getByRole('article')
      .getByRole('img', { name: /^snapshot-/ })
      .waitFor();
    await page.getByText('You said: What is this?').waitFor();
    expect((await listStoredMessages(id))[0].source).toBe('CAMERA');
    expect(JSON.stringify(app.server.model.requests.at(-1)!.body)).toContain('data:image/jpeg;base64,/9j/');
  });

  test('observation sends a frame for each scene, at a bounded rate, to its own conversation', async () => {
    const page = await openPage('/new');
    await getButton(page, 'Camera').click();
    await page.getByText('Observation mode').click();
    await page.getByLabel('At most one frame every').selectOption('5');
    await getButton(page, 'Start observing').click();
    await page.getByText('Observed').waitFor();
    const id = page.url().split('/c/')[1]!;
    expect(await findAccessibilityViolations(page)).toEqual([]);

    await page.getByRole('link', { name: 'New conversation' }).first().click();
    await page.getByText('2 of 100 frames sent').waitFor();
    // Long enough for a third frame to be sent if the static scene were detected as changed.
    await page.waitForTimeout(6500);
    const frames = (await listStoredMessages(id)).filter(({ role }) => role === 'USER');
    expect(frames.map(({ source }) => source)).toEqual(['OBSERVATION', 'OBSERVATION']);
    expect(Date.parse(frames[1].createdAt) - Date.parse(frames[0].createdAt)).toBeGreaterThanOrEqual(5000);

    await getButton(page, 'Stop observing').click();
    await expect.poll(() => getTrackStates(page)).toEqual(['ended', 'ended']);
  });
});
