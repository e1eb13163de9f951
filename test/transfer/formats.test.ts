import { describe, expect, test } from 'vitest';
import { getAnswerText } from '../../api/domain/parts.ts';
import { readDate } from '../../api/transfer/formats/dates.ts';
import {
  chatGpt,
  claude,
  createChatGptChat,
  createChatGptNode,
  FILES,
  openAi,
  openWebUi,
  threadkeep,
  toJsonl,
} from './fixtures.ts';
import { getActiveMessages, getActiveSwipes, getActiveTexts, parseUpload } from './parse-upload.ts';

const parseConversation = async (content: unknown) =>
  (await parseUpload(typeof content === 'string' ? content : JSON.stringify(content))).trees[0]!;

describe('SillyTavern', () => {
  test('preserves swipes, their details, the selection, roles and tool calls', async () => {
    const tree = await parseConversation(FILES.SILLYTAVERN);
    expect(tree.title).toBe('Tern - today');
    expect(getActiveTexts(tree)).toEqual([
      'Welcome, Ana.',
      'Which way is north?',
      '',
      'Uphill.',
      'Fog rolls in.',
      'Never mind.',
    ]);
    expect(tree.messages.map(({ role, hidden }) => role + (hidden ? ' hidden' : ''))).toEqual([
      'ASSISTANT',
      'USER',
      'ASSISTANT',
      'ASSISTANT',
      'SYSTEM',
      'USER hidden',
    ]);
    expect(getActiveSwipes(tree)[2]!.parts).toMatchObject([
      { type: 'tool', name: 'compass', input: { at: 'pier' }, output: '12°' },
    ]);
    expect(tree.messages[3]).toMatchObject({
      name: 'Tern',
      selected: 2,
      swipes: [
        { model: 'm1', createdAt: new Date('2025-03-01T09:02:10.005Z') },
        { parts: [{ text: 'Uphill.' }] },
        { model: 'm2', durationMs: 60_000, parts: [{ type: 'reasoning' }, { text: 'Uphill.' }] },
      ],
    });
  });

  test.each([
    ['an index past the end', { mes: 'c', swipes: ['a', 'b'], swipe_id: 5 }, ['a', 'b', 'c'], 2],
    ['no index', { mes: 'b', swipes: ['a', 'b'], swipe_info: [null] }, ['a', 'b'], 1],
    [
      'wrapped texts',
      { mes: { message: 'b' }, swipes: [{ message: 'a' }, { message: 'b' }], swipe_id: '1' },
      ['a', 'b'],
      1,
    ],
    [
      'the variant that prefers its list',
      { floor: 1, sendDate: '2025-03-01T09:00:00', mes: 'a', swipes: ['a', 'b'], swipe_id: 1 },
      ['a', 'b'],
      1,
    ],
  ])('reads a header-less line with %s', async (_, line, texts, selected) => {
    const [message] = (await parseConversation(line)).messages;
    expect([message!.swipes.map(({ parts }) => getAnswerText(parts)), message!.selected]).toEqual([
      texts,
      selected,
    ]);
  });

  test.each([
    'June 19, 2023 2:20pm',
    'JUNE 19, 2023 2:20 PM',
    '19 Jun 2023 14:20',
    1687184400000,
    '1687184400000',
    1687184400,
    '2023-6-19 @14h 20m 0s 0ms',
    '2023-06-19@14h20m00s',
    '2023-06-19T14:20:00',
    '2023-06-19 14:20',
    '2023/06/19 14:20:00',
    '2023-06-19T16:20:00.000000+02:00',
    '2023-06-19t14:20:00z',
    'Mon, 19 Jun 2023 14:20:00 GMT',
  ])('reads the date %s', (text) => {
    expect(readDate(text)?.toISOString()).toBe('2023-06-19T14:20:00.000Z');
  });

  test('reports an ambiguous date', async () => {
    const { trees, problems } = await parseUpload(toJsonl([{ mes: 'a', send_date: '01/02/2024' }]));
    expect([trees[0]!.messages[0]!.createdAt, problems[0]!.message]).toEqual([
      undefined,
      expect.stringContaining('01/02/2024'),
    ]);
  });
});

