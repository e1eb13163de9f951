// The behaviour that is particular to one provider of the AI SDK. contract.test.ts has what they share.
import { describe, expect, test } from 'vitest';
import { REASONING_EFFORTS } from '../../api/domain/generation.ts';
import type { ProviderKind } from '../../api/providers/adapter.ts';
import { acceptsChatCompletions, ADAPTERS, getAdapter } from '../../api/providers/adapters.ts';
import { selectAutomaticModel } from '../../api/providers/default-model.ts';
import type { ModelMessage } from '../../api/providers/model.ts';
import type { Script } from '../support/model-server.ts';
import {
  createStandInRunner,
  encodeBlock,
  encodeOutputItem,
  sendEvents,
  SIGNATURE,
  STAND_INS,
} from './stand-ins.ts';
import { chainScripts, createAssistantMessage, createModelTarget, createUserMessage } from './support.ts';

const runStandIn = createStandInRunner();
const tools = [{ name: 'look', inputSchema: { type: 'object' } }];
const ANSWER = { text: ['A'] };
const IMAGE = Buffer.from('image bytes');

const sendAnswer = (kind: ProviderKind) => sendEvents(STAND_INS[kind].encodeReply(ANSWER));
const rejectRequest =
  (message: string): Script =>
  (call) =>
    call.fail(400, message);

/** Sends a normal answer, with `events` inserted after its first event. */
const sendWithEvents = (kind: ProviderKind, events: object[]) =>
  sendEvents(STAND_INS[kind].encodeReply(ANSWER).toSpliced(1, 0, ...events));

/** Returns a tool loop whose call has `replay` in the format of version 0.1.0. */
function createStoredToolLoop(kind: ProviderKind, replay): ModelMessage[] {
  const origin = { model: `acme/${STAND_INS[kind].model}`, index: 0, replay };
  const call = {
    type: 'tool' as const,
    callId: 'c',
    name: 'look',
    input: {},
    output: 'Seen',
    metadata: { origin },
  };
  return [
    createUserMessage('Look'),
    { role: 'assistant', parts: [{ type: 'text', text: 'Looking.' }, call] },
  ];
}

test.each([
  ['OPENAI_RESPONSES', 'gpt-6.3-astra', 'LOW MEDIUM HIGH MAX'],
  ['OPENAI_RESPONSES', 'gpt-5.6', 'NONE LOW MEDIUM HIGH MAX'],
  ['OPENAI_RESPONSES', 'gpt-5-pro', 'HIGH'],
  ['OPENAI_RESPONSES', 'gpt-4o', ''],
  ['ANTHROPIC', 'claude-opus-5-6', 'LOW MEDIUM HIGH MAX'],
  ['ANTHROPIC', 'claude-haiku-4-5-20251001', 'NONE MINIMAL LOW MEDIUM HIGH MAX'],
  ['GEMINI', 'gemini-3.8-flash', 'LOW MEDIUM HIGH'],
  ['GEMINI', 'gemini-2.5-pro', 'MINIMAL LOW MEDIUM HIGH MAX'],
  ['GEMINI', 'gemini-2.0-flash', ''],
] as const)('%s %s offers the efforts "%s", and accepts a request with any', async (kind, name, efforts) => {
  for (const reasoningEffort of REASONING_EFFORTS) {
    const sampling = { reasoningEffort, temperature: 1.5, topP: 0.9, toolChoice: 'REQUIRED' as const };
    const { outcome, requests, model } = await runStandIn(kind, ANSWER, {
      target: { name },
      sampling,
      tools,
    });
    expect(model.capabilities.reasoningEfforts.join(' ')).toBe(efforts);
    expect([outcome.ending, requests.length]).toEqual(['finished', 1]);
    expect(outcome.unappliedSettings?.includes('reasoningEffort')).toBe(
      !efforts && reasoningEffort !== 'NONE',
    );
  }
});

