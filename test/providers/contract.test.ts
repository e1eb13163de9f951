// Runs every provider kind through the same cases.
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { Sampling } from '../../api/domain/generation.ts';
import { PROVIDER_KINDS } from '../../api/providers/adapter.ts';
import type { ModelMessage } from '../../api/providers/model.ts';
import type { Script } from '../support/model-server.ts';
import { createStandInRunner, sendEvents, SIGNATURE, STAND_INS } from './stand-ins.ts';
import { API_KEY, chainScripts, createUserMessage, encodeSse, historyArbitrary } from './support.ts';

const runStandIn = createStandInRunner();
const inputSchema = { type: 'object', properties: { at: { type: 'string' } } };
const tools = ['look', 'listen'].map((name) => ({ name, inputSchema }));
const calls = [
  { id: 'call_1', name: 'look', input: { at: 'sky' } },
  { id: 'call_2', name: 'look', input: { at: 'sea' } },
];
const responseSchema = { type: 'object', properties: { colour: { type: 'string' } }, required: ['colour'] };

const RESPONSES_FIELDS = {
  effort: {
    reasoning: { effort: 'high', summary: 'auto' },
    include: ['reasoning.encrypted_content'],
    store: false,
  },
  schema: { text: { format: { type: 'json_schema', schema: responseSchema } } },
  required: { tool_choice: 'required' },
  named: { tool_choice: { type: 'function', name: 'look' } },
  options: [{ textVerbosity: 'low' }, { text: { verbosity: 'low' } }],
};
/** The fields of each API's request body for the same settings. */
const EXPECTED_FIELDS = {
  OPENAI: {
    effort: { reasoning_effort: 'high' },
    schema: { response_format: { type: 'json_schema', json_schema: { schema: responseSchema } } },
    required: { tool_choice: 'required' },
    named: { tool_choice: 'required', tools: [{ function: { name: 'look' } }] },
    options: [{ service_tier: 'flex' }, { service_tier: 'flex' }],
  },
  OPENAI_RESPONSES: RESPONSES_FIELDS,
  AZURE: RESPONSES_FIELDS,
  ANTHROPIC: {
    effort: { thinking: { type: 'adaptive', display: 'summarized' }, output_config: { effort: 'high' } },
    schema: { output_config: { format: { type: 'json_schema', schema: responseSchema } } },
    required: { tool_choice: { type: 'any' } },
    named: { tool_choice: { type: 'tool', name: 'look' } },
    options: [{ serviceTier: 'auto' }, { service_tier: 'auto' }],
  },
  GEMINI: {
    effort: { generationConfig: { thinkingConfig: { thinkingLevel: 'high', includeThoughts: true } } },
    schema: {
      generationConfig: { responseMimeType: 'application/json', responseJsonSchema: responseSchema },
    },
    required: { toolConfig: { functionCallingConfig: { mode: 'ANY' } } },
    named: { toolConfig: { functionCallingConfig: { mode: 'ANY', allowedFunctionNames: ['look'] } } },
    options: [{ serviceTier: 'flex' }, { serviceTier: 'flex' }],
  },
};

