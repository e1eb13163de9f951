import { setTimeout as sleep } from 'node:timers/promises';
import type { Usage } from '../domain/generation.ts';
import type { Adapter, Attempt, AttemptResult, ModelTarget, ProviderFailure } from './adapter.ts';
import { acceptsChatCompletions, ADAPTERS, getAdapter } from './adapters.ts';
import { countJsonBytes, withEstimate } from './estimate.ts';
import { describeFailedFinish } from './failure.ts';
import { isTextFile } from './files.ts';
import type { DeltaListener, Model, ModelOutcome } from './model.ts';
import { toToolCalls } from './tool-calls.ts';

const BACKOFF_MS = [500, 1500];
const MAX_RETRY_AFTER_MS = 60_000;
/** A server reports one error at a time, and may reject the roles, the tools, an image and settings. */
const MAX_FALLBACK_ATTEMPTS = 8;

function getRetryDelayMs(failure: ProviderFailure, retryCount: number): number | undefined {
  const backoffMs = BACKOFF_MS[retryCount];
  if (!failure.isTransient || backoffMs === undefined) return undefined;
  const delayMs = failure.retryAfterMs ?? backoffMs * (0.75 + Math.random() / 2);
  return delayMs <= MAX_RETRY_AFTER_MS ? Math.max(delayMs, 0) : undefined;
}

function getBilledUsage({ request, signal }: Attempt, result: AttemptResult, emittedBytes: number): Usage {
  const bytes = emittedBytes + countJsonBytes(result.calls.map((call) => call.arguments));
  const isComplete = result.finishReason !== undefined;
  const isBillable = bytes > 0 || isComplete || signal.aborted;
  return isBillable ? withEstimate(result.usage, request, { bytes, isComplete }) : result.usage;
}

function toModelOutcome(attempt: Attempt, result: AttemptResult, emittedBytes: number): ModelOutcome {
  const { target, idleTimeoutMs, signal } = attempt;
  const { calls, finishReason, finishDetail, failure, outputs, unappliedSettings } = result;
  const commonFields = { usage: getBilledUsage(attempt, result, emittedBytes), outputs, unappliedSettings };
  if (finishReason && !failure) {
    if (finishReason !== 'CONTENT_FILTER' && finishReason !== 'OTHER')
      return { ending: 'finished', ...commonFields, ...toToolCalls(target, calls, finishReason) };
    const error = describeFailedFinish(target.endpoint, finishReason, finishDetail);
    return { ending: 'failed', ...commonFields, error, finishReason, contextOverflow: false };
  }
  if (signal.aborted) return { ending: 'aborted', ...commonFields };
  if (failure) {
    const { message: error, contextOverflow, contextWindow, status, retryAfterMs } = failure;
    return { ending: 'failed', ...commonFields, error, contextOverflow, contextWindow, status, retryAfterMs };
  }
  const cause = result.isTimedOut ? `sent nothing for ${idleTimeoutMs / 1000} s` : 'closed the stream';
  return {
    ending: 'cut',
    ...commonFields,
    error: `${target.endpoint.name} ${cause} before the reply was finished.`,
  };
}

/** Repeats a failed attempt, unchanged or simplified, as long as the model has produced no output. */
async function streamWithRetries(
  adapter: Adapter,
  attempt: Attempt,
  { allowsFallback }: { allowsFallback: boolean },
): Promise<ModelOutcome> {
  const { signal } = attempt;
  const previousErrors = new Set<string>();
  let emittedBytes = 0;
  let retryCount = 0;
  const onDelta: DeltaListener = (type, text) => {
    if (!text) return;
    emittedBytes += Buffer.byteLength(text);
    attempt.onDelta(type, text);
  };

  while (!signal.aborted) {
    const currentAttempt = {
      ...attempt,
      onDelta,
      previousErrors: [...previousErrors].join('\n') || undefined,
    };
    const result = await adapter.sendAttempt(currentAttempt);
    const { failure } = result;
    if (!failure || signal.aborted || emittedBytes > 0 || result.outputs?.length)
      return toModelOutcome(attempt, result, emittedBytes);
    const isNewError = !previousErrors.has(failure.message) && previousErrors.size < MAX_FALLBACK_ATTEMPTS;
    if (
      allowsFallback &&
      isNewError &&
      adapter.fallbackErrorPattern.test(failure.message) &&
      (adapter.canAvoidError?.(currentAttempt, failure.message) ?? true)
    ) {
      previousErrors.add(failure.message);
      continue;
    }
    const delayMs = getRetryDelayMs(failure, retryCount++);
    if (delayMs === undefined) return toModelOutcome(attempt, result, emittedBytes);
    await sleep(delayMs, undefined, { signal }).catch(() => {});
  }
  return { ending: 'aborted', usage: {} };
}

export async function createRemoteModel(target: ModelTarget, idleTimeoutMs: number): Promise<Model> {
  const adapter = getAdapter(target);
  const isOpenAiCompatible = await acceptsChatCompletions(target);
  const capabilities = await adapter.getCapabilities(target);
  return {
    id: target.id,
    contextWindow: target.contextWindow,
    maxOutputTokens: target.maxOutputTokens,
    capabilities,
    maxImageBytes: adapter.maxImageBytes,
    isOpenAiCompatible,
    acceptsMediaType: (mediaType) =>
      isTextFile(mediaType) ||
      (adapter.acceptsMediaType(target, mediaType) &&
        (capabilities.images || !mediaType.startsWith('image/'))),
    stream(request, onDelta, signal) {
      const attempt = { target, request, onDelta, idleTimeoutMs, signal };
      // A client that supplied its own request must receive the error, not the response to a modified request.
      return isOpenAiCompatible && request.openAiOptions
        ? streamWithRetries(ADAPTERS.OPENAI, attempt, { allowsFallback: false })
        : streamWithRetries(adapter, attempt, { allowsFallback: true });
    },
  };
}