describe('ChatGPT', () => {
  test('merges a chain of nodes into one reply, and preserves its sibling and the hidden instructions', async () => {
    const {
      trees: [tree],
      problems,
    } = await parseUpload(JSON.stringify(chatGpt));
    expect(getActiveSwipes(tree!)[1]).toMatchObject({
      model: 'gpt-x',
      parts: [
        { type: 'reasoning', text: 'Long legs' },
        { type: 'tool', name: 'web', input: 'search("waders")', output: 'heron, egret' },
        { type: 'text', text: 'It is a heron. ([Birds](https://birds.example))' },
      ],
    });
    expect(tree!.messages[2]).toMatchObject({ parent: 0, swipes: [{ status: 'STOPPED' }] });
    expect(JSON.stringify(tree!.metadata)).toContain('No jokes');
    expect(problems).toEqual([
      { location: 'line 1, “Chat g1”', isWarning: true, message: expect.stringContaining('file_00aa') },
    ]);
  });

  test('locates old citations by code point, and joins a continued answer', async () => {
    const metadata = {
      finish_details: { type: 'max_tokens' },
      citations: [{ start_ix: 2, metadata: { title: 'T', url: 'https://t.example' } }],
    };
    const nodes = [
      createChatGptNode('a', null, 'assistant', '🐦.【1†source】 An', { metadata }),
      createChatGptNode('b', 'a', 'assistant', 'd so on'),
    ];
    expect(getActiveTexts(await parseConversation(createChatGptChat('g', 'b', nodes)))).toEqual([
      '🐦. ([T](https://t.example)) And so on',
    ]);
  });

  test('preserves cycles and orphans, but activates the branch with a real root', async () => {
    const nodes = [
      createChatGptNode('x', 'y', 'user', 'x', { create_time: 1740819900 }),
      createChatGptNode('y', 'x', 'user', 'y'),
      createChatGptNode('z', 'lost', 'user', 'z', { create_time: 1740819900 }),
      createChatGptNode('a', null, 'user', 'rooted'),
    ];
    const tree = await parseConversation(createChatGptChat('g', 'lost', nodes));
    expect([tree.messages.length, getActiveTexts(tree)]).toEqual([4, ['rooted']]);
  });

  test('a long chain does not overflow the stack', async () => {
    const nodes = Array.from({ length: 30_000 }, (_, i) =>
      createChatGptNode(`n${i}`, i ? `n${i - 1}` : null, i % 2 ? 'assistant' : 'user', 'x'),
    );
    expect(
      getActiveMessages(await parseConversation(createChatGptChat('g', null, nodes.reverse()))),
    ).toHaveLength(30_000);
  });
});

test('Claude: blocks in order, a result with its call, and array order where there are no links', async () => {
  const tree = await parseConversation(FILES.CLAUDE);
  expect(getActiveTexts(tree)).toEqual(['Scale this', 'One moment.\n\nUse a kilo.']);
  const [asked, reply] = getActiveSwipes(tree);
  expect(asked!.parts[1]).toMatchObject({ type: 'file', name: 'recipe.txt' });
  expect(reply!.parts[2]).toMatchObject({ name: 'repl', output: [{ text: '1000' }] });
  expect(JSON.stringify(reply!.metadata)).toContain('loaf');

  const unlinkedMessages = claude.chat_messages.map((message) => ({
    ...message,
    parent_message_uuid: undefined,
  }));
  expect(getActiveTexts(await parseConversation({ ...claude, chat_messages: unlinkedMessages }))[2]).toBe(
    'More flour.',
  );
});

