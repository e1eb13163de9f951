// A stand-in for each provider's API. Each rejects what the real API rejects, according to the AI SDK's catalogs.
import { getAnthropicLanguageModelEntry } from '@ai-sdk/anthropic/internal';
import { getGoogleLanguageModelEntry } from '@ai-sdk/google/internal';
import { openaiModelCatalog } from '@ai-sdk/openai/internal';
import { afterAll, beforeAll } from 'vitest';
import type { ModelTarget, ProviderKind } from '../../api/providers/adapter.ts';
import type { ModelRequest } from '../../api/providers/model.ts';
import { createRemoteModel } from '../../api/providers/remote-model.ts';
import type { Data } from '../support/databases.ts';
import { startModelServer, type ModelCall, type ModelServer, type Script } from '../support/model-server.ts';
import { API_KEY, createModelTarget, createUserMessage, encodeSse } from './support.ts';

export const SIGNATURE = 'SIGNED';

export interface ScriptedReply {
  reasoning?: string;
  text?: string[];
  calls?: { id: string; name: string; input: object }[];
  /** `stop`, `length`, `refusal` or a provider's own reason. With null, the stream has no final events. */
  finish?: string | null;
  explanation?: string;
}

interface StandIn {
  /** A current model. */
  model: string;
  path: RegExp;
  authHeader: string;
  /** Every reply reports 100 input tokens, of which 60 were cached, and 20 output tokens, with 8 of reasoning. */
  encodeReply(reply: ScriptedReply): object[];
  encodeError(message: string): object;
  /** Returns the API's error message for an invalid request. */
  validateRequest(body: Data, path: string): string | undefined | false;
}

function findUnknownField(object: object, fields: string): string | undefined {
  const name = Object.keys(object).find((key) => !fields.split(' ').includes(key));
  return name && `Unknown parameter: '${name}'.`;
}

const chatCompletions: StandIn = {
  model: 'local-model',
  path: /^\/v1\/chat\/completions$/,
  authHeader: 'authorization',
  encodeReply({ reasoning, text = [], calls = [], finish = 'stop', explanation }) {
    const toolCalls = calls.map(({ id, name, input }, index) => ({
      index,
      id,
      function: { name, arguments: JSON.stringify(input) },
    }));
    const details = [{ type: 'reasoning.text', text: reasoning, signature: SIGNATURE }];
    const events = [
      ...(reasoning ? [{ reasoning, reasoning_details: details }] : []),
      ...text.map((content) => ({ content })),
      ...toolCalls.map((call) => ({ tool_calls: [call] })),
      ...(finish === 'refusal' ? [{ refusal: explanation }] : []),
    ].map((delta) => ({ choices: [{ delta }] }));
    const usage = {
      prompt_tokens: 100,
      completion_tokens: 20,
      prompt_tokens_details: { cached_tokens: 60 },
      completion_tokens_details: { reasoning_tokens: 8 },
    };
    const choices = [{ delta: {}, finish_reason: finish === 'refusal' ? 'stop' : finish }];
    return finish === null ? events : [...events, { choices, usage }];
  },
  encodeError: (message) => ({ error: { message } }),
  validateRequest({ messages, tools, tool_choice }) {
    const callIds = messages.flatMap(({ tool_calls = [] }) => tool_calls.map(({ id }) => id));
    const resultIds = messages.flatMap(({ tool_call_id }) => tool_call_id ?? []);
    if (String(callIds) !== String(resultIds)) return 'Each tool call must be followed by a tool message.';
    return tool_choice && !tools && "'tool_choice' is only allowed when 'tools' are specified.";
  },
};

/** Encodes one output item of the Responses API, with `events` between its start and its end. */
export function encodeOutputItem(
  item: { id: string; [field: string]: unknown },
  events: object[] = [],
  output_index = 0,
) {
  return [
    { type: 'response.output_item.added', output_index, item: { ...item, encrypted_content: undefined } },
    ...events.map((event) => ({ ...event, item_id: item.id, output_index })),
    { type: 'response.output_item.done', output_index, item: { ...item, status: 'completed' } },
  ];
}

