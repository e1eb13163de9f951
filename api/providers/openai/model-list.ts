import type { Sampling } from '../../domain/generation.ts';
import {
  toStringOrEmpty,
  toTokenCount,
  type Compatibility,
  type Endpoint,
  type ModelInfo,
} from '../adapter.ts';
import { addOllamaDetails } from './ollama.ts';

interface ModelListItem {
  id: string;
  name?: string;
  owned_by?: string;
  /** OpenRouter and Together. */
  context_length?: number;
  top_provider?: { max_completion_tokens?: number };
  architecture?: { input_modalities?: string[] };
  supported_parameters?: string[];
  reasoning?: { mandatory?: boolean; supported_efforts?: string[] };
  /** Groq. */
  context_window?: number;
  /** vLLM. */
  max_model_len?: number;
  /** llama.cpp. */
  meta?: { n_ctx?: number };
}

interface ModelList {
  /** Null if Ollama has no models. */
  data: ModelListItem[] | null;
  /** llama.cpp. */
  models?: { model?: string; capabilities?: string[] }[];
}

/** The list has no model type, so non-chat models are filtered by name. They remain usable by id. */
export const NON_CHAT_MODEL =
  /embed|rerank|whisper|transcribe|\btts\b|dall-e|gpt-image|moderation|realtime|^(sora|davinci|babbage)/i;

/** The entry of `supported_parameters` that each setting needs. */
const OPENROUTER_PARAMETERS: [keyof Sampling, string][] = [
  ['temperature', 'temperature'],
  ['topP', 'top_p'],
  ['topK', 'top_k'],
  ['minP', 'min_p'],
  ['frequencyPenalty', 'frequency_penalty'],
  ['presencePenalty', 'presence_penalty'],
  ['seed', 'seed'],
  ['stop', 'stop'],
  ['toolChoice', 'tool_choice'],
  ['toolName', 'tool_choice'],
  ['responseSchema', 'structured_outputs'],
];
/** OpenRouter converts these for a model that lists no efforts of its own. */
const OPENROUTER_EFFORT_NAMES = ['minimal', 'low', 'medium', 'high', 'xhigh'];

function readCompatibility(model: ModelListItem): Compatibility | undefined {
  const { supported_parameters: parameters, reasoning } = model;
  if (model.owned_by === 'llamacpp') return { server: 'llama.cpp' };
  if (!model.top_provider || !parameters?.length) return undefined;
  const efforts = reasoning?.supported_efforts?.length
    ? reasoning.supported_efforts
    : OPENROUTER_EFFORT_NAMES;
  return {
    server: 'openrouter',
    supportsTools: parameters.includes('tools'),
    unsupportedSettings: OPENROUTER_PARAMETERS.flatMap(([setting, name]) =>
      parameters.includes(name) ? [] : [setting],
    ),
    effortNames: parameters.includes('reasoning') ? efforts.concat(reasoning?.mandatory ? [] : ['none']) : [],
  };
}

function toModelInfo(model: ModelListItem, { models }: ModelList): ModelInfo {
  const llamaCppEntry =
    model.owned_by === 'llamacpp' ? models?.find((entry) => entry.model === model.id) : undefined;
  return {
    name: model.id,
    displayName: toStringOrEmpty(model.name),
    contextWindow: toTokenCount(
      model.context_length ?? model.context_window ?? model.max_model_len ?? model.meta?.n_ctx,
    ),
    maxOutputTokens: toTokenCount(model.top_provider?.max_completion_tokens),
    supportsImages:
      model.architecture?.input_modalities?.includes('image') ??
      llamaCppEntry?.capabilities?.includes('multimodal'),
    compatibility: readCompatibility(model),
  };
}

export async function listChatModels(
  getJson: <Body>(path: string) => Promise<Body>,
  endpoint: Endpoint,
): Promise<ModelInfo[]> {
  // Together returns a bare array.
  const body = await getJson<ModelListItem[] | ModelList>('/models');
  const list = Array.isArray(body) ? { data: body } : body;
  const models = (list.data ?? [])
    .filter(({ id }) => !NON_CHAT_MODEL.test(id))
    .map((model) => toModelInfo(model, list));
  // Ollama's list has no distinctive field, but each of its names has a tag.
  const mayBeOllama =
    models.length > 0 && models.every((model) => !model.compatibility && /:/.test(model.name));
  return mayBeOllama ? addOllamaDetails(models, getJson, endpoint) : models;
}
