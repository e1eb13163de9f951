// The checks of `threadkeep doctor`. They use only the `Model` interface, as a reply does.
import { randomInt } from 'node:crypto';
import { z } from 'zod';
import type { Sampling, Usage } from '../domain/generation.ts';
import { quoteValue } from '../lib/errors.ts';
import { tryParseJson, type JsonObject } from '../lib/json.ts';
import type { Model, ModelMessage, ModelOutcome, ModelRequest, ToolDefinition } from './model.ts';

interface CheckResult {
  /** `warning` means that the request succeeded, but did not show that the feature works. */
  status: 'ok' | 'warning' | 'failed' | 'skipped';
  detail: string;
}

export type NamedCheckResult = CheckResult & { name: string };

type Reply = Extract<ModelOutcome, { ending: 'finished' }> & {
  text: string;
  reasoning: string;
  textChunkCount: number;
};

/** Bounds the cost of a request, and leaves room for a reasoning model to reach its answer. */
const MAX_OUTPUT_TOKENS = 2048;
const REQUEST_TIMEOUT_MS = 180_000;

const LOCKER_TOOL: ToolDefinition = {
  name: 'get_locker_code',
  description: 'Returns the code that opens a locker.',
  inputSchema: { type: 'object', properties: { locker: { type: 'integer' } }, required: ['locker'] },
};
const CAPITAL_SCHEMA = z.strictObject({ city: z.string(), isCoastal: z.boolean() });

class CheckError extends Error {}

function createPrompt(text: string): ModelMessage {
  return { role: 'user', parts: [{ type: 'text', text }] };
}

/** Throws a `CheckError` unless the reply has a finish reason that indicates success. */
async function requestReply(
  model: Model,
  messages: ModelMessage[],
  { sampling, tools }: Partial<Pick<ModelRequest, 'sampling' | 'tools'>> = {},
): Promise<Reply> {
  const received = { text: '', reasoning: '', textChunkCount: 0 };
  const maxOutputTokens = Math.min(
    MAX_OUTPUT_TOKENS,
    model.maxOutputTokens ?? Infinity,
    Math.ceil((model.contextWindow ?? Infinity) / 2),
  );
  const outcome = await model.stream(
    { messages, tools, sampling: { maxOutputTokens, ...sampling } },
    (type, text) => {
      received[type] += text;
      if (type === 'text') received.textChunkCount++;
    },
    AbortSignal.timeout(REQUEST_TIMEOUT_MS),
  );
  if (outcome.ending === 'finished') return { ...outcome, ...received };
  throw new CheckError(
    outcome.ending === 'aborted'
      ? `The reply did not end within ${REQUEST_TIMEOUT_MS / 1000} s.`
      : outcome.error,
  );
}

function describeAnswer({ text, finishReason }: Reply): string {
  return `The answer was ${text ? quoteValue(text) : 'empty'}, with finish reason ${finishReason}.`;
}

function isUnapplied({ unappliedSettings = [] }: Reply, setting: keyof Sampling): boolean {
  return unappliedSettings.includes(setting);
}

function checkStreaming(reply: Reply): CheckResult {
  if (reply.textChunkCount === 0) return { status: 'failed', detail: describeAnswer(reply) };
  if (reply.textChunkCount === 1)
    return { status: 'warning', detail: 'The answer arrived in one chunk. The server may buffer replies.' };
  return { status: 'ok', detail: `The answer arrived in ${reply.textChunkCount} chunks.` };
}

function checkUsage({ inputTokens, outputTokens }: Usage): CheckResult {
  if (inputTokens && outputTokens)
    return { status: 'ok', detail: `${inputTokens} input and ${outputTokens} output tokens were reported.` };
  const missingCounts = [!inputTokens && 'input', !outputTokens && 'output'].filter(Boolean).join(' or ');
  return { status: 'failed', detail: `The provider reported no ${missingCounts} token count.` };
}

async function checkTools(model: Model): Promise<CheckResult> {
  const prompt = createPrompt(`Call ${LOCKER_TOOL.name} for locker 7, and then tell me the code.`);
  const tools = [LOCKER_TOOL];
  const first = await requestReply(model, [prompt], { tools });
  if (!first.toolCalls.some(({ name }) => name === LOCKER_TOOL.name)) {
    const detail = `The model or its server may not support tools: no call was made. ${describeAnswer(first)}`;
    return { status: 'failed', detail };
  }
  const code = String(randomInt(100, 1000));
  const parts = first.toolCalls.map((call) => ({ type: 'tool' as const, ...call, output: code }));
  const second = await requestReply(model, [prompt, { role: 'assistant', parts }], { tools });
  return second.text.includes(code)
    ? { status: 'ok', detail: 'The model called the tool and used its result.' }
    : { status: 'failed', detail: `The model ignored the tool result ${code}. ${describeAnswer(second)}` };
}

async function checkReasoning(model: Model): Promise<CheckResult> {
  const prompt = createPrompt('How many primes are there between 100 and 130? Answer with the number only.');
  const reply = await requestReply(model, [prompt], { sampling: { reasoningEffort: 'LOW' } });
  const { reasoningTokens } = reply.usage;
  if (reply.reasoning.trim())
    return { status: 'ok', detail: `${reply.reasoning.length} characters of reasoning were streamed.` };
  if (reasoningTokens)
    return { status: 'ok', detail: `${reasoningTokens} reasoning tokens were reported, without their text.` };
  return isUnapplied(reply, 'reasoningEffort')
    ? { status: 'skipped', detail: 'The model does not support reasoningEffort.' }
    : { status: 'warning', detail: 'The request set reasoningEffort, but the reply had no reasoning.' };
}

async function checkStructuredOutput(model: Model): Promise<CheckResult> {
  // The prompt omits the property names, so the answer conforms only if the schema was applied.
  const prompt = createPrompt('Describe the capital of Portugal in JSON.');
  const { $schema: _, ...responseSchema } = z.toJSONSchema(CAPITAL_SCHEMA) as JsonObject;
  const reply = await requestReply(model, [prompt], { sampling: { responseSchema } });
  if (isUnapplied(reply, 'responseSchema'))
    return { status: 'skipped', detail: 'The model does not support responseSchema.' };
  return CAPITAL_SCHEMA.safeParse(tryParseJson(reply.text)).success
    ? { status: 'ok', detail: 'The answer conforms to the schema.' }
    : { status: 'failed', detail: `The answer does not conform to the schema. ${describeAnswer(reply)}` };
}

function toFailedResult(error: unknown): CheckResult {
  if (!(error instanceof CheckError)) throw error;
  return { status: 'failed', detail: error.message };
}

const FEATURE_CHECKS = {
  tools: checkTools,
  reasoning: checkReasoning,
  'structured output': checkStructuredOutput,
};

/** Sends at most five requests, one at a time, and yields the result of each check. */
export async function* diagnoseModel(model: Model): AsyncGenerator<NamedCheckResult> {
  const prompt = createPrompt('Count from 1 to 30, separated by spaces.');
  const reply = await requestReply(model, [prompt]).catch(toFailedResult);
  if ('status' in reply) {
    yield { name: 'streaming', ...reply };
    for (const name of ['usage', ...Object.keys(FEATURE_CHECKS)])
      yield { name, status: 'skipped', detail: 'The first request failed.' };
    return;
  }
  yield { name: 'streaming', ...checkStreaming(reply) };
  yield { name: 'usage', ...checkUsage(reply.usage) };
  for (const [name, runCheck] of Object.entries(FEATURE_CHECKS))
    yield { name, ...(await runCheck(model).catch(toFailedResult)) };
}