const responses: StandIn = {
  model: 'gpt-6.3-astra',
  path: /^\/v1\/responses$/,
  authHeader: 'authorization',
  encodeReply({ reasoning, text = [], calls = [], finish = 'stop', explanation }) {
    const summaryEvents = ['part.added', 'text.delta', 'part.done'].map((type) => ({
      type: `response.reasoning_summary_${type}`,
      summary_index: 0,
      delta: reasoning,
    }));
    const messageEvents = [
      ...text.map((delta) => ({ type: 'response.output_text.delta', delta })),
      ...(finish === 'refusal' ? [{ type: 'response.refusal.delta', delta: explanation }] : []),
    ];
    const events = [
      { type: 'response.created', response: { id: 'resp_1', created_at: 1, model: 'm', error: null } },
      ...(reasoning
        ? encodeOutputItem({ type: 'reasoning', id: 'rs_1', encrypted_content: SIGNATURE }, summaryEvents)
        : []),
      ...encodeOutputItem({ type: 'message', id: 'msg_1' }, messageEvents, 1),
      ...calls.flatMap(({ id, name, input }, index) =>
        encodeOutputItem(
          { type: 'function_call', id: `fc_${id}`, call_id: id, name, arguments: JSON.stringify(input) },
          [],
          2 + index,
        ),
      ),
    ];
    if (finish === null) return events;
    const usage = {
      input_tokens: 100,
      output_tokens: 20,
      input_tokens_details: { cached_tokens: 60 },
      output_tokens_details: { reasoning_tokens: 8 },
    };
    const incomplete_details = { reason: finish === 'length' ? 'max_output_tokens' : finish };
    return [
      ...events,
      finish === 'stop' || finish === 'refusal'
        ? { type: 'response.completed', response: { usage } }
        : { type: 'response.incomplete', response: { usage, incomplete_details } },
    ];
  },
  encodeError: (message) => ({
    type: 'response.failed',
    sequence_number: 9,
    response: { error: { code: 'invalid_prompt', message } },
  }),
  validateRequest(body) {
    const { reasoning, sampling } = (openaiModelCatalog[body.model] ?? openaiModelCatalog['gpt-6-astra'])
      .capabilities.language!;
    const effort = body.reasoning?.effort;
    if (effort && !reasoning.efforts?.includes(effort))
      return "Unsupported parameter: 'reasoning.effort' is not supported with this model.";
    const rejectedName =
      sampling.temperature !== true &&
      effort !== 'none' &&
      ['temperature', 'top_p'].find((name) => name in body);
    if (rejectedName) return `Unsupported parameter: '${rejectedName}' is not supported with this model.`;
    if (body.max_output_tokens < 16) return "Invalid 'max_output_tokens': integer below minimum value.";
    const getCallIds = (type: string) =>
      String(body.input.filter((item) => item.type === type).map((item) => item.call_id));
    if (getCallIds('function_call') !== getCallIds('function_call_output'))
      return 'No tool output found for function call.';
    if (
      body.input.some(
        (item) => item.type === 'item_reference' || (item.type === 'reasoning' && !item.encrypted_content),
      )
    )
      return 'Items are not persisted when `store` is set to false.';
    const format = body.text?.format;
    if (format?.strict && format.schema.additionalProperties !== false)
      return "Invalid schema for response_format 'response': 'additionalProperties' is required to be supplied and to be false.";
    return findUnknownField(
      body,
      'model input stream store include reasoning text tools tool_choice temperature top_p max_output_tokens service_tier',
    );
  },
};

/** Encodes one content block of the Messages API. */
export function encodeBlock(index: number, content_block: object, deltas: object[] = []) {
  return [
    { type: 'content_block_start', index, content_block },
    ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
    { type: 'content_block_stop', index },
  ];
}