test.each(['OPENAI_RESPONSES', 'ANTHROPIC', 'GEMINI'] as const)(
  '%s gets no malformed replay data',
  async (kind) => {
    const unsignedReasoning = {
      type: 'reasoning',
      text: '',
      providerOptions: { openai: { itemId: 'rs_1' } },
    };
    for (const replay of [5, [null], { parts: 5 }, { parts: [null, { type: 'file' }, unsignedReasoning] }]) {
      const { outcome } = await runStandIn(kind, ANSWER, {
        messages: createStoredToolLoop(kind, replay),
        tools,
      });
      expect(outcome.ending).toBe('finished');
    }
  },
);

test.each([
  [
    'OPENAI',
    'gpt-5.5 gpt-6-sol gpt-6.3-astra gpt-6.4-mini gpt-6.4-pro gpt-6.4-codex gpt-4o',
    'gpt-6.3-astra',
  ],
  ['OPENAI', 'gpt-5.6-terra gpt-5.6 gpt-5.6-luna gpt-5.5', 'gpt-5.6'],
  [
    'ANTHROPIC',
    'claude-opus-5-6 claude-sonnet-4-5-20250929 claude-sonnet-5-6 claude-sonnet-5',
    'claude-sonnet-5-6',
  ],
  [
    'GEMINI',
    'gemini-2.5-pro gemini-3.8-flash gemini-4-argon gemini-4-pro gemini-4.5-transcribe',
    'gemini-4-argon',
  ],
] as const)('the default %s model among %s is %s', async (kind, names, expected) => {
  const catalog = { models: new Map(names.split(' ').map((name) => [name, { name }])), waitForModels() {} };
  const { endpoint } = createModelTarget(kind, '');
  expect(await selectAutomaticModel({ endpoint, catalog } as never)).toBe(expected);
});

