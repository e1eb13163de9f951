import type { IncomingMessage } from 'node:http';
import type { FinishReason } from '../domain/generation.ts';
import { tryParseJson } from '../lib/json.ts';
import { toStringOrEmpty, toTokenCount, type Endpoint, type ProviderFailure } from './adapter.ts';
import { isOverflowError } from './overflow-errors.ts';

interface ErrorDetail {
  message?: unknown;
  detail?: unknown;
  type?: unknown;
  code?: unknown;
  /** llama.cpp's context window. */
  n_ctx?: unknown;
  metadata?: { raw?: unknown };
  details?: ({ retryDelay?: unknown } | null)[];
}

const MAX_REASON_LENGTH = 1000;
const PROXY_ERROR_CODES = new Set(['ERR_PROXY_TUNNEL', 'ERR_PROXY_INVALID_CONFIG']);

/** Providers echo an invalid API key, either in full or partly masked with asterisks. */
function redactSecrets(text: string, { apiKey }: Endpoint): string {
  // Servers without authentication get placeholder keys such as "none", which also occur in ordinary text.
  const redactedText = apiKey && apiKey.length >= 8 ? text.replaceAll(apiKey, '[key]') : text;
  return redactedText
    .slice(0, MAX_REASON_LENGTH)
    .replace(/\bsk-[\w*-]{8,}/g, '[key]')
    .replaceAll('\0', '')
    .toWellFormed();
}

function extractErrorDetail(payload: unknown): ErrorDetail {
  if (typeof payload === 'string') return { message: payload };
  if (typeof payload !== 'object' || payload === null) return {};
  if (Array.isArray(payload)) return extractErrorDetail(payload[0]);
  return 'error' in payload && payload.error ? { ...payload, ...extractErrorDetail(payload.error) } : payload;
}

function createFailure(
  endpoint: Endpoint,
  summary: string,
  detail: ErrorDetail,
  status: number,
): ProviderFailure {
  const reason = [detail.message ?? detail.detail, detail.metadata?.raw]
    .map(toStringOrEmpty)
    .join(' ')
    .trim();
  const labels = `${toStringOrEmpty(detail.type)} ${toStringOrEmpty(detail.code)}`;
  const contextOverflow = isOverflowError(status, labels, reason);
  const isRetryable =
    status === 408 ||
    status === 429 ||
    status >= 500 ||
    /overloaded|rate_limit|server_error|api_error/.test(labels);
  return {
    message: redactSecrets(`${endpoint.name} ${summary}${reason ? `: ${reason}` : '.'}`, endpoint),
    contextOverflow,
    contextWindow: toTokenCount(detail.n_ctx),
    isTransient: isRetryable && !contextOverflow && !labels.includes('insufficient_quota'),
  };
}

function parseRetryAfterMs({ headers }: IncomingMessage, { details }: ErrorDetail): number | undefined {
  const header = toStringOrEmpty(headers['retry-after']);
  const bodyRetryDelay = Array.isArray(details)
    ? details.find((item) => item?.retryDelay)?.retryDelay
    : undefined;
  return [
    Number(headers['retry-after-ms']),
    Number(header || NaN) * 1000,
    Date.parse(header) - Date.now(),
    parseFloat(toStringOrEmpty(bodyRetryDelay)) * 1000,
  ].find(Number.isFinite);
}

/** Parses a response that is not the requested event stream or model list. */
export function parseErrorResponse(
  endpoint: Endpoint,
  response: IncomingMessage,
  body: string,
): ProviderFailure {
  const status = response.statusCode ?? 0;
  // A proxy's HTML error page adds nothing to the status code.
  const detail = extractErrorDetail(tryParseJson(body) ?? (body.trimStart().startsWith('<') ? '' : body));
  if (status < 400 && !detail.message) {
    detail.message = `that is ${status < 300 ? 'not what its API sends' : 'a redirect'}. Check the provider's address.`;
  }
  const failure = createFailure(endpoint, `answered ${status}`, detail, status);
  const shouldRetry = response.headers['x-should-retry'];
  return {
    ...failure,
    isTransient: shouldRetry === 'true' || (shouldRetry !== 'false' && failure.isTransient),
    status,
    retryAfterMs: parseRetryAfterMs(response, detail),
  };
}

/** Parses an error event in a stream whose status was 200. */
export function parseErrorEvent(endpoint: Endpoint, payload: unknown): ProviderFailure {
  const detail = extractErrorDetail(payload);
  return createFailure(endpoint, 'reported an error', detail, Number(detail.code));
}

/** Describes a reply that the provider ended with the finish reason CONTENT_FILTER or OTHER. */
export function describeFailedFinish(
  endpoint: Endpoint,
  finishReason: FinishReason,
  detail?: string,
): string {
  const summary = finishReason === 'CONTENT_FILTER' ? 'refused to answer' : 'could not finish the reply';
  return redactSecrets(`${endpoint.name} ${summary}${detail ? `: ${detail}` : '.'}`, endpoint);
}

/** Describes a request that could not be encoded for the provider. */
export function createRequestFailure(endpoint: Endpoint, reason: string): ProviderFailure {
  const message = redactSecrets(`The request for ${endpoint.name} is invalid: ${reason}`, endpoint);
  return { message, contextOverflow: false, isTransient: false };
}

export function parseConnectionError(endpoint: Endpoint, error: unknown): ProviderFailure {
  // Uses only `code`, because the message may contain the base URL, which only administrators may see.
  const { code = 'no answer' } = error as NodeJS.ErrnoException;
  const advice = PROXY_ERROR_CODES.has(code)
    ? 'Check HTTPS_PROXY, HTTP_PROXY and NO_PROXY.'
    : 'Check that it is running, and its address.';
  return {
    message: `${endpoint.name} could not be reached (${code}). ${advice}`,
    contextOverflow: false,
    // Usually a keep-alive connection that the server had just closed.
    isTransient: code === 'ECONNRESET' || code === 'EPIPE',
  };
}
