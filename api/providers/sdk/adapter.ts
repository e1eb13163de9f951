// Adapts an AI SDK provider package at the `doStream` level. Retries and HTTP remain ours.
import type { LanguageModelV4CallOptions, LanguageModelV4FinishReason } from '@ai-sdk/provider';
import type { FinishReason } from '../../domain/generation.ts';
import {
  toStringOrEmpty,
  type Adapter,
  type Attempt,
  type AttemptResult,
  type ProviderFailure,
} from '../adapter.ts';
import { createRequestFailure, parseErrorEvent } from '../failure.ts';
import { buildCallOptions, FALLBACK_ERROR_PATTERNS, getOmittedSetting } from './call-options.ts';
import { IMAGE_TOOL_ID, ResponseCollector } from './response.ts';
import { SdkTransport } from './transport.ts';
import type { EventInspector, Vendor } from './vendor.ts';

const FINISH_REASONS: Record<LanguageModelV4FinishReason['unified'], FinishReason | undefined> = {
  stop: 'STOP',
  length: 'LENGTH',
  'tool-calls': 'TOOL_CALLS',
  'content-filter': 'CONTENT_FILTER',
  error: 'OTHER',
  other: 'OTHER',
  interrupted: undefined,
};

function toFinish(
  vendor: Vendor,
  inspector: EventInspector,
  sdkReason: LanguageModelV4FinishReason | undefined,
): Pick<AttemptResult, 'finishReason' | 'finishDetail'> {
  if (!sdkReason || !inspector.isFinished) return {};
  const { unified, raw = '' } = sdkReason;
  const info = vendor.failedFinishReasons.get(raw);
  const explanation = inspector.explanation || info?.explanation;
  return {
    finishReason: inspector.isRefusal ? 'CONTENT_FILTER' : (info?.finishReason ?? FINISH_REASONS[unified]),
    finishDetail: explanation
      ? `${explanation}${raw && ` (${raw})`}`
      : raw && `its finish reason was "${raw}".`,
  };
}

function getGeneratedImageType({ tools }: LanguageModelV4CallOptions): string {
  const tool = tools?.find(({ name }) => name === IMAGE_TOOL_ID);
  return `image/${(tool?.type === 'provider' && toStringOrEmpty(tool.args.outputFormat)) || 'png'}`;
}

/** Names the invalid option if `error` is the SDK's validation error. */
function describeRequestError(error: unknown): string {
  let cause = error as Error & { issues?: { path: PropertyKey[]; message: string }[] };
  while (!cause.issues && cause.cause instanceof Error) cause = cause.cause;
  const issue = cause.issues?.[0];
  return issue ? `providerOptions has an invalid ${issue.path.join('.')}: ${issue.message}` : cause.message;
}

async function sendAttempt(vendor: Vendor, attempt: Attempt): Promise<AttemptResult> {
  const { target, request } = attempt;
  const { callOptions, unappliedSettings } = await buildCallOptions(vendor, attempt);
  const inspector = vendor.createInspector();
  const transport = new SdkTransport(attempt, inspector);
  const collector = new ResponseCollector(attempt.onDelta, getGeneratedImageType(callOptions));
  const createReadFailure = (): ProviderFailure =>
    parseErrorEvent(target.endpoint, 'its stream could not be read.');
  let sdkFailure: ProviderFailure | undefined;
  try {
    const model = await vendor.createModel(target, transport.fetch);
    const { stream } = await model.doStream(callOptions);
    for await (const part of stream) {
      if (part.type !== 'error') collector.readPart(part);
      else if (!vendor.isIgnorableEvent?.((part.error as { value?: never }).value as never))
        sdkFailure ??= createReadFailure();
    }
  } catch (error) {
    sdkFailure = transport.hasSentRequest
      ? createReadFailure()
      : createRequestFailure(target.endpoint, describeRequestError(error));
  }
  const { failure = sdkFailure, isTimedOut } = transport.close();
  const omittedSettings = collector.warnings.flatMap(
    (warning) => getOmittedSetting(warning, request.sampling) ?? [],
  );
  return {
    ...toFinish(vendor, inspector, collector.finishReason),
    failure,
    isTimedOut,
    calls: collector.calls,
    outputs: collector.outputs,
    usage: collector.usage ?? inspector.partialUsage ?? {},
    unappliedSettings: [...new Set([...unappliedSettings, ...omittedSettings])],
  };
}

export function createSdkAdapter(vendor: Vendor): Adapter {
  const patterns = [
    ...FALLBACK_ERROR_PATTERNS,
    ...(vendor.fallbackErrorPattern ? [vendor.fallbackErrorPattern] : []),
  ];
  return {
    ...vendor,
    fallbackErrorPattern: new RegExp(patterns.map(({ source }) => source).join('|'), 'i'),
    sendAttempt: (attempt) => sendAttempt(vendor, attempt),
  };
}
