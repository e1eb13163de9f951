import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readRecording } from '../../api/capture/read.ts';
import { getAnswerText } from '../../api/domain/parts.ts';
import {
  ANSWER,
  CHATGPT_URL,
  createChatGptEvents,
  createChatGptMessage,
  createClaudeEvents,
  createCumulativeEvents,
  createLegacyClaudeEvents,
  encodeSse,
  getClaudeUrl,
  TEXT_PATH,
} from './streams.ts';

async function parseStream(url: string, body: string | unknown[], request?: object) {
  const recording = {
    url,
    body: typeof body === 'string' ? body : encodeSse(body),
    requestBody: JSON.stringify(request),
  };
  const reply = (await readRecording(recording))!;
  return { ...reply, answer: getAnswerText(reply.parts) };
}

const createInitialDelta = (text: string) => ({
  c: 0,
  p: '',
  o: 'add',
  v: { message: createChatGptMessage('m', 'assistant', text) },
});

describe.each([
  ['patches from chatgpt.com', CHATGPT_URL, createChatGptEvents()],
  ['whole messages from chatgpt.com', CHATGPT_URL, createCumulativeEvents()],
  ['blocks from claude.ai', getClaudeUrl(), createClaudeEvents()],
  ['completions from claude.ai', getClaudeUrl(), createLegacyClaudeEvents()],
])('%s', (_name, url, events) => {
  test('parse to the answer with LF or CRLF line endings', async () => {
    for (const body of [encodeSse(events), `\uFEFF${encodeSse(events).replaceAll('\n', '\r\n').trimEnd()}`]) {
      expect(await parseStream(url, body)).toMatchObject({
        answer: ANSWER,
        id: 'reply',
        threadId: 'thread',
        finishReason: 'STOP',
      });
    }
  });

  test('truncated at any byte parse to a growing prefix, with a finish reason only when complete', async () => {
    const bytes = Buffer.from(encodeSse(events));
    let previousAnswer = '';
    const failingOffsets = [];
    for (let end = 0; end <= bytes.length; end++) {
      const { answer, finishReason } = await parseStream(url, bytes.toString('utf8', 0, end));
      if (
        !ANSWER.startsWith(answer) ||
        !answer.startsWith(previousAnswer) ||
        (finishReason && answer !== ANSWER)
      )
        failingOffsets.push(end);
      previousAnswer = answer;
    }
    expect([failingOffsets, previousAnswer]).toEqual([[], ANSWER]);
  });

  test('parse to well-formed text after seeded mutations', async () => {
    const replacement = fc.oneof(
      fc.jsonValue({ maxDepth: 2 }),
      fc.constantFrom(
        'patch',
        'remove',
        'truncate',
        'append',
        '',
        '/message',
        '/__proto__/x',
        '/message/content/parts/length',
        2 ** 32,
        -1,
      ),
    );
    const mutations = fc.array(
      fc.tuple(fc.nat((JSON.stringify(events).split(/[:,]/).length / 2) | 0), replacement),
      {
        maxLength: 8,
      },
    );
    await fc.assert(
      fc.property(mutations, fc.nat(4000), fc.nat(30), async (changes, offset, length) => {
        const replacements = new Map(changes);
        let valueIndex = 0;
        const mutatedEvents = JSON.parse(JSON.stringify(events), (key, value) =>
          key && replacements.has(valueIndex++) ? replacements.get(valueIndex - 1) : value,
        );
        const body = encodeSse(mutatedEvents);
        const { answer } = await parseStream(
          url,
          body.slice(0, offset) + body.slice(offset + length),
          mutatedEvents[2],
        );
        expect(answer.isWellFormed()).toBe(true);
      }),
      { seed: 1, numRuns: 400 },
    );
    expect(Object.keys(Object.prototype)).toEqual([]);
  });
});

