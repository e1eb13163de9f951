import { randomUUID } from 'node:crypto';
import type * as Sdk from '@ai-sdk/google/internal';
import type { ReasoningEffort, Sampling } from '../../domain/generation.ts';
import { isObject, toObject } from '../../lib/json.ts';
import { toStringOrEmpty, toTokenCount, type ModelTarget } from '../adapter.ts';
import { createPortableId } from '../tool-calls.ts';
import { toModelCapabilities, toProviderToolArguments, toReasoningEfforts } from './capabilities.ts';
import type { CallContext, EventInspector, FinishReasonInfo, Vendor, VendorCall } from './vendor.ts';

interface ModelPage {
  models?: {
    name: string;
    displayName?: string;
    inputTokenLimit?: number;
    outputTokenLimit?: number;
    supportedGenerationMethods?: string[];
    thinking?: boolean;
  }[];
  nextPageToken?: string;
}

interface CatalogEntry {
  language: ReturnType<typeof Sdk.getGoogleLanguageModelEntry>['capabilities']['language'];
  hasReasoning: boolean;
  reasoningEfforts: ReasoningEffort[];
}

interface Chunk {
  candidates?: { finishReason?: string; finishMessage?: string; continuationToken?: string }[];
  promptFeedback?: { blockReason?: string; blockReasonMessage?: string };
}

const FILTER_EXPLANATIONS = {
  SAFETY: 'A safety filter blocked the content.',
  RECITATION: 'The reply repeated protected material.',
  LANGUAGE: 'The language is not supported.',
  BLOCKLIST: 'The content contains a blocked term.',
  PROHIBITED_CONTENT: 'The content is prohibited.',
  SPII: 'The content contains sensitive personal information.',
  IMAGE_SAFETY: 'A safety filter blocked an image.',
  IMAGE_PROHIBITED_CONTENT: 'An image has prohibited content.',
  IMAGE_RECITATION: 'An image repeated protected material.',
  ESCALATION: 'The provider filtered the request.',
};

const FAULT_EXPLANATIONS = {
  MALFORMED_FUNCTION_CALL: 'The model generated an invalid tool call.',
  MALFORMED_RESPONSE: 'The model generated an invalid response.',
  UNEXPECTED_TOOL_CALL: 'The model called a tool that was not offered.',
  TOO_MANY_TOOL_CALLS: 'The model called too many tools in a row.',
  MISSING_THOUGHT_SIGNATURE: 'The request lacks a thought signature.',
  NO_IMAGE: 'The model generated no image.',
  IMAGE_OTHER: 'Image generation stopped.',
  CONTINUATION: 'The reply reached the limit of one request, and no continuation token was sent.',
  PUP_LIMITED_DISABLED: 'The account is limited or disabled for a policy violation.',
};

function toFinishReasonEntries(
  finishReason: FinishReasonInfo['finishReason'],
  explanations: Record<string, string>,
): [string, FinishReasonInfo][] {
  return Object.entries(explanations).map(([reason, explanation]) => [reason, { finishReason, explanation }]);
}

function importSdk(): Promise<typeof Sdk> {
  return import('@ai-sdk/google/internal');
}

class GeminiInspector implements EventInspector<Chunk> {
  isFinished = false;
  explanation: string | undefined;

  readEvent({ candidates, promptFeedback }: Chunk): boolean {
    const { finishReason, finishMessage, continuationToken } = candidates?.[0] ?? {};
    const isBlocked = promptFeedback?.blockReason && !promptFeedback.blockReason.endsWith('UNSPECIFIED');
    // With a continuation token, the SDK requests the rest of the reply.
    if (isBlocked || (finishReason && !(finishReason === 'CONTINUATION' && continuationToken))) {
      this.isFinished = true;
      this.explanation = toStringOrEmpty(finishMessage ?? promptFeedback?.blockReasonMessage);
    }
    return true;
  }
}

async function getCatalogEntry({ name, supportsReasoning }: ModelTarget): Promise<CatalogEntry> {
  const { capabilities, requestConfig } = (await importSdk()).getGoogleLanguageModelEntry(name);
  const { support, efforts, minBudget } = capabilities.language.reasoning;
  const hasReasoning =
    supportsReasoning ?? (support === true || (support !== false && efforts !== undefined));
  const budgetLevels = [...(minBudget === 0 ? ['none'] : []), 'minimal', 'low', 'medium', 'high', 'max'];
  const levels = requestConfig.language.thinkingFormat === 'level' ? (efforts ?? []) : budgetLevels;
  const reasoningEfforts: ReasoningEffort[] = hasReasoning ? toReasoningEfforts(levels) : [];
  return { language: capabilities.language, hasReasoning, reasoningEfforts };
}