describe('OpenAI', () => {
  test('uses the Responses API only at its own address', async () => {
    const createHostedTarget = (name: string) =>
      createModelTarget('OPENAI', ADAPTERS.OPENAI.defaultBaseUrl, name);
    const localTarget = createModelTarget('OPENAI', 'http://127.0.0.1:8080/v1', 'gpt-6-astra');
    expect(getAdapter(createHostedTarget('gpt-4o'))).toBe(ADAPTERS.OPENAI_RESPONSES);
    expect(getAdapter(createHostedTarget('gpt-4o-search-preview'))).toBe(ADAPTERS.OPENAI);
    expect(await acceptsChatCompletions(createHostedTarget('gpt-9.1-unlisted'))).toBe(false);
    expect(getAdapter(localTarget)).toBe(ADAPTERS.OPENAI);
    const targets = [
      localTarget,
      ...['gpt-4o', 'gpt-5.6', 'gpt-6-astra', 'gpt-5-pro'].map(createHostedTarget),
    ];
    expect(await Promise.all(targets.map(acceptsChatCompletions))).toEqual([true, true, false, false, false]);
  });

  test('omits the settings that a model outside the catalog rejects', async () => {
    const sampling = { temperature: 0.5, topP: 0.5, maxOutputTokens: 1 };
    const { outcome, requests } = await runStandIn('AZURE', ANSWER, {
      target: { name: 'production' },
      sampling,
    });
    expect(outcome).toMatchObject({ ending: 'finished', unappliedSettings: ['temperature', 'topP'] });
    expect(requests).toHaveLength(3);
  });

  test("applies the catalog entry of an Azure deployment's model", async () => {
    const paths: string[] = [];
    const data = [
      { id: 'production', model: 'gpt-6-astra' },
      { id: 'search', model: 'text-embedding-3-small' },
    ];
    const getJson = async (path: string) => (
      paths.push(new URL(`http://a.test/openai/v1${path}`).pathname),
      { data }
    );
    const { models } = await ADAPTERS.AZURE.listModels(getJson as never, undefined, undefined as never);
    expect([paths, models.length]).toEqual([['/openai/deployments'], 1]);
    const { body, requests } = await runStandIn('AZURE', ANSWER, {
      target: models[0],
      sampling: { temperature: 0.5 },
    });
    expect(requests).toHaveLength(1);
    expect(body).toMatchObject({ model: 'production', include: ['reasoning.encrypted_content'] });
  });

  test('omits reasoning summaries for an unverified organization', async () => {
    const script = chainScripts(
      rejectRequest('Your organization must be verified to generate reasoning summaries.'),
      sendAnswer('OPENAI_RESPONSES'),
    );
    const { body, text } = await runStandIn('OPENAI_RESPONSES', script, {
      sampling: { reasoningEffort: 'LOW' },
    });
    expect([text, body.reasoning]).toEqual(['A', { effort: 'low' }]);
  });

  test('omits options that use stored state, and rejects an invalid option without a request', async () => {
    const runWithOptions = (acme) =>
      runStandIn('OPENAI_RESPONSES', ANSWER, { sampling: { providerOptions: { acme } } });
    expect(await runWithOptions({ store: true, previousResponseId: 'resp_0' })).toMatchObject({
      body: { store: false },
      outcome: { ending: 'finished', unappliedSettings: ['providerOptions'] },
    });
    expect(await runWithOptions({ textVerbosity: 5 })).toMatchObject({
      requests: [],
      outcome: { ending: 'failed', error: expect.stringContaining('invalid textVerbosity') },
    });
  });

  test('returns cited sources once, and generated images', async () => {
    const annotation = {
      type: 'url_citation',
      url: 'https://a.test/',
      title: 'Page',
      start_index: 0,
      end_index: 1,
    };
    const citation = { type: 'response.output_text.annotation.added', annotation };
    const image = encodeOutputItem(
      { type: 'image_generation_call', id: 'ig_1', result: IMAGE.toString('base64') },
      [],
      5,
    );
    const providerOptions = { acme: { webSearch: true, imageGeneration: { outputFormat: 'webp' } } };
    const script = sendWithEvents('OPENAI_RESPONSES', [...image, citation, citation]);
    const { outcome, body } = await runStandIn('OPENAI_RESPONSES', script, { sampling: { providerOptions } });
    expect(body.tools).toMatchObject([
      { type: 'web_search' },
      { type: 'image_generation', output_format: 'webp' },
    ]);
    expect(outcome).toMatchObject({ finishReason: 'STOP', toolCalls: [] });
    expect(outcome.outputs).toEqual([
      { type: 'file', name: 'generated-1.webp', mediaType: 'image/webp', bytes: IMAGE },
      { type: 'source', url: 'https://a.test/', title: 'Page' },
    ]);
  });

  test('retries a server error that arrives before any output', async () => {
    const error = { type: 'error', sequence_number: 1, code: 'server_error', message: 'Try again' };
    const script = chainScripts(sendEvents([error]), sendAnswer('OPENAI_RESPONSES'));
    expect(await runStandIn('OPENAI_RESPONSES', script)).toMatchObject({
      text: 'A',
      outcome: { ending: 'finished' },
    });
  });
});

