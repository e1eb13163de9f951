import type { ModelTarget } from '../adapter.ts';

export const OPENAI_HOST = /(^|\.)openai\.(azure\.)?com$/;

export function isHostedAt({ endpoint }: ModelTarget, host: RegExp): boolean {
  return host.test(new URL(endpoint.baseUrl).hostname);
}

/** The host identifies OpenRouter for an unlisted model, and the model list identifies it behind a proxy. */
export function isOpenRouter(target: ModelTarget): boolean {
  return target.compatibility?.server === 'openrouter' || isHostedAt(target, /(^|\.)openrouter\.ai$/);
}