test.each([
  `${CHATGPT_URL}/prepare`,
  'https://chatgpt.com/backend-api/conversation/implicit_message_feedback',
  'https://chatgpt.com/backend-api/sentinel/ping?next=/backend-api/conversation',
  'https://chatgpt.com.example.com/backend-api/conversation',
  getClaudeUrl('thread', 'title'),
])('%s is not a reply stream', async (url) => {
  expect(await readRecording({ url, body: encodeSse(createChatGptEvents()) })).toBeUndefined();
});

test('the query string is ignored, and a relative URL is rejected', async () => {
  expect((await parseStream(`${CHATGPT_URL}?a=b`, createChatGptEvents())).answer).toBe(ANSWER);
  await expect(parseStream('/backend-api/conversation', '')).rejects.toThrow('url must be an absolute URL');
});

test('reasoning is a separate part, and the prompt comes from the stream or the request', async () => {
  expect(await parseStream(CHATGPT_URL, createChatGptEvents({ finish: 'max_tokens' }))).toMatchObject({
    parts: [{ type: 'reasoning', text: 'Plan\n\nThink hard' }, { type: 'text' }],
    model: 'gpt-test',
    finishReason: 'LENGTH',
    prompt: { id: 'prompt', text: 'Tell me' },
  });
  const request = { messages: [createChatGptMessage('p', 'user', 'Asked')], parent_message_id: 'root' };
  expect((await parseStream(CHATGPT_URL, createCumulativeEvents(), request)).prompt).toEqual({
    id: 'p',
    parentId: 'root',
    text: 'Asked',
  });
  expect(
    await parseStream(getClaudeUrl(), createClaudeEvents({ stop: 'refusal' }), { prompt: 'Asked' }),
  ).toMatchObject({
    parts: [{ type: 'reasoning', text: 'Plan' }, { type: 'text' }],
    model: 'claude-test',
    finishReason: 'CONTENT_FILTER',
    prompt: { id: 'prompt', text: 'Asked' },
  });
});

test('a citation becomes a link, and a truncated one is removed', async () => {
  const marker = '\uE200cite\uE202turn0\uE201';
  const references = [{ matched_text: marker, alt: '([a](https://example.com))' }];
  const events = [
    createInitialDelta(`Yes ${marker.slice(0, 4)}`),
    { p: TEXT_PATH, o: 'append', v: marker.slice(4) },
    { p: '/message/metadata/content_references', v: references },
  ];
  expect((await parseStream(CHATGPT_URL, events.slice(0, 1))).answer).toBe('Yes ');
  expect((await parseStream(CHATGPT_URL, events)).answer).toBe('Yes ([a](https://example.com))');
});

test('patches can truncate and remove values, but cannot modify anything outside their document', async () => {
  const paths = [
    '/__proto__/x',
    '/constructor/prototype/x',
    '/message/toString/x',
    '/message/content/parts/__proto__/x',
    '/message/content/parts/length',
    '/message/content/parts/4000000000',
  ];
  const { answer } = await parseStream(CHATGPT_URL, [
    createInitialDelta('kept, not this'),
    { p: '/message/content/parts', o: 'append', v: ['nor this'] },
    { p: '/message/content/parts/1', o: 'remove' },
    { p: TEXT_PATH, o: 'truncate', v: 4 },
    ...paths.flatMap((p) => ['add', 'append'].map((o) => ({ p, o, v: 0 }))),
    '{"p":"/message","o":"append","v":{"__proto__":{"recipient":"tool"}}}',
  ]);
  expect(answer).toBe('kept');
  expect([{}, [], Reflect.get({}, 'toString')].filter((value) => 'x' in value)).toEqual([]);
});

test('a stream that would take quadratic time is rejected', async () => {
  const truncations = Array.from({ length: 300 }, () => ({ p: TEXT_PATH, o: 'truncate', v: 2 ** 20 }));
  await expect(
    parseStream(CHATGPT_URL, [createInitialDelta('x'.repeat(2 ** 20)), ...truncations]),
  ).rejects.toThrow('rewritten characters');
});
