import { describe, expect, test } from 'vitest';
import { createRemoteModel } from '../../api/providers/remote-model.ts';
import { startModelServer, type ModelCall } from '../support/model-server.ts';
import {
  createAssistantMessage,
  chainScripts,
  API_KEY,
  createScriptRunner,
  createModelTarget,
  createUserMessage,
} from './support.ts';

const runScript = createScriptRunner();
const RETRY_IMMEDIATELY = { 'retry-after': '0' };
const sendSuccess = (reply: ModelCall) => reply.text('Fine');
const UNTERMINATED_EVENT = 'data: {"choices":[{"delta":{"content":" two"}}]}';

describe('a stream that ends early', () => {
  test.each(['end', 'dropConnection'] as const)(
    'keeps its unterminated last event (%s)',
    async (closeMethod) => {
      const { text, outcome } = await runScript((reply) =>
        reply.text('one').raw(UNTERMINATED_EVENT)[closeMethod](),
      );
      expect([text, outcome.ending]).toEqual(['one two', 'cut']);
    },
  );

  test('is incomplete if it has [DONE] but no finish reason', async () => {
    const { outcome } = await runScript((reply) => reply.text('one').raw('data: [DONE]\n\n').end());
    expect(outcome.ending).toBe('cut');
  });

  test('times out when idle, which closes the request', async () => {
    const { text, outcome, requests } = await runScript(
      (reply) => reply.text('one').raw(UNTERMINATED_EVENT).closed,
      {
        idleTimeoutMs: 500,
      },
    );
    expect(text).toBe('one two');
    expect(outcome).toMatchObject({
      ending: 'cut',
      error: expect.stringContaining('sent nothing for 0.5 s'),
    });
    expect(await requests[0].closed).toBe(true);
  });

  test('times out when no response headers arrive', async () => {
    const { outcome } = await runScript((reply) => reply.closed, { idleTimeoutMs: 200 });
    expect(outcome).toMatchObject({ ending: 'cut', error: expect.stringContaining('sent nothing') });
  });

  test('can be aborted, which closes the request', async () => {
    const controller = new AbortController();
    const { text, outcome, requests } = await runScript((reply) => reply.text('one').closed, {
      signal: controller.signal,
      onText: () => controller.abort(),
    });
    expect([text, outcome.ending, await requests[0].closed]).toEqual(['one', 'aborted', true]);
  });

  test('is complete at [DONE], even if the server keeps the response open', async () => {
    const finalEvent = { choices: [{ delta: { content: 'one' }, finish_reason: 'stop' }] };
    const { outcome, requests } = await runScript(
      (reply) => reply.event(finalEvent).raw('data: [DONE]\n\n').closed,
    );
    expect([outcome.ending, requests[0].open]).toEqual(['finished', true]);
  });
});

describe('retries', () => {
  test('occur after 429, 5xx, a connection reset and an overload before any content', async () => {
    const failureScripts = [
      (reply: ModelCall) => reply.fail(429, 'Slow down', RETRY_IMMEDIATELY),
      (reply: ModelCall) => reply.fail(503, 'Loading', { 'retry-after-ms': '1' }),
      (reply: ModelCall) => reply.dropConnection(),
      (reply: ModelCall) => reply.event({ error: { type: 'overloaded_error', message: 'Busy' } }).end(),
    ];
    for (const failureScript of failureScripts) {
      const { text, requests } = await runScript(chainScripts(failureScript, sendSuccess));
      expect([text, requests.length]).toEqual(['Fine', 2]);
    }
  });

  test('are bounded', async () => {
    const { outcome, requests } = await runScript((reply) => reply.fail(500, 'Broken', RETRY_IMMEDIATELY));
    expect(requests).toHaveLength(3);
    expect(outcome).toMatchObject({ ending: 'failed', error: 'acme answered 500: Broken' });
  });

  test.each<[string, (reply: ModelCall) => void]>([
    ['a 400', (reply) => reply.fail(400, 'No', RETRY_IMMEDIATELY)],
    [
      'an exhausted quota',
      (reply) =>
        reply.fail(429, { error: { message: 'Pay', code: 'insufficient_quota' } }, RETRY_IMMEDIATELY),
    ],
    ['a long Retry-After', (reply) => reply.fail(429, 'Later', { 'retry-after': '3600' })],
    [
      'a distant Retry-After date',
      (reply) => reply.fail(429, 'Later', { 'retry-after': new Date(Date.now() + 1e7).toUTCString() }),
    ],
    [
      'a long retryDelay in the body',
      (reply) => reply.fail(429, { error: { details: [{}, { retryDelay: '900s' }] } }),
    ],
    [
      'content',
      (reply) =>
        reply
          .reasoning('Hm')
          .event({ error: { message: 'Died', code: 500 } })
          .end(),
    ],
  ])('do not occur after %s', async (_name, script) => {
    const { outcome, requests } = await runScript(script);
    expect([outcome.ending, requests.length]).toEqual(['failed', 1]);
  });

  test('wait for the Retry-After delay, unless aborted', async () => {
    const { outcome, requests } = await runScript(
      (reply) => reply.fail(429, 'Wait', { 'retry-after': '50' }),
      {
        signal: AbortSignal.timeout(1000),
      },
    );
    expect([outcome.ending, requests.length]).toEqual(['aborted', 1]);
  });

  test('use alternating roles after a chat template rejects the default encoding', async () => {
    const messages = [
      createAssistantMessage('Hi'),
      createUserMessage('A'),
      { ...createUserMessage('Note'), role: 'system' as const },
      createUserMessage('B'),
    ];
    const rejectRoles = (reply: ModelCall) =>
      reply.fail(500, 'Conversation roles must alternate user/assistant');
    const { text, requests } = await runScript(chainScripts(rejectRoles, sendSuccess), {
      request: { messages },
    });
    expect(text).toBe('Fine');
    expect(requests[0].body.messages.map(({ role }) => role)).toEqual([
      'assistant',
      'user',
      'system',
      'user',
    ]);
    expect(requests[1].body.messages.map(({ role }) => role)).toEqual(['user', 'assistant', 'user']);
    expect(requests[1].prompt).toBe('A\n\nNote\n\nB');
  });

  const tools = [{ name: 'weather', inputSchema: { type: 'object' } }];
  const rejectTools = (reply: ModelCall) => reply.fail(400, 'gemma does not support tools');

  test('apply one fallback for each successive error', async () => {
    const rejectRoles = (reply: ModelCall) => reply.fail(400, 'Roles must alternate');
    const { text, requests } = await runScript(chainScripts(rejectRoles, rejectTools, sendSuccess), {
      request: { tools },
    });
    expect([text, requests.map(({ body }) => 'tools' in body)]).toEqual(['Fine', [true, true, false]]);
  });

  test('never modify a request that a client supplied', async () => {
    const { outcome, requests } = await runScript(chainScripts(rejectTools, sendSuccess), {
      request: { tools, openAiOptions: {} },
    });
    expect(outcome).toMatchObject({ ending: 'failed', error: expect.stringContaining('support tools') });
    expect(requests).toHaveLength(1);
  });
});

