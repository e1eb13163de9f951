import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createScriptRunner, encodeSse } from './support.ts';

const runScript = createScriptRunner();
const createDeltaEvent = (fields: object, finish_reason: string | null = null) => ({
  choices: [{ delta: fields, finish_reason }],
});
const runEvents = (events: object[]) => runScript((reply) => reply.raw(encodeSse(events)).end());

const chunksArbitrary = fc.array(
  fc.constantFrom('a', ' ', '\n', '灯塔', '🐉', 'é', '"', '<', 'data: ', '</thi'),
  {
    maxLength: 12,
  },
);

describe('OpenAI-compatible', () => {
  test('extracts a leading think block at any chunk boundaries', async () => {
    const property = fc.property(
      chunksArbitrary,
      chunksArbitrary,
      fc.integer({ min: 1, max: 9 }),
      async (reasoningChunks, answerChunks, size) => {
        const answer = `${answerChunks.join('')}<think>stays</think>`;
        const chunks =
          `\n<think>${reasoningChunks.join('')}</think>${answer}`.match(new RegExp(`.{1,${size}}`, 'gsu')) ??
          [];
        expect(await runScript((reply) => reply.text(...chunks))).toMatchObject({
          reasoning: reasoningChunks.join(''),
          text: answer,
        });
      },
    );
    await fc.assert(property, { seed: 7, numRuns: 60 });
  });

  test.each([
    [[{ reasoning_content: 'Hm', reasoning: 'Hm' }, { content: 'Yes' }], 'Hm', 'Yes'],
    [
      [{ reasoning: 'Hm', content: '', reasoning_details: [{ text: 'Hm' }] }, { content: 'Yes' }],
      'Hm',
      'Yes',
    ],
    [[{ content: [{ type: 'thinking', thinking: [{ text: 'Hm' }] }] }, { content: 'Yes' }], 'Hm', 'Yes'],
    [[{ reasoning_content: 'Hm', content: '<think>Hm' }, { content: '</think>Yes' }], 'Hm', 'Yes'],
    [[{ content: '<think>Never closed</th' }], 'Never closed</th', ''],
    [[{ content: ' <thi' }], '', ' <thi'],
    [[{ content: '\n</thi' }, { content: 'nk>Yes' }], '', 'Yes'],
    [[{ content: '<th' }, { content: 'ought>Hm</thou' }, { content: 'ght>Yes' }], 'Hm', 'Yes'],
  ])('separates reasoning from text in %j', async (deltas, reasoning, text) => {
    expect(await runScript((reply) => deltas.map((deltaFields) => reply.delta(deltaFields)))).toMatchObject({
      reasoning,
      text,
    });
  });

  test('detects a chat template that opens the think block, and resets the detection', async () => {
    const streamText = (...chunks: string[]) => runScript((reply) => reply.text(...chunks));
    const thinking = ['Hm', '\n</th', 'ink>Yes'];
    await streamText('It ends with `</think>`, as in <think>\n</think>');
    expect(await streamText(...thinking)).toMatchObject({ reasoning: '', text: thinking.join('') });
    expect(await streamText(...thinking)).toMatchObject({ reasoning: 'Hm\n', text: 'Yes' });
    const parsedResult = await runScript((reply) => reply.reasoning('Hm').text('Yes'));
    expect(parsedResult).toMatchObject({ reasoning: 'Hm', text: 'Yes' });
    expect(await streamText('No ', 'thought <')).toMatchObject({ text: 'No thought <' });
    expect(await streamText('Plain')).toMatchObject({ reasoning: '', text: 'Plain' });
  });

  test('continues reading after the finish reason, and skips comments and empty events', async () => {
    const usage = { prompt_tokens: 9, completion_tokens: 4, prompt_tokens_details: { cached_tokens: 6 } };
    const body = `: wait\n\ndata:\n\n${encodeSse([createDeltaEvent({ content: 'A' }, 'length'), { ...createDeltaEvent({}), usage }])}`;
    const { outcome } = await runScript((reply) => reply.raw(body).end());
    expect(outcome).toMatchObject({
      finishReason: 'LENGTH',
      usage: { inputTokens: 9, outputTokens: 4, cachedInputTokens: 6 },
    });
  });

  const createCallEvent = (
    index: number | undefined,
    id: string | undefined,
    name: string | undefined,
    text: string,
  ) => createDeltaEvent({ tool_calls: [{ index, id, function: { name, arguments: text } }] });

  test.each([
    [
      'interleaved',
      [
        createCallEvent(1, 'x', undefined, '{"n"'),
        createCallEvent(2, 'y', 'b', ''),
        createCallEvent(1, '', 'a', ':1}'),
      ],
    ],
    [
      'sent with the same index',
      [createCallEvent(0, 'x', 'a', '{"n":1}'), createCallEvent(0, 'y', 'b', '{}')],
    ],
    [
      'sent without an index or id',
      [createCallEvent(undefined, '', 'a', '{"n":1}'), createCallEvent(undefined, '', 'b', '')],
    ],
  ])('assembles tool calls that are %s', async (_name, events) => {
    const { outcome } = await runEvents([...events, createDeltaEvent({}, 'stop')]);
    const callId = expect.stringMatching(/./);
    expect(outcome).toMatchObject({
      finishReason: 'TOOL_CALLS',
      toolCalls: [
        { callId, name: 'a', input: { n: 1 } },
        { callId, name: 'b', input: {} },
      ],
    });
  });

  test('drops a tool call that the length limit truncated', async () => {
    const { outcome } = await runEvents([
      createCallEvent(0, 'x', 'erase', ''),
      createDeltaEvent({}, 'length'),
    ]);
    expect(outcome).toMatchObject({ finishReason: 'LENGTH', toolCalls: [] });
  });
});