test('LibreChat: nested replies, of which the last is active', async () => {
  const tree = await parseConversation(FILES.LIBRECHAT);
  expect(tree).toMatchObject({
    systemPrompt: 'You are a pilot.',
    messages: [{}, { swipes: [{ status: 'INTERRUPTED' }] }, {}],
  });
  expect(getActiveSwipes(tree)[1]!.parts).toMatchObject([
    { text: 'Check.' },
    { input: { day: 1 }, output: '6:10' },
    { text: 'Ten past six.' },
  ]);
});

test('Open WebUI: embedded reasoning and tools, text that is only in `output`, and the legacy form', async () => {
  const tree = await parseConversation(FILES.OPEN_WEBUI);
  expect(tree).toMatchObject({ tags: ['maths'], systemPrompt: 'Show work.' });
  expect(getActiveSwipes(tree)[1]).toMatchObject({
    inputTokens: 5,
    parts: [{ type: 'reasoning', text: '1 < 2\nholds' }, { name: 'calc', input: { x: 1 } }, { text: 'Yes.' }],
  });
  expect(getAnswerText(tree.messages[1]!.swipes[0]!.parts)).toBe('It is.');
  expect((await parseConversation(openWebUi.chat)).messages).toEqual(tree.messages);
});

test('opencode: steps are consecutive messages', async () => {
  const tree = await parseConversation(FILES.OPENCODE);
  expect([tree.workspace, getActiveTexts(tree)]).toEqual(['/src/app', ['Run the linter', '', 'It fails.']]);
  expect(getActiveSwipes(tree)[1]).toMatchObject({
    model: 'p/m',
    cachedInputTokens: 4,
    parts: [{ output: 'exit 1', isError: true }],
  });
});

test('OpenAI: a body, a bare array and a message on each line are the same', async () => {
  const { messages } = await parseConversation(openAi);
  expect(messages.map(({ role }) => role)).toEqual(['SYSTEM', 'USER', 'ASSISTANT', 'ASSISTANT']);
  expect(messages[2]!.swipes[0]!.parts).toMatchObject([{ input: '{"a":', output: '3' }]);
  expect((await parseConversation(openAi.messages)).messages).toEqual(messages);
  expect((await parseConversation(toJsonl(openAi.messages))).messages).toEqual(messages);
  for (const two of [
    toJsonl([openAi, openAi]),
    toJsonl([openAi.messages, openAi.messages]),
    JSON.stringify([openAi.messages, openAi.messages]),
  ]) {
    expect((await parseUpload(two)).trees).toHaveLength(2);
  }
});

test('Threadkeep: a newer version is rejected, and a truncated file is reported', async () => {
  const newerVersionResult = await parseUpload(
    toJsonl([{ ...threadkeep[0], version: 2 }, ...threadkeep.slice(1)]),
  );
  expect([newerVersionResult.trees, newerVersionResult.problems[0]!.message]).toEqual([
    [],
    expect.stringContaining('version 2'),
  ]);
  const { problems } = await parseUpload(toJsonl(threadkeep.slice(0, 3)));
  expect(problems.map(({ message }) => message)).toEqual([
    expect.stringContaining('truncated'),
    expect.stringContaining('a.bin'),
  ]);
});

test('role capitalization, quoted numbers and CR line endings do not change the result', async () => {
  expect(
    await parseConversation(FILES.CHATGPT.replaceAll('"assistant"', '"Assistant"')).then(getActiveTexts),
  ).toEqual(await parseConversation(FILES.CHATGPT).then(getActiveTexts));
  expect(
    getActiveSwipes(await parseConversation(FILES.OPENCODE.replace('"input": 9', '"input": "9"')))[1]!
      .inputTokens,
  ).toBe(9);
  expect(await parseConversation(FILES.SILLYTAVERN.replaceAll('\n', '\r'))).toEqual(
    await parseConversation(FILES.SILLYTAVERN),
  );
});
