import { LIMITS } from '../../lib/limits.ts';
import { transcribeAudio } from '../../voice/transcribe.ts';
import { readBody, sendJson } from '../http/json.ts';
import type { Route } from '../http/route.ts';

export const transcriptionRoute: Route = {
  method: 'POST',
  path: '/transcriptions',
  access: 'GENERATE',
  async handle({ services, request, response }) {
    const abortController = new AbortController();
    response.once('close', () => abortController.abort());
    const bytes = await readBody(request, LIMITS.recordingBytes);
    const audio = new Blob([bytes], { type: request.headers['content-type'] });
    sendJson(response, 200, { text: await transcribeAudio(services, audio, abortController.signal) });
  },
};