describe('a failure', () => {
  test.each([
    'data: {"error":{"message":"Out of memory"}}\n\n',
    'data: {"error":"Out of memory"}',
    'event: error\ndata: {"message":"Out of memory"}\n\n',
    'error: {"code":500,"message":"Out of memory"}\n\ndata: [DONE]\n\n',
    'data: {"choices":[{"finish_reason":"length"}]}\n\ndata: {"choices":[],"error":{"message":"Out of memory"}}\n\n',
  ])('in the stream keeps the text and reports the reason: %j', async (tail) => {
    const { text, outcome } = await runScript((reply) => reply.text('So far').raw(tail).end());
    expect(text).toBe('So far');
    expect(outcome).toMatchObject({ ending: 'failed', error: 'acme reported an error: Out of memory' });
  });

  test('never includes the API key', async () => {
    const { outcome } = await runScript((reply) =>
      reply.fail(401, `Bad ${reply.headers.authorization} (sk-abc****wxyz)`),
    );
    expect(outcome).toMatchObject({ error: 'acme answered 401: Bad Bearer [key] ([key])' });
    expect(JSON.stringify(outcome)).not.toContain(API_KEY);
  });

  test.each([
    [400, { message: 'Too much', code: 'context_length_exceeded' }, true],
    [400, { message: 'prompt is too long: 9 tokens > 8 maximum' }, true],
    [400, { message: 'The maximum context length is 8 tokens.' }, true],
    [500, { message: 'No room', type: 'exceed_context_size_error' }, true],
    [400, { message: 'The input token count (9) exceeds the maximum allowed' }, true],
    [400, { message: 'Provider returned error', metadata: { raw: 'prompt too long' } }, true],
    [400, { message: 'temperature is out of range' }, false],
  ])('distinguishes a context overflow from other errors: %i %j', async (status, error, contextOverflow) => {
    const { outcome, requests } = await runScript((reply) => reply.fail(status, { error }));
    expect(outcome).toMatchObject({ ending: 'failed', contextOverflow });
    expect(requests).toHaveLength(1);
  });

  test("mentions the provider's address after an HTML page or a redirect, which is not followed", async () => {
    const sendRedirect = (reply: ModelCall) => reply.fail(307, {}, { location: '/elsewhere' });
    for (const script of [sendRedirect, (reply: ModelCall) => reply.raw('<html>Welcome</html>').end()]) {
      const { outcome, requests } = await runScript(script);
      expect(outcome).toMatchObject({
        ending: 'failed',
        error: expect.stringContaining("provider's address"),
      });
      expect(requests).toHaveLength(1);
    }
  });

  test('to connect names the cause', async () => {
    const closedServer = await startModelServer();
    await closedServer.close();
    const model = await createRemoteModel(createModelTarget('OPENAI', closedServer.url), 5000);
    const outcome = await model.stream(
      { messages: [], sampling: {} },
      () => {},
      new AbortController().signal,
    );
    expect(outcome).toMatchObject({ ending: 'failed', error: expect.stringContaining('ECONNREFUSED') });
  });

  test('is returned, not thrown, for a malformed event', async () => {
    const { text, outcome } = await runScript((reply) => reply.text('So far').delta({ tool_calls: 5 }));
    expect([text, outcome.ending]).toEqual(['So far', 'failed']);
  });
});
