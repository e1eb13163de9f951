import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ThinkTagParser } from '../../api/providers/openai/think-tags.ts';
import { createScriptRunner, createUserMessage } from './support.ts';

const runScript = createScriptRunner();

describe('finish reasons', () => {
  test.each([
    ['eos_token', 'finished', 'STOP'],
    ['end_turn', 'finished', 'STOP'],
    ['STOP', 'finished', 'STOP'],
    ['model_length', 'finished', 'LENGTH'],
    ['sensitive', 'failed', 'CONTENT_FILTER'],
    ['content_filter: OTHER', 'failed', 'CONTENT_FILTER'],
    ['insufficient_system_resource', 'failed', 'OTHER'],
    ['abort', 'failed', 'OTHER'],
    ['a_future_reason', 'failed', 'OTHER'],
  ])('%s is %s with %s', async (reason, ending, finishReason) => {
    const { text, outcome } = await runScript((reply) => reply.text('So far').finish(reason));
    expect(text).toBe('So far');
    expect(outcome).toMatchObject({ ending, finishReason });
    expect(String(outcome.error).includes(reason)).toBe(ending === 'failed');
  });

  test("OpenRouter's error keeps its explanation, even if a stop follows", async () => {
    const choice = {
      finish_reason: 'error',
      native_finish_reason: 'MALFORMED',
      error: { message: 'Bad call' },
    };
    const { outcome } = await runScript((reply) => reply.event({ choices: [choice] }).finish('stop'));
    expect(outcome).toMatchObject({ ending: 'failed', error: expect.stringMatching(/MALFORMED: Bad call/) });
  });

  test('a refusal is the error, not the answer', async () => {
    const { text, outcome } = await runScript((reply) =>
      reply.delta({ refusal: 'Not ' }).delta({ refusal: 'that' }),
    );
    expect(text).toBe('');
    expect(outcome).toMatchObject({
      finishReason: 'CONTENT_FILTER',
      error: 'acme refused to answer: Not that',
    });
  });
});

describe('a lone closing think tag', () => {
  function parseReply(modelKey: string, text: string, chunkLength = 3) {
    const received = { text: '', reasoning: '' };
    const parser = new ThinkTagParser((type, chunk) => (received[type] += chunk), modelKey);
    for (let start = 0; start < text.length; start += chunkLength)
      parser.push(text.slice(start, start + chunkLength));
    parser.end();
    return received;
  }

  test('is still expected after a reply that was stopped before it', () => {
    const modelKey = crypto.randomUUID();
    parseReply(modelKey, 'Hm\n</think>Yes');
    const stoppedParser = new ThinkTagParser(() => {}, modelKey);
    stoppedParser.push('Let me');
    stoppedParser.end(false);
    expect(parseReply(modelKey, 'So\n</think>No')).toEqual({ reasoning: 'So\n', text: 'No' });
  });

  test('splits later replies at any chunk boundaries, and never turns an answer into reasoning', async () => {
    const answers = fc.constantFrom(
      'A plain answer <',
      'Write `</think>` there.',
      'Like this:\n```xml\n</think>\n```',
      'Use <think>\n</think> as a pair.',
    );
    const property = fc.property(answers, fc.integer({ min: 1, max: 30 }), (answer, chunkLength) => {
      const modelKey = crypto.randomUUID();
      parseReply(modelKey, 'Hm\n</think>Yes', chunkLength);
      expect(parseReply(modelKey, 'So\n</think>No', chunkLength)).toEqual({ reasoning: 'So\n', text: 'No' });
      expect(parseReply(modelKey, answer, chunkLength)).toEqual({ reasoning: '', text: answer });
    });
    await fc.assert(property, { seed: 5, numRuns: 80 });
  });

  test('is text if the prompt asks about it, or if the stream is cut before it', async () => {
    const answer = 'It is:\n</think>';
    await runScript((reply) => reply.text(answer));
    const request = { messages: [createUserMessage('What closes <think>?')] };
    expect(await runScript((reply) => reply.text(answer), { request })).toMatchObject({ text: answer });
    expect(await runScript((reply) => reply.text('Half').end())).toMatchObject({
      reasoning: '',
      text: 'Half',
    });
  });
});

test.each([
  ['another index', { index: 1 }],
  ['another index with the id', { index: 1, id: 'second' }],
  ['no index', {}],
])('tool arguments may continue under %s', async (_name, identity) => {
  const fragments = [
    { index: 0, id: 'first', function: { name: 'open', arguments: '{"door":1}' } },
    { index: 0, id: 'second', function: { name: 'close', arguments: '{"door"' } },
    { ...identity, function: { arguments: ':2' } },
    { ...identity, function: { arguments: '}' } },
  ];
  const { outcome } = await runScript((reply) =>
    fragments.map((call) => reply.delta({ tool_calls: [call] })),
  );
  expect(outcome.toolCalls).toMatchObject([
    { name: 'open', input: { door: 1 } },
    { name: 'close', input: { door: 2 } },
  ]);
});

test('sources are deduplicated in citation order, and images are decoded, even in a cut stream', async () => {
  const [first, second, hosted] = ['a', 'b', 'c.png'].map((path) => `https://example.com/${path}`);
  const image = { image_url: { url: `data:image/png;base64,${btoa('pixels')}` } };
  const { outcome } = await runScript((reply) =>
    reply
      .delta({ annotations: [{ url_citation: { url: second, title: 'B' } }, { type: 'file' }] })
      .event({ citations: [first, second], search_results: [{ url: first, title: 'A' }] })
      .delta({ images: [image, image, { image_url: { url: hosted } }] })
      .end(),
  );
  expect(outcome.ending).toBe('cut');
  expect(outcome.outputs).toEqual([
    { type: 'file', name: 'image-1.png', mediaType: 'image/png', bytes: Buffer.from('pixels') },
    { type: 'source', url: first, title: 'A' },
    { type: 'source', url: second, title: 'B' },
    { type: 'source', url: hosted, title: 'Generated image' },
  ]);
});

test.each([
  ['includes', 30],
  ['excludes', 10],
])(
  'usage has cache writes and reasoning if completion_tokens %s reasoning',
  async (_name, completion_tokens) => {
    const usage = {
      prompt_tokens: 100,
      completion_tokens,
      total_tokens: 130,
      prompt_tokens_details: { cached_tokens: 60, cache_write_tokens: 25 },
      completion_tokens_details: { reasoning_tokens: 20 },
    };
    const { outcome } = await runScript((reply) =>
      reply.event({ choices: [{ finish_reason: 'stop' }], usage }).end(),
    );
    expect(outcome.usage).toEqual({
      inputTokens: 100,
      outputTokens: 30,
      cachedInputTokens: 60,
      cacheWriteTokens: 25,
      reasoningTokens: 20,
    });
  },
);
