import { createInputError, OperatorError, type ApiError } from '../lib/errors.ts';
import type { Endpoint, ProviderKind } from './adapter.ts';
import { ADAPTERS } from './adapters.ts';
import type { ProviderSettings } from './settings.ts';

/** Accepts `input` with or without the API version, or with the path of the completion endpoint. */
export function normalizeBaseUrl(kind: ProviderKind, input: string | null | undefined): string {
  const defaultBaseUrl = ADAPTERS[kind].defaultBaseUrl;
  if (kind === 'AZURE' && !input?.trim())
    throw createInputError(`baseUrl is required for Azure, as in ${defaultBaseUrl}.`, 'baseUrl');
  const address = input?.trim() || defaultBaseUrl;
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) {
    throw createInputError('baseUrl must be a URL that starts with http:// or https://.', 'baseUrl');
  }
  // The errors omit the URL, because it can contain a secret.
  const url = new URL(address);
  if (url.username || url.password || url.search) {
    throw createInputError(
      'baseUrl must not contain a user name, a password or a query string. Set the API key separately.',
      'baseUrl',
    );
  }
  const path = url.pathname.replace(/\/+$/, '').replace(/\/(chat\/completions|responses|messages)$/, '');
  // The Anthropic and Google SDKs append the version to any path. The OpenAI SDK uses the path unchanged.
  const hasVersion = kind.startsWith('OPENAI') ? path !== '' : /\/v\d\w*$/.test(path);
  if (hasVersion) return url.origin + path;
  // Azure's default path is /openai/v1.
  return (
    url.origin + (kind === 'AZURE' ? path.replace(/\/openai$/, '') : path) + new URL(defaultBaseUrl).pathname
  );
}

export function validateApiKey(input: string | null | undefined): string | undefined {
  const key = input?.trim();
  if (key && /[^ -~]/.test(key))
    throw createInputError(
      'apiKey must contain only printable ASCII characters, and no line break.',
      'apiKey',
    );
  return key || undefined;
}

export function readEnvironmentEndpoints(settings: ProviderSettings): Endpoint[] {
  const candidates: [ProviderKind, string | undefined, string | undefined][] = [
    ['OPENAI', settings.openaiBaseUrl, settings.openaiApiKey],
    ['ANTHROPIC', settings.anthropicBaseUrl, settings.anthropicApiKey],
    ['GEMINI', settings.geminiBaseUrl, settings.geminiApiKey],
    ['AZURE', settings.azureBaseUrl, settings.azureApiKey],
  ];
  return (
    candidates
      // Azure has no default address, and other programs use AZURE_API_KEY for other services.
      .filter(([kind, address, key]) => address || (key && kind !== 'AZURE'))
      .map(([kind, address, key]) => {
        try {
          return {
            name: kind.toLowerCase(),
            kind,
            baseUrl: normalizeBaseUrl(kind, address),
            apiKey: validateApiKey(key),
          };
        } catch (error) {
          throw new OperatorError(
            `Check ${kind}_BASE_URL and ${kind}_API_KEY. ${(error as ApiError).message}`,
          );
        }
      })
  );
}