const anthropic: StandIn = {
  model: 'claude-sonnet-5',
  path: /^\/v1\/messages$/,
  authHeader: 'x-api-key',
  encodeReply({ reasoning, text = [], calls = [], finish = 'stop', explanation }) {
    const inputUsage = { input_tokens: 10, cache_read_input_tokens: 60, cache_creation_input_tokens: 30 };
    const thinkingDeltas = [
      { type: 'thinking_delta', thinking: reasoning },
      { type: 'signature_delta', signature: SIGNATURE },
    ];
    const events = [
      { type: 'message_start', message: { id: 'msg_1', usage: inputUsage } },
      ...(reasoning ? encodeBlock(0, { type: 'thinking', thinking: '' }, thinkingDeltas) : []),
      ...encodeBlock(
        1,
        { type: 'text', text: '' },
        text.map((chunk) => ({ type: 'text_delta', text: chunk })),
      ),
      ...calls.flatMap(({ id, name, input }, index) =>
        encodeBlock(2 + index, { type: 'tool_use', id, name, input: {} }, [
          { type: 'input_json_delta', partial_json: JSON.stringify(input) },
        ]),
      ),
    ];
    if (finish === null) return events;
    const delta = {
      stop_reason:
        { stop: calls.length > 0 ? 'tool_use' : 'end_turn', length: 'max_tokens' }[finish] ?? finish,
      stop_details: explanation && { type: finish, explanation },
    };
    const usage = { output_tokens: 20, output_tokens_details: { thinking_tokens: 8 } };
    return [...events, { type: 'message_delta', delta, usage }, { type: 'message_stop' }];
  },
  encodeError: (message) => ({ type: 'error', error: { type: 'invalid_request_error', message } }),
  validateRequest(body) {
    const { capabilities, requestConfig } = getAnthropicLanguageModelEntry(body.model);
    const { sampling, reasoning, tools } = capabilities.language;
    const { thinking, messages } = body;
    const isThinking = thinking && thinking.type !== 'disabled';
    const rejectedName =
      (!sampling.temperature || isThinking) && ['temperature', 'top_p', 'top_k'].find((name) => name in body);
    if (rejectedName) return `\`${rejectedName}\` is deprecated for this model.`;
    if (body.temperature > 1 || ('temperature' in body && 'top_p' in body)) return 'Invalid temperature.';
    if (!(body.max_tokens <= requestConfig.language.maxOutputTokens)) return 'Invalid max_tokens.';
    const allowedModes = {
      adaptive: reasoning.adaptive,
      enabled: reasoning.budget,
      disabled: reasoning.canDisable,
    };
    if (allowedModes[thinking?.type] === false) return 'Invalid thinking.type.';
    if (thinking?.budget_tokens < 1024 || thinking?.budget_tokens >= body.max_tokens)
      return 'Invalid budget_tokens.';
    if (/any|tool/.test(body.tool_choice?.type) && (!tools.forcedChoice || thinking?.type === 'enabled'))
      return 'Invalid tool_choice.';
    if (JSON.stringify(body).split('cache_control').length > 5)
      return 'At most 4 blocks may have cache_control.';
    if (messages[0].role !== 'user' || messages.at(-1).role !== 'user')
      return 'The first and last message must be the user’s.';
    for (const [index, { content }] of messages.entries()) {
      if (content.length === 0 || content.some(({ text }) => text?.trim() === ''))
        return 'Content must be non-empty.';
      const callIds = content.flatMap(({ id }) => id ?? []);
      const resultIds =
        messages[index + 1]?.content.slice(0, callIds.length).map((block) => block.tool_use_id) ?? [];
      if (String(callIds) !== String(resultIds) || callIds.some((id) => !/^[\w-]+$/.test(id)))
        return 'Invalid tool_use ids.';
      if (callIds.length > 0 && !body.tools) return 'A request with tool_use blocks must define tools.';
    }
    return findUnknownField(
      body,
      'model messages system stream max_tokens temperature top_p top_k stop_sequences thinking output_config tools tool_choice service_tier',
    );
  },
};

