import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import type { ApiClient } from '../support/api.ts';

export const SAMPLE_RATE = 16_000;
export const TRANSCRIPTION_MODEL = 'ears/listener';
export const TRANSCRIBER_KEY = 'the-key-of-the-transcriber';

const generateSamples = (seconds: number, getAmplitude: (time: number) => number) =>
  Array.from({ length: seconds * SAMPLE_RATE }, (_, index) => getAmplitude(index / SAMPLE_RATE));

export const generateHum = (seconds: number, level = 0.001) =>
  generateSamples(seconds, (time) => level * Math.sin(2 * Math.PI * 100 * time));

/**
 * Synthesizes four syllables per second with a varying pitch, so that noise suppression does not remove it.
 */
export const generateSpeech = (seconds: number) =>
  generateSamples(seconds, (time) => {
    const phase = 2 * Math.PI * (170 * time + 6 * Math.sin(7 * time));
    const voice = [1, 2, 3, 4, 5, 6].reduce(
      (sum, harmonic) => sum + Math.sin(harmonic * phase) / harmonic,
      0,
    );
    return 0.35 * voice * Math.abs(Math.sin(4 * Math.PI * time));
  });

type TranscriberResponse = { status?: number; body: object } | 'silence';

/** Starts an `/audio/transcriptions` server that returns the queued `answers` in order. */
export async function startTranscriber() {
  const answers: TranscriberResponse[] = [];
  const requests: { path?: string; authorization?: string; model: unknown; file: File }[] = [];
  const server = createServer((request, response) => {
    if (request.method === 'GET') return void response.end('{"data":[]}');
    void buffer(request).then(async (body) => {
      const { authorization, 'content-type': type } = request.headers;
      const form = await new Response(new Uint8Array(body), {
        headers: { 'content-type': type! },
      }).formData();
      requests.push({
        path: request.url,
        authorization,
        model: form.get('model'),
        file: form.get('file') as File,
      });
      const answer = answers.shift() ?? { body: { text: '' } };
      if (answer !== 'silence') response.writeHead(answer.status ?? 200).end(JSON.stringify(answer.body));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return {
    answers,
    requests,
    register: (api: ApiClient) =>
      api.mutate('saveProvider', { name: 'ears', kind: 'OPENAI', baseUrl, apiKey: TRANSCRIBER_KEY }),
    close: () => server.close().closeAllConnections(),
  };
}
