import { afterAll, expect, test } from 'vitest';
import { LIMITS } from '../../api/lib/limits.ts';
import { createApiClient, type Data } from '../support/api.ts';
import { startTestServer } from '../support/server.ts';
import { startTranscriber, TRANSCRIBER_KEY, TRANSCRIPTION_MODEL } from './support.ts';

const transcriber = await startTranscriber();
const server = await startTestServer({
  settings: { TRANSCRIPTION_MODEL, TRANSCRIPTION_TIMEOUT_SECONDS: '2' },
});
afterAll(async () => {
  transcriber.close();
  await server.stop();
});

async function postRecording(body: string | Uint8Array<ArrayBuffer>, type = 'audio/wav', api = server.api) {
  const response = await api.fetch('/transcriptions', {
    method: 'POST',
    headers: { 'content-type': type },
    body,
  });
  return { status: response.status, ...((await response.json()) as Data) };
}

test('transcription is available only after its provider is added', async () => {
  expect(await server.api.query('{ canTranscribe }')).toEqual({ canTranscribe: false });
  expect(await postRecording('sound')).toMatchObject({
    status: 400,
    message: expect.stringContaining('"ears"'),
  });
  await transcriber.register(server.api);
  expect(await server.api.query('{ canTranscribe }')).toEqual({ canTranscribe: true });
});

test("forwards the recording with the provider's API key, and returns the transcript", async () => {
  transcriber.answers.push({ body: { text: ' 你好, world\n' } });
  expect(await postRecording('sound', 'audio/WebM; codecs=opus')).toEqual({
    status: 200,
    text: '你好, world',
  });
  const { file, ...request } = transcriber.requests.at(-1)!;
  expect(request).toEqual({
    path: '/v1/audio/transcriptions',
    authorization: `Bearer ${TRANSCRIBER_KEY}`,
    model: 'listener',
  });
  expect([file.name, await file.text()]).toEqual(['speech.webm', 'sound']);
});

test('rejects a caller without GENERATE and invalid recordings, without calling the provider', async () => {
  const initialRequestCount = transcriber.requests.length;
  const { secret: key } = await server.api.mutate(
    'createApiKey',
    { name: 'Writer', scopes: ['WRITE'] },
    'secret',
  );
  const responses = [
    await postRecording('sound', 'audio/wav', createApiClient(server.url)),
    await postRecording('sound', 'audio/wav', createApiClient(server.url, { key })),
    await postRecording('sound', 'text/plain'),
    await postRecording(''),
    await postRecording(new Uint8Array(LIMITS.recordingBytes + 1)),
  ];
  expect(responses.map(({ status }) => status)).toEqual([401, 403, 400, 400, 413]);
  expect(transcriber.requests).toHaveLength(initialRequestCount);
});

test.each([
  [
    { status: 401, body: { error: { message: `Wrong: ${TRANSCRIBER_KEY}` } } },
    'ears answered 401: Wrong: [key]',
  ],
  [{ body: { words: [] } }, 'not what its API sends'],
  ['silence' as const, 'within 2 seconds'],
])('reports the cause of a provider failure: %j', async (providerResponse, reason) => {
  transcriber.answers.push(providerResponse);
  expect(await postRecording('sound')).toMatchObject({
    status: 502,
    message: expect.stringContaining(reason),
  });
});
