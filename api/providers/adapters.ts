import type { Adapter, ModelTarget, ProviderKind } from './adapter.ts';
import { openai } from './openai/adapter.ts';
import { createSdkAdapter } from './sdk/adapter.ts';
import { anthropic } from './sdk/anthropic.ts';
import { gemini } from './sdk/gemini.ts';
import { azure, requiresResponsesApi, responses } from './sdk/responses.ts';

export const ADAPTERS: Record<ProviderKind, Adapter> = {
  OPENAI: openai,
  OPENAI_RESPONSES: createSdkAdapter(responses),
  AZURE: createSdkAdapter(azure),
  ANTHROPIC: createSdkAdapter(anthropic),
  GEMINI: createSdkAdapter(gemini),
};

/** The OpenAI models that the Responses API does not serve. */
const CHAT_ONLY_MODEL = /-search-(preview|api)\b|^gpt-3\.5-turbo-16k/;

/** The kind OPENAI uses the Responses API at OpenAI's own address, and /chat/completions elsewhere. */
export function getAdapter({ name, endpoint: { kind, baseUrl } }: ModelTarget): Adapter {
  const isHostedOpenAi = kind === 'OPENAI' && baseUrl === openai.defaultBaseUrl;
  return ADAPTERS[isHostedOpenAi && !CHAT_ONLY_MODEL.test(name) ? 'OPENAI_RESPONSES' : kind];
}

/** Returns true if a client's chat completion request for `target` can be forwarded with all its options. */
export async function acceptsChatCompletions(target: ModelTarget): Promise<boolean> {
  return (
    target.endpoint.kind === 'OPENAI' &&
    (getAdapter(target) === openai || !(await requiresResponsesApi(target)))
  );
}
