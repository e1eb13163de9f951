// OpenAI's Responses API, at OpenAI, at Azure or on another server.
import type * as Sdk from '@ai-sdk/openai/internal';
import type { Sampling } from '../../domain/generation.ts';
import type { JsonObject } from '../../lib/json.ts';
import { COMMON_IMAGE_TYPE, DEFAULT_CAPABILITIES, toStringOrEmpty, type ModelTarget } from '../adapter.ts';
import { openai as chatCompletions } from '../openai/adapter.ts';
import { NON_CHAT_MODEL } from '../openai/model-list.ts';
import { toModelCapabilities, toProviderToolArguments, toReasoningEfforts } from './capabilities.ts';
import { IMAGE_TOOL_ID } from './response.ts';
import type { CallContext, EventInspector, Vendor, VendorCall } from './vendor.ts';

type CatalogEntry = NonNullable<(typeof Sdk.openaiModelCatalog)[string]['capabilities']['language']>;

interface ResponseEvent {
  type?: string;
  delta?: string;
  refusal?: string;
  response?: { error?: unknown };
}

const UNSUPPORTED_SETTINGS: (keyof Sampling)[] = [
  'topK',
  'minP',
  'frequencyPenalty',
  'presencePenalty',
  'seed',
  'stop',
];
const RESPONSES_ONLY_MODEL = /-(pro|codex|deep-research)\b/;
/** GPT-5.6 and later, for models that are newer than the SDK's catalog. */
const RECENT_MODEL = /^gpt-(5\.([6-9]|\d\d)|[6-9]|\d\d)(?!\d)/;
/** The API rejects a lower `max_output_tokens`. */
const MIN_OUTPUT_TOKENS = 16;
/** OpenAI sends reasoning summaries only to verified organizations. */
const SUMMARY_ERROR = /reasoning.summar/i;
/** Strict mode accepts only a subset of JSON Schema. */
const STRICT_SCHEMA_ERROR = /invalid schema for (response_format|text\.format)/i;

// The package's main entry point reads OPENAI_BASE_URL when it is imported, and throws if that is empty.
function importSdk(): Promise<typeof Sdk> {
  return import('@ai-sdk/openai/internal');
}

class ResponsesInspector implements EventInspector<ResponseEvent> {
  isFinished = false;
  isRefusal = false;
  explanation = '';
  error: unknown;

  readEvent(event: ResponseEvent): boolean {
    const { type, delta, refusal, response } = event;
    if (type === 'error') this.error = event;
    if (type === 'response.failed') this.error ??= response?.error;
    if (type === 'response.refusal.delta' || type === 'response.refusal.done') {
      this.isRefusal = true;
      this.explanation = toStringOrEmpty(refusal) || this.explanation + toStringOrEmpty(delta);
      // The SDK would emit the refusal as the answer.
      return false;
    }
    if (type === 'response.completed' || type === 'response.incomplete' || type === 'response.failed')
      this.isFinished = true;
    return true;
  }
}

/** Returns undefined for a model that the SDK's catalog does not list. */
async function findCatalogEntry({ name, baseModel = name }: ModelTarget): Promise<CatalogEntry | undefined> {
  const { openaiModelCatalog } = await importSdk();
  const undatedName = baseModel.replace(/-\d{4}-\d{2}-\d{2}$/, '');
  return Object.hasOwn(openaiModelCatalog, undatedName)
    ? openaiModelCatalog[undatedName]?.capabilities.language
    : undefined;
}

/** Returns true if OpenAI's /chat/completions rejects `target`, or rejects its requests that have tools. */
export async function requiresResponsesApi(target: ModelTarget): Promise<boolean> {
  const entry = await findCatalogEntry(target);
  if (RESPONSES_ONLY_MODEL.test(target.name)) return true;
  return entry ? entry.endpoints.chat.functionToolsWithReasoning === false : RECENT_MODEL.test(target.name);
}