describe('Anthropic', () => {
  const storedBlocks = [
    { type: 'thinking', thinking: 'Hm', signature: SIGNATURE },
    { type: 'redacted_thinking', data: 'opaque' },
    { type: 'text', text: 'Looking.' },
  ];

  test('replays stored blocks complete and in order, and omits them after a rejection', async () => {
    const script = chainScripts(
      rejectRequest('The block is bound to a different conversation.'),
      sendAnswer('ANTHROPIC'),
    );
    const messages = createStoredToolLoop('ANTHROPIC', storedBlocks);
    const { requests, text } = await runStandIn('ANTHROPIC', script, { messages, tools });
    const toolUse = { type: 'tool_use', id: 'c', name: 'look', input: {} };
    expect(text).toBe('A');
    expect(requests.map(({ body }) => body.messages[1].content)).toEqual([
      [...storedBlocks, toolUse],
      [storedBlocks[2], toolUse],
    ]);
  });

  test('replays redacted thinking, and keeps sequential calls sequential', async () => {
    const events = STAND_INS.ANTHROPIC.encodeReply({
      reasoning: 'Hm',
      calls: [{ id: 'c', name: 'look', input: {} }],
    });
    const { outcome } = await runStandIn(
      'ANTHROPIC',
      sendEvents(events.toSpliced(5, 0, ...encodeBlock(9, storedBlocks[1]))),
      { tools },
    );
    const [call] = outcome.ending === 'finished' ? outcome.toolCalls : [];
    const part = { type: 'tool' as const, ...call, output: 'Seen' };
    const messages: ModelMessage[] = [createUserMessage('Look'), { role: 'assistant', parts: [part, part] }];
    const { body } = await runStandIn('ANTHROPIC', ANSWER, { messages, tools });
    expect(body.messages).toHaveLength(5);
    expect(body.messages[3].content).toMatchObject([...storedBlocks.slice(0, 2), { type: 'tool_use' }]);
  });

  test('marks cache points, and reports cache writes even for a cut stream', async () => {
    const messages = [
      createUserMessage('A'),
      { ...createAssistantMessage('B'), cachePoint: true },
      createUserMessage('C'),
    ];
    for (const finish of ['stop', null]) {
      const { body, outcome } = await runStandIn(
        'ANTHROPIC',
        { ...ANSWER, finish },
        { system: 'S', messages },
      );
      const blocks = [...body.system, ...body.messages.flatMap(({ content }) => content)];
      expect(blocks.filter((block) => block.cache_control).map(({ text }) => text)).toEqual(['S', 'B']);
      expect(outcome.usage).toMatchObject({ inputTokens: 100, cachedInputTokens: 60, cacheWriteTokens: 30 });
    }
  });

  test('fits a thinking budget within the output limit', async () => {
    const runWithLimit = (maxOutputTokens: number) =>
      runStandIn('ANTHROPIC', ANSWER, {
        target: { name: 'claude-haiku-4-5' },
        sampling: { reasoningEffort: 'HIGH', maxOutputTokens },
      });
    expect((await runWithLimit(5000)).body).toMatchObject({
      max_tokens: 5000,
      thinking: { budget_tokens: 3000 },
    });
    expect(await runWithLimit(500)).toMatchObject({
      body: { max_tokens: 500 },
      outcome: { unappliedSettings: ['reasoningEffort'] },
    });
  });

  test('omits a stop sequence that is only whitespace', async () => {
    expect(await runStandIn('ANTHROPIC', ANSWER, { sampling: { stop: ['\n', 'END'] } })).toMatchObject({
      body: { stop_sequences: ['END'] },
      outcome: { unappliedSettings: ['stop'] },
    });
  });

  test('requests the thinking text of a model that always thinks', async () => {
    const { body } = await runStandIn('ANTHROPIC', ANSWER, { target: { name: 'claude-opus-5-6' } });
    expect(body).toMatchObject({ max_tokens: 32_000, thinking: { type: 'adaptive', display: 'summarized' } });
  });

  test('skips unknown events and blocks, but fails on an invalid text delta', async () => {
    const unknownEvents = [
      { type: 'ping' },
      { type: 'new_event' },
      ...encodeBlock(7, { type: 'new_block' }, [{ type: 'new_delta' }]),
    ];
    expect(await runStandIn('ANTHROPIC', sendWithEvents('ANTHROPIC', unknownEvents))).toMatchObject({
      text: 'A',
      outcome: { ending: 'finished' },
    });
    const invalidBlock = encodeBlock(7, { type: 'text', text: '' }, [{ type: 'text_delta', text: 5 }]);
    const { outcome } = await runStandIn('ANTHROPIC', sendWithEvents('ANTHROPIC', invalidBlock));
    expect(outcome).toMatchObject({ ending: 'failed', error: expect.stringContaining('could not be read') });
  });

  test('returns the sources of a web search', async () => {
    const result = {
      type: 'web_search_result',
      url: 'https://a.test/',
      title: 'Page',
      encrypted_content: 'x',
      page_age: null,
    };
    const script = sendWithEvents('ANTHROPIC', [
      ...encodeBlock(7, { type: 'server_tool_use', id: 's', name: 'web_search', input: {} }),
      ...encodeBlock(8, { type: 'web_search_tool_result', tool_use_id: 's', content: [result] }),
    ]);
    const { outcome, body } = await runStandIn('ANTHROPIC', script, {
      sampling: { providerOptions: { acme: { webSearch: true } } },
    });
    expect(body.tools).toMatchObject([{ type: 'web_search_20250305', name: 'web_search' }]);
    expect(outcome).toMatchObject({
      toolCalls: [],
      outputs: [{ type: 'source', url: 'https://a.test/', title: 'Page' }],
    });
  });
});

