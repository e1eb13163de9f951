import type { Adapter } from '../adapter.ts';
import { sendEncodedRequest } from '../attempt.ts';
import { OpenAiDecoder } from './decoder.ts';
import { listChatModels } from './model-list.ts';
import { detectOllamaOverflow } from './ollama.ts';
import { acceptsMediaType, canAvoidError, FALLBACK_ERROR_PATTERN, encodeRequest } from './request.ts';
import { listReasoningEfforts, listUnsupportedSettings } from './settings.ts';

export const openai: Adapter = {
  defaultBaseUrl: 'https://api.openai.com/v1',
  buildHeaders: (apiKey) => ({ ...(apiKey && { authorization: `Bearer ${apiKey}` }) }),
  acceptsMediaType,
  async getCapabilities(target) {
    const unsupportedSettings = listUnsupportedSettings(target);
    return {
      reasoningEfforts: listReasoningEfforts(target),
      structuredOutput: !unsupportedSettings.includes('responseSchema'),
      tools: target.compatibility?.supportsTools ?? true,
      images: acceptsMediaType(target, 'image/png'),
      unsupportedSettings,
    };
  },
  canAvoidError,
  async sendAttempt(attempt) {
    const { target, request, previousErrors, onDelta } = attempt;
    const headers = this.buildHeaders(target.endpoint.apiKey);
    const chatRequest = encodeRequest(target, request, previousErrors);
    if (target.compatibility?.server === 'ollama') {
      const failure = await detectOllamaOverflow(attempt, headers, chatRequest.body);
      if (failure) return { failure, calls: [], usage: {} };
    }
    return sendEncodedRequest(attempt, headers, chatRequest, new OpenAiDecoder(onDelta, target, request));
  },
  fallbackErrorPattern: FALLBACK_ERROR_PATTERN,
  listModels: async (getJson, _cursor, endpoint) => ({ models: await listChatModels(getJson, endpoint) }),
  // Since GPT-5.6, general models have code names, as in gpt-6.3-astra.
  defaultModelPattern:
    /^(openai\/)?gpt-\d+(\.\d+)?(?=$|-(?!(mini|nano|pro|codex|chat|turbo|audio|search)$)[a-z]+$)/,
};