const THINKING_UNSUPPORTED_ERROR = /include_?thoughts|thinking.{0,40}not (supported|enabled)/i;

async function prepareCall({
  target,
  hasTools,
  options: userOptions,
  previousErrors,
}: CallContext): Promise<VendorCall> {
  const { language, hasReasoning } = await getCatalogEntry(target);
  const { webSearch, ...options } = userOptions;
  if (hasReasoning && !THINKING_UNSUPPORTED_ERROR.test(previousErrors))
    options.thinkingConfig = { includeThoughts: true, ...toObject(options.thinkingConfig) };
  const searchArguments = toProviderToolArguments(webSearch);
  // The SDK would drop the function tools for a model that cannot combine them with search.
  if (searchArguments && hasTools && !language.tools.mixed)
    return { options, providerTools: {}, unappliedSettings: ['providerOptions'] };
  return { options, providerTools: { 'google.google_search': searchArguments } };
}

export const gemini: Vendor = {
  defaultBaseUrl: 'https://generativelanguage.googleapis.com/v1beta',
  buildHeaders: (apiKey) => ({ ...(apiKey && { 'x-goog-api-key': apiKey }) }),
  acceptsMediaType: (_target, mediaType) =>
    /^(image\/(png|jpeg|webp|heic|heif)|application\/pdf)$/.test(mediaType),
  // Since Gemini 4, models have code names instead of "flash".
  defaultModelPattern: /^gemini-(flash-latest$|[\d.]+(?=-(?!pro$|transcribe$)[a-z]+$))/,
  namespace: 'google',
  allowedOptions: [
    'imageConfig',
    'mediaResolution',
    'responseModalities',
    'safetySettings',
    'serviceTier',
    'structuredOutputs',
    'thinkingConfig',
    'threshold',
    'webSearch',
  ],
  fallbackErrorPattern: THINKING_UNSUPPORTED_ERROR,
  failedFinishReasons: new Map([
    ...toFinishReasonEntries('CONTENT_FILTER', FILTER_EXPLANATIONS),
    ...toFinishReasonEntries('OTHER', FAULT_EXPLANATIONS),
  ]),
  prepareCall,
  createInspector: () => new GeminiInspector(),
  // Version 0.1.0 stored `{ id, signature }`.
  upgradeReplay: (replay) => ({
    parts: [],
    providerOptions: { google: { thoughtSignature: (isObject(replay) && replay.signature) || undefined } },
  }),
  async createModel({ name, endpoint }, fetch) {
    const { GoogleLanguageModel } = await importSdk();
    // The SDK puts the name in the URL's path without encoding it.
    return new GoogleLanguageModel(encodeURIComponent(name), {
      provider: 'google.generative-ai',
      baseURL: endpoint.baseUrl,
      headers: this.buildHeaders(endpoint.apiKey),
      generateId: () => createPortableId(randomUUID()),
      fetch,
    });
  },
  async getCapabilities(target) {
    const { language, reasoningEfforts } = await getCatalogEntry(target);
    const unsupportedSettings: (keyof Sampling)[] = ['minP'];
    if (language.sampling.topK === false) unsupportedSettings.push('topK');
    if (language.sampling.penalties !== true) unsupportedSettings.push('frequencyPenalty', 'presencePenalty');
    return toModelCapabilities(language, reasoningEfforts, unsupportedSettings);
  },
  async listModels(getJson, cursor) {
    const page = await getJson<ModelPage>(
      `/models?pageSize=1000${cursor ? `&pageToken=${encodeURIComponent(cursor)}` : ''}`,
    );
    return {
      models: (page.models ?? [])
        .filter((model) => model.supportedGenerationMethods?.includes('generateContent') ?? true)
        .map((model) => ({
          name: model.name.replace(/^models\//, ''),
          displayName: toStringOrEmpty(model.displayName),
          contextWindow: toTokenCount(model.inputTokenLimit),
          maxOutputTokens: toTokenCount(model.outputTokenLimit),
          supportsReasoning: model.thinking,
        })),
      next: page.nextPageToken,
    };
  },
};