const gemini: StandIn = {
  model: 'gemini-3.8-flash',
  path: /^\/v1\/models\/[^/]+:streamGenerateContent\?alt=sse$/,
  authHeader: 'x-goog-api-key',
  encodeReply({ reasoning, text = [], calls = [], finish = 'stop', explanation }) {
    const events = [
      ...(reasoning ? [{ text: reasoning, thought: true }] : []),
      ...text.map((chunk) => ({ text: chunk })),
      ...calls.map(({ id, name, input }, index) => ({
        functionCall: { id, name, args: input },
        thoughtSignature: index === 0 ? SIGNATURE : undefined,
      })),
    ].map((part) => ({ candidates: [{ content: { role: 'model', parts: [part] } }] }));
    if (finish === null) return events;
    const finishReason = { stop: 'STOP', length: 'MAX_TOKENS', refusal: 'SAFETY' }[finish] ?? finish;
    const usageMetadata = {
      promptTokenCount: 100,
      cachedContentTokenCount: 60,
      candidatesTokenCount: 12,
      thoughtsTokenCount: 8,
    };
    return [...events, { candidates: [{ finishReason, finishMessage: explanation }], usageMetadata }];
  },
  encodeError: (message) => ({ error: { code: 400, message, status: 'INVALID_ARGUMENT' } }),
  validateRequest({ contents, generationConfig }, path) {
    const { sampling, reasoning, tools } = getGoogleLanguageModelEntry(/models\/([^:]+)/.exec(path)![1])
      .capabilities.language;
    if (sampling.penalties !== true && /Penalty/.test(String(Object.keys(generationConfig))))
      return 'Penalty is not enabled for this model.';
    const level = generationConfig.thinkingConfig?.thinkingLevel;
    if (level && !reasoning.efforts?.includes(level)) return 'Invalid thinkingLevel.';
    if (contents[0].role !== 'user' || contents.at(-1).role !== 'user')
      return 'The first and last turn must be the user’s.';
    for (const [index, { parts }] of contents.entries()) {
      if (parts.length === 0) return 'contents.parts must not be empty.';
      const calls = parts.filter((part) => part.functionCall);
      if (calls.length === 0) continue;
      if (contents[index - 1].role !== 'user') return 'A function call turn must follow a user turn.';
      if (tools.thoughtSignatures && !calls[0].thoughtSignature)
        return 'Function call is missing a signature.';
      if (contents[index + 1].parts.filter((part) => part.functionResponse).length !== calls.length)
        return 'The number of function responses must equal the number of function calls.';
    }
    return undefined;
  },
};

export const STAND_INS: Record<ProviderKind, StandIn> = {
  OPENAI: chatCompletions,
  OPENAI_RESPONSES: responses,
  AZURE: { ...responses, authHeader: 'api-key' },
  ANTHROPIC: anthropic,
  GEMINI: gemini,
};

interface RunOptions extends Partial<ModelRequest> {
  target?: Partial<ModelTarget>;
  idleTimeoutMs?: number;
  signal?: AbortSignal;
  onDelta?: () => void;
}

export function sendEvents(events: object[]): Script {
  return (call) => call.raw(encodeSse(events)).end();
}

/** Starts a server for the test file. The returned function streams one reply from the stand-in for `kind`. */
export function createStandInRunner() {
  let server: ModelServer;
  beforeAll(async () => void (server = await startModelServer()));
  afterAll(() => server.close());

  return async (
    kind: ProviderKind,
    reply: ScriptedReply | Script,
    {
      target,
      idleTimeoutMs = 30_000,
      signal = new AbortController().signal,
      onDelta,
      ...request
    }: RunOptions = {},
  ) => {
    const standIn = STAND_INS[kind];
    server.requests = [];
    server.on(/^/, (call: ModelCall) => {
      if (!standIn.path.test(call.path)) return call.fail(404, 'Unknown path.');
      if (!call.headers[standIn.authHeader]?.includes(API_KEY)) return call.fail(401, 'Invalid API key.');
      const error = standIn.validateRequest(call.body, call.path);
      if (error) return call.fail(400, error);
      return (typeof reply === 'function' ? reply : sendEvents(standIn.encodeReply(reply)))(call);
    });
    const modelTarget = { ...createModelTarget(kind, server.url, target?.name ?? standIn.model), ...target };
    const model = await createRemoteModel(modelTarget, idleTimeoutMs);
    const received = { text: '', reasoning: '' };
    const outcome = await model.stream(
      { messages: [createUserMessage('Hello')], sampling: {}, ...request },
      (type, text) => {
        received[type] += text;
        onDelta?.();
      },
      signal,
    );
    const { requests } = server;
    return { ...received, outcome, model, requests, body: requests.at(-1)?.body as Data };
  };
}