describe.each(PROVIDER_KINDS)('%s', (kind) => {
  const standIn = STAND_INS[kind];
  const expectedFields = EXPECTED_FIELDS[kind];
  const runReply = runStandIn.bind(undefined, kind);
  const sendSuccess = sendEvents(standIn.encodeReply({ text: ['Fine'] }));
  const partialEvents = standIn.encodeReply({ text: ['one', ' two'], finish: null });
  const lastTextIndex = partialEvents.findLastIndex((event) => JSON.stringify(event).includes(' two'));
  const unterminatedStream = encodeSse(partialEvents.slice(0, lastTextIndex + 1)).trimEnd();

  describe('endings', () => {
    test('a complete reply has its text, reasoning and usage', async () => {
      const { text, reasoning, outcome } = await runReply({ reasoning: 'Hm', text: ['A', 'B'] });
      expect([text, reasoning]).toEqual(['AB', 'Hm']);
      expect(outcome).toMatchObject({ ending: 'finished', finishReason: 'STOP', toolCalls: [] });
      expect(outcome.usage).toMatchObject({
        inputTokens: 100,
        cachedInputTokens: 60,
        outputTokens: 20,
        reasoningTokens: 8,
      });
      expect(outcome.usage.estimate).toBeUndefined();
    });

    test('the length limit keeps the text and drops tool calls', async () => {
      expect(await runReply({ text: ['A'], calls, finish: 'length' }, { tools })).toMatchObject({
        text: 'A',
        outcome: { ending: 'finished', finishReason: 'LENGTH', toolCalls: [] },
      });
    });

    test('a refusal fails with its explanation, which is not the answer', async () => {
      expect(await runReply({ finish: 'refusal', explanation: 'Not allowed.' })).toMatchObject({
        text: '',
        outcome: {
          ending: 'failed',
          finishReason: 'CONTENT_FILTER',
          error: expect.stringContaining('Not allowed.'),
          usage: { inputTokens: 100 },
        },
      });
    });

    test('an unknown finish reason fails and is named', async () => {
      expect(await runReply({ text: ['A'], calls, finish: 'new_reason' }, { tools })).toMatchObject({
        text: 'A',
        outcome: { ending: 'failed', finishReason: 'OTHER', error: expect.stringContaining('new_reason') },
      });
    });

    test('an error event keeps the text, and is not retried', async () => {
      const { text, outcome, requests } = await runReply(
        sendEvents([...partialEvents, standIn.encodeError('Broken')]),
      );
      expect([text, requests.length]).toEqual(['one two', 1]);
      expect(outcome).toMatchObject({ ending: 'failed', error: 'acme reported an error: Broken' });
    });

    test('an idle stream times out, keeps its unterminated event and is closed', async () => {
      const { text, outcome, requests } = await runReply((call) => call.raw(unterminatedStream).closed, {
        idleTimeoutMs: 1000,
      });
      expect([text, await requests[0].closed]).toEqual(['one two', true]);
      expect(outcome).toMatchObject({
        ending: 'cut',
        error: expect.stringContaining('sent nothing for 1 s'),
      });
    });

    test('an abort closes the request and estimates the usage', async () => {
      const controller = new AbortController();
      const { outcome, requests } = await runReply((call) => call.raw(encodeSse(partialEvents)).closed, {
        signal: controller.signal,
        onDelta: () => controller.abort(),
      });
      expect([outcome.ending, await requests[0].closed]).toEqual(['aborted', true]);
      expect(outcome.usage.estimate?.outputTokens).toBeGreaterThan(0);
    });

    test('a stream that is split and truncated at any byte yields every complete event', async () => {
      const property = fc.asyncProperty(
        fc.array(fc.constantFrom('a', '\n', '灯塔', '🐉', '"', 'data: '), { maxLength: 6 }),
        fc.constantFrom('\n\n', '\r\n\r\n', '\r\r'),
        fc.array(fc.nat(), { maxLength: 6 }),
        fc.option(fc.nat(), { freq: 4 }),
        fc.constantFrom('end' as const, 'dropConnection' as const),
        async (suffixes, terminator, splits, truncationSeed, closeMethod) => {
          const chunks = suffixes.map((suffix) => `chunk${suffix}`);
          // Anthropic's last event, `message_stop`, is not required for completion.
          const events = standIn
            .encodeReply({ text: chunks })
            .slice(0, kind === 'ANTHROPIC' ? -1 : undefined);
          const stream = Buffer.from(encodeSse(events, terminator));
          const bytes = stream.subarray(
            0,
            truncationSeed === null ? -terminator.length : 1 + (truncationSeed % stream.length),
          );
          const offsets = [
            0,
            ...splits.map((offset) => offset % bytes.length).sort((a, b) => a - b),
            bytes.length,
          ];
          const { text, outcome } = await runReply(async (call) => {
            for (let index = 1; index < offsets.length; index++) {
              call.raw(bytes.subarray(offsets[index - 1], offsets[index]));
              await yieldToEventLoop();
            }
            call[closeMethod]();
          });
          const receivedEvents = events.filter(
            (_, index) =>
              Buffer.byteLength(encodeSse(events.slice(0, index + 1), terminator)) - terminator.length <=
              bytes.length,
          );
          expect(text).toBe(
            chunks.slice(0, JSON.stringify(receivedEvents).split('chunk').length - 1).join(''),
          );
          expect(outcome.ending).toBe(receivedEvents.length === events.length ? 'finished' : 'cut');
        },
      );
      await fc.assert(property, { seed: 7, numRuns: 60 });
    });
  });

  describe('error responses', () => {
    test.each([
      [408, {}, 2],
      [429, {}, 2],
      [400, { 'x-should-retry': 'true' }, 2],
      [503, { 'x-should-retry': 'false' }, 1],
      [307, { location: '/elsewhere' }, 1],
    ])('status %i with %j takes %i requests', async (status, headers, requestCount) => {
      const sendError: Script = (call) => call.fail(status, 'No', { 'retry-after': '0', ...headers });
      const { outcome, requests } = await runReply(chainScripts(sendError, sendSuccess));
      expect([outcome.ending, requests.length]).toEqual([
        requestCount === 2 ? 'finished' : 'failed',
        requestCount,
      ]);
    });

    test('have their status and Retry-After, and no API key', async () => {
      const { outcome } = await runReply((call) =>
        call.fail(429, `Slow down, ${API_KEY}`, { 'retry-after': '90' }),
      );
      expect(outcome).toMatchObject({
        status: 429,
        retryAfterMs: 90_000,
        error: 'acme answered 429: Slow down, [key]',
      });
    });

    test('identify a context overflow', async () => {
      const { outcome } = await runReply((call) =>
        call.fail(400, 'prompt is too long: 9 tokens > 8 maximum'),
      );
      expect(outcome).toMatchObject({ ending: 'failed', contextOverflow: true });
    });
  });

  describe('tools', () => {
    async function createToolLoop(images = []): Promise<ModelMessage[]> {
      const { outcome } = await runReply({ reasoning: 'Hm', text: ['Looking.'], calls }, { tools });
      expect(outcome).toMatchObject({
        finishReason: 'TOOL_CALLS',
        toolCalls: calls.map(({ id, name, input }) => ({ callId: id, name, input })),
      });
      const toolCalls = outcome.ending === 'finished' ? outcome.toolCalls : [];
      const toolParts = toolCalls.map((call) => ({ type: 'tool' as const, ...call, output: 'Seen', images }));
      return [
        createUserMessage('Look'),
        { role: 'assistant', parts: [{ type: 'text', text: 'Looking.' }, ...toolParts] },
      ];
    }

    async function sendHistory(messages: ModelMessage[], target = {}): Promise<string> {
      const { outcome, requests } = await runReply({ text: ['Blue'] }, { messages, tools, target });
      expect([outcome.ending, requests.length]).toEqual(['finished', 1]);
      return JSON.stringify(requests[0].body);
    }

    test('signed reasoning is replayed only in the running loop, and only to the same model', async () => {
      const messages = await createToolLoop();
      const body = await sendHistory(messages);
      expect([SIGNATURE, 'Looking.', 'Seen'].map((text) => body.split(text).length - 1)).toEqual([1, 1, 2]);
      expect(await sendHistory(messages, { id: 'other/model' })).not.toContain(SIGNATURE);
      expect(await sendHistory([...messages, createUserMessage('Next')])).not.toContain(SIGNATURE);
    });

    test('an image in a result reaches the model', async () => {
      const image = { type: 'file', name: 'a.png', mediaType: 'image/png', bytes: Buffer.from('tool image') };
      expect(await sendHistory(await createToolLoop([image] as never))).toContain(
        image.bytes.toString('base64'),
      );
    });

    test('a call can be required, of any tool or of a named one', async () => {
      const sendSampling = async (sampling: Sampling) =>
        (await runReply({ calls }, { tools, sampling })).body;
      expect(await sendSampling({ toolChoice: 'REQUIRED' })).toMatchObject(expectedFields.required);
      expect(await sendSampling({ toolChoice: 'NONE', toolName: 'look' })).toMatchObject(
        expectedFields.named,
      );
      const { outcome } = await runReply({ text: ['A'] }, { sampling: { toolChoice: 'REQUIRED' } });
      expect(outcome).toMatchObject({ ending: 'finished', unappliedSettings: ['toolChoice'] });
    });
  });

  describe('requests', () => {
    test('set the reasoning effort', async () => {
      const { body, outcome, model } = await runReply(
        { text: ['A'] },
        { sampling: { reasoningEffort: 'HIGH' } },
      );
      expect(body).toMatchObject(expectedFields.effort);
      expect(outcome.unappliedSettings ?? []).toEqual([]);
      expect(model.capabilities.reasoningEfforts).toContain('HIGH');
    });

    test('ask for structured output', async () => {
      const { body, text } = await runReply(
        { text: ['{"colour":', '"blue"}'] },
        { sampling: { responseSchema } },
      );
      expect(body).toMatchObject(expectedFields.schema);
      expect(JSON.parse(text)).toEqual({ colour: 'blue' });
    });

    test("have only this provider's options", async () => {
      const [options, fields] = expectedFields.options;
      const providerOptions = { acme: options, other: { user: 'unrelated' } };
      const { body } = await runReply({ text: ['A'] }, { sampling: { providerOptions } });
      expect(body).toMatchObject(fields);
      expect(JSON.stringify(body)).not.toContain('unrelated');
    });

    test('have each setting, or else report it as unapplied', async () => {
      const sampling = {
        temperature: 0.51,
        topP: 0.52,
        topK: 53,
        minP: 0.054,
        frequencyPenalty: 0.55,
        presencePenalty: 0.56,
        seed: 57,
        stop: ['END'],
        maxOutputTokens: 5800,
      };
      const { body, outcome, model, requests } = await runReply({ text: ['A'] }, { sampling });
      const omittedNames = Object.keys(sampling).filter(
        (name) => !JSON.stringify(body).includes(JSON.stringify(sampling[name])),
      );
      expect([outcome.ending, requests.length]).toEqual(['finished', 1]);
      expect((outcome.unappliedSettings ?? []).toSorted()).toEqual(omittedNames.toSorted());
      expect(model.capabilities.unsupportedSettings.toSorted()).toEqual(omittedNames.toSorted());
    });

    test("have the speaker's name, images as base64, text files as text and a note for other files", async () => {
      const parts = ['image/png', 'text/csv', 'application/zip'].map((mediaType) => ({
        type: 'file' as const,
        name: 'f',
        mediaType,
        bytes: Buffer.from(`bytes of ${mediaType}`),
      }));
      const { body } = await runReply(
        { text: ['A'] },
        { messages: [{ role: 'user', name: 'Guest', parts }] },
      );
      for (const text of [
        'Guest',
        parts[0].bytes.toString('base64'),
        'bytes of text/csv',
        '(application/zip) was attached',
      ])
        expect(JSON.stringify(body)).toContain(text);
    });

    test('are accepted for any history', async () => {
      const property = fc.asyncProperty(historyArbitrary, fc.boolean(), async (messages, hasTools) => {
        const { outcome, requests } = await runReply(
          { text: ['A'] },
          { system: 'Be brief', messages, tools: hasTools ? tools : [] },
        );
        expect(outcome).toMatchObject({ ending: 'finished' });
        expect(requests).toHaveLength(1);
      });
      await fc.assert(property, { seed: 11, numRuns: 100 });
    });
  });
});