async function prepareCall({
  target,
  sampling,
  options: userOptions,
  previousErrors,
}: CallContext): Promise<VendorCall> {
  const entry = await findCatalogEntry(target);
  const { reasoningEffort: effort, maxOutputTokens } = sampling;
  const { webSearch, imageGeneration, ...remainingOptions } = userOptions;
  const options: JsonObject = { ...remainingOptions, store: false };
  // The SDK omits the effort for a model that it does not know to be a reasoning model.
  if (effort && !entry) options.forceReasoning = true;
  if (SUMMARY_ERROR.test(previousErrors)) options.reasoningSummary = null;
  else if (
    (effort || entry?.reasoning.support === true) &&
    effort !== 'NONE' &&
    options.reasoningSummary === undefined
  )
    options.reasoningSummary = 'auto';
  if (STRICT_SCHEMA_ERROR.test(previousErrors)) options.strictJsonSchema = false;
  return {
    overrides: { maxOutputTokens: maxOutputTokens && Math.max(maxOutputTokens, MIN_OUTPUT_TOKENS) },
    options,
    providerTools: {
      'openai.web_search': toProviderToolArguments(webSearch),
      [IMAGE_TOOL_ID]: toProviderToolArguments(imageGeneration),
    },
  };
}

export const responses: Vendor = {
  defaultBaseUrl: chatCompletions.defaultBaseUrl,
  buildHeaders: (apiKey) => chatCompletions.buildHeaders(apiKey),
  listModels: (...args) => chatCompletions.listModels(...args),
  defaultModelPattern: chatCompletions.defaultModelPattern,
  acceptsMediaType: (_target, mediaType) =>
    COMMON_IMAGE_TYPE.test(mediaType) || mediaType === 'application/pdf',
  namespace: 'openai',
  allowedOptions: [
    'forceReasoning',
    'imageGeneration',
    'maxToolCalls',
    'metadata',
    'parallelToolCalls',
    'promptCacheKey',
    'promptCacheOptions',
    'promptCacheRetention',
    'reasoningEffort',
    'reasoningMode',
    'reasoningSummary',
    'safetyIdentifier',
    'serviceTier',
    'strictJsonSchema',
    'systemMessageMode',
    'textVerbosity',
    'user',
    'webSearch',
  ],
  fallbackErrorPattern: new RegExp(`${SUMMARY_ERROR.source}|${STRICT_SCHEMA_ERROR.source}`, 'i'),
  acceptsLaterSystemMessages: true,
  failedFinishReasons: new Map([['content_filter', { explanation: 'A content filter blocked the reply.' }]]),
  prepareCall,
  createInspector: () => new ResponsesInspector(),
  async createModel({ name, baseModel = name, endpoint }, fetch) {
    const { OpenAIResponsesLanguageModel } = await importSdk();
    return new OpenAIResponsesLanguageModel(baseModel, {
      requestModelId: name,
      // Azure's Foundry projects require this optional field.
      explicitMessageItemType: true,
      provider: 'openai.responses',
      url: ({ path }) => endpoint.baseUrl + path,
      headers: () => this.buildHeaders(endpoint.apiKey),
      fetch,
    });
  },
  async getCapabilities(target) {
    const entry = await findCatalogEntry(target);
    if (!entry)
      return {
        ...DEFAULT_CAPABILITIES,
        images: target.supportsImages ?? true,
        unsupportedSettings: UNSUPPORTED_SETTINGS,
      };
    const { support, efforts = ['low', 'medium', 'high'] } = entry.reasoning;
    return toModelCapabilities(
      entry,
      support === true ? toReasoningEfforts(efforts) : [],
      UNSUPPORTED_SETTINGS,
    );
  },
};

/** `/openai/v1/models` lists the models that could be deployed. Only this older API lists deployments. */
const DEPLOYMENTS_PATH = '/../deployments?api-version=2023-03-15-preview';

/** `@ai-sdk/azure` wraps the same class, but pins an older version with an older model catalog. */
export const azure: Vendor = {
  ...responses,
  // Each resource has its own host, so only the path is a default.
  defaultBaseUrl: 'https://RESOURCE.openai.azure.com/openai/v1',
  buildHeaders: (apiKey) => ({ ...(apiKey && { 'api-key': apiKey }) }),
  async listModels(getJson) {
    const { data } = await getJson<{ data: { id: string; model?: string }[] }>(DEPLOYMENTS_PATH);
    const deployments = data.map(({ id, model }) => ({ name: id, baseModel: toStringOrEmpty(model) || id }));
    return { models: deployments.filter(({ baseModel }) => !NON_CHAT_MODEL.test(baseModel)) };
  },
};