describe('Gemini', () => {
  const continuedEvents = [
    {
      candidates: [
        { content: { parts: [{ text: 'First ' }] }, finishReason: 'CONTINUATION', continuationToken: 'next' },
      ],
    },
  ];

  test('replays a stored signature', async () => {
    const messages = createStoredToolLoop('GEMINI', { id: 'c', signature: SIGNATURE });
    const { body } = await runStandIn('GEMINI', ANSWER, { messages, tools });
    expect(body.contents[1].parts).toEqual([
      { text: 'Looking.' },
      { functionCall: { id: 'c', name: 'look', args: {} }, thoughtSignature: SIGNATURE },
    ]);
  });

  test('continues a long reply, which is incomplete if the continuation fails', async () => {
    const continueWith = (script: Script) =>
      runStandIn('GEMINI', chainScripts(sendEvents(continuedEvents), script));
    expect(await continueWith(sendAnswer('GEMINI'))).toMatchObject({
      text: 'First A',
      body: { continuationToken: 'next' },
      outcome: { finishReason: 'STOP' },
    });
    expect(await continueWith(sendEvents([]))).toMatchObject({ text: 'First ', outcome: { ending: 'cut' } });
    expect(await continueWith(rejectRequest('Expired'))).toMatchObject({
      outcome: { ending: 'failed', status: 400 },
    });
  });

  test('reports a blocked prompt as a refusal', async () => {
    const { outcome } = await runStandIn(
      'GEMINI',
      sendEvents([{ promptFeedback: { blockReason: 'OTHER' } }]),
    );
    expect(outcome).toMatchObject({ ending: 'failed', finishReason: 'CONTENT_FILTER' });
  });

  test('returns sources and generated images', async () => {
    const candidate = {
      content: { parts: [{ inlineData: { mimeType: 'image/png', data: IMAGE.toString('base64') } }] },
      groundingMetadata: { groundingChunks: [{ web: { uri: 'https://a.test/', title: 'Page' } }] },
    };
    const sampling = { providerOptions: { acme: { webSearch: true } } };
    const { outcome, body } = await runStandIn(
      'GEMINI',
      sendWithEvents('GEMINI', [{ candidates: [candidate] }]),
      { sampling },
    );
    expect(body.tools).toEqual([{ googleSearch: {} }]);
    expect(outcome.outputs).toEqual([
      { type: 'source', url: 'https://a.test/', title: 'Page' },
      { type: 'file', name: 'generated-1.png', mediaType: 'image/png', bytes: IMAGE },
    ]);
  });
});

test.each([
  ['OPENAI_RESPONSES', 'content_filter', 'CONTENT_FILTER', 'content filter'],
  ['ANTHROPIC', 'refusal', 'CONTENT_FILTER', 'declined'],
  ['ANTHROPIC', 'pause_turn', 'OTHER', 'paused'],
  ['ANTHROPIC', 'schema_enforcement_failed', 'OTHER', 'schema'],
  ['GEMINI', 'RECITATION', 'CONTENT_FILTER', 'protected material'],
  ['GEMINI', 'IMAGE_PROHIBITED_CONTENT', 'CONTENT_FILTER', 'prohibited'],
  ['GEMINI', 'MALFORMED_FUNCTION_CALL', 'OTHER', 'invalid tool call'],
  ['GEMINI', 'CONTINUATION', 'OTHER', 'continuation token'],
] as const)('the %s finish reason %s fails as %s', async (kind, finish, finishReason, explanation) => {
  const { outcome } = await runStandIn(kind, { ...ANSWER, finish });
  expect(outcome).toMatchObject({
    ending: 'failed',
    finishReason,
    error: expect.stringMatching(`${explanation}.*\\(${finish}\\)`),
  });
});
