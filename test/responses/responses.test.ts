import { afterAll, describe, expect, test } from 'vitest';
import { waitUntil, type Data } from '../support/api.ts';
import { createChatClient } from '../support/chat.ts';
import { PNG_BASE64, PNG_DATA_URL, sendSourceAndImage, SOURCE } from '../support/model-outputs.ts';
import { startReceiver } from '../support/receiver.ts';
import { startTestServer } from '../support/server.ts';
import { addUser } from '../support/users.ts';
import {
  buildToolOutput,
  createOpenAiClient,
  getSentContents,
  scriptWeatherCall,
  toSwipeId,
  WEATHER_TOOL,
} from './support.ts';

const server = await startTestServer({ settings: { WEBHOOK_ALLOWED_TARGETS: '127.0.0.1' } });
afterAll(() => server.stop());
const { api, model } = server;
const chat = createChatClient(() => server);
const { responses, conversations } = createOpenAiClient(server);
const createResponse = (input: Data, options: object = {}) =>
  responses.create({ model: 'default', input, ...options });
const continueFrom = ({ id }: { id: string }, input: Data, options: object = {}) =>
  createResponse(input, { previous_response_id: id, ...options });
const getConversationId = async (response: { id: string }): Promise<string> =>
  (await chat.getNode(toSwipeId(response), 'Swipe', 'message { conversation { id } }')).message.conversation
    .id;
const listItemTexts = async (items: AsyncIterable<Data>) =>
  (await Array.fromAsync(items)).map((item) => item.content?.[0].text ?? item.type);
const createAssistant = async (input: object): Promise<string> =>
  (await api.mutate('createAssistant', { name: 'Guide', ...input }, 'assistant { id }')).assistant.id;

test('a response has its settings, reasoning, sources, images and usage, and is retrieved unchanged', async () => {
  model.on('Describe', (reply) => sendSourceAndImage(reply.reasoning('Hm.').text('A pixel.')));
  const content = [
    { type: 'input_text', text: 'Describe' },
    { type: 'input_image', image_url: PNG_DATA_URL },
  ];
  const options = {
    instructions: 'Be brief.',
    temperature: 0.2,
    reasoning: { effort: 'high' },
    metadata: { a: 'b' },
  };
  const response = await createResponse([{ role: 'user', content }], options);
  expect(model.requests.at(-1)!.body).toMatchObject({ temperature: 0.2, reasoning_effort: 'high' });
  expect(getSentContents(model)).toMatchObject(['Be brief.', [{}, { image_url: { url: PNG_DATA_URL } }]]);
  expect(response).toMatchObject({
    ...options,
    status: 'completed',
    usage: { input_tokens: 11, output_tokens: 7, total_tokens: 18 },
    output: [
      { type: 'reasoning', summary: [{ text: 'Hm.' }] },
      { type: 'message', content: [{ text: 'A pixel.', annotations: [SOURCE] }] },
      { type: 'image_generation_call', result: PNG_BASE64 },
    ],
  });
  expect(await responses.retrieve(response.id)).toEqual(response);
});

describe('previous_response_id', () => {
  test('continues without the earlier instructions, and an earlier id makes a branch', async () => {
    const first = await createResponse('One', { instructions: 'First only.' });
    const second = await continueFrom(first, 'Two');
    expect(getSentContents(model)).toEqual(['One', 'You said: One', 'Two']);
    await continueFrom(first, 'Other');
    expect(getSentContents(model)).toEqual(['One', 'You said: One', 'Other']);
    const third = await continueFrom(second, 'Three');
    const texts = ['One', 'You said: One', 'Two', 'You said: Two', 'Three'];
    expect(await chat.getTexts(await getConversationId(first))).toEqual([...texts, 'You said: Three']);
    expect((await chat.getPage(await getConversationId(first), {}, 'branchCount')).nodes[2].branchCount).toBe(
      2,
    );
    expect(await listItemTexts(responses.inputItems.list(third.id, { order: 'asc', limit: 2 }))).toEqual(
      texts,
    );
    expect(await listItemTexts(responses.inputItems.list(third.id, { limit: 2 }))).toEqual(
      texts.toReversed(),
    );
  });

  test('is limited by the context budget, unless truncation is disabled', async () => {
    model.on(/Write the summary/, (reply) => reply.text('Many words.'));
    const input = Array.from({ length: 30 }, (_, index) => ({
      role: 'user',
      content: `${index} ${'word '.repeat(200)}`,
    }));
    const first = await createResponse(input);
    expect(getSentContents(model)).toHaveLength(30);
    const conversationId = await getConversationId(first);
    await api.mutate('updateConversation', { conversationId, contextTokenBudget: 2000, recall: false });
    await expect(continueFrom(first, 'All', { truncation: 'disabled' })).rejects.toThrow(
      'truncation is disabled',
    );
    const second = await continueFrom(first, 'Some');
    expect(model.requests.findLast(({ prompt }) => prompt === 'Some')!.body.messages.length).toBeLessThan(12);
    const getCheckpoint = async () =>
      (await chat.getNode(conversationId, 'Conversation', 'context { checkpoint { id } }')).context
        .checkpoint;
    await expect.poll(getCheckpoint).not.toBeNull();
    await continueFrom(second, 'More');
    expect(model.requests.findLast(({ prompt }) => prompt === 'More')!.body.messages[0]!.content).toContain(
      'Many words.',
    );
  });

  test('does not recall a document by passage if truncation is disabled', async () => {
    const first = await createResponse('Hello');
    const conversationId = await getConversationId(first);
    await api.mutate('updateConversation', { conversationId, contextTokenBudget: 2000 });
    const dataUrl = `data:text/plain;base64,${btoa('word '.repeat(5000))}`;
    const input = [
      { role: 'user', content: [{ type: 'input_file', filename: 'long.txt', file_data: dataUrl }] },
    ];
    await expect(continueFrom(first, input, { truncation: 'disabled' })).rejects.toThrow(
      'truncation is disabled',
    );
  });

  test.each([
    ['a first request', () => createResponse('Weather', { tools: [WEATHER_TOOL] })],
    [
      'a continuation',
      async () => continueFrom(await createResponse('Hi'), 'Weather', { tools: [WEATHER_TOOL] }),
    ],
  ])('answers the function call of %s, and other outputs make a branch', async (_name, start) => {
    scriptWeatherCall(model, 'Weather');
    const first = await start();
    expect(first.status).toBe('completed');
    expect(first.output.at(-1)).toMatchObject({
      call_id: 'call_1',
      name: 'weather',
      arguments: '{"city":"Oslo"}',
    });
    await expect(continueFrom(first, 'Well?')).rejects.toThrow('function_call_output for the call "call_1"');
    const second = await continueFrom(first, buildToolOutput('sunny'));
    expect(second.output_text).toBe('It is sunny');
    expect((await continueFrom(first, buildToolOutput('wet'))).output_text).toBe('It is wet');
    await continueFrom(second, 'Thanks');
    expect(getSentContents(model).slice(-4)).toEqual(['weather', 'sunny', 'It is sunny', 'Thanks']);
    expect(await responses.retrieve(first.id)).toEqual(first);
  });
});

test('allowed_tools restricts what the model is offered and may call', async () => {
  scriptWeatherCall(model, 'Restricted');
  const tools = [WEATHER_TOOL, { type: 'function', name: 'clock' }];
  const choice = { type: 'allowed_tools', tools: [tools[1]] };
  await expect(createResponse('Restricted', { tools, tool_choice: choice })).rejects.toThrow(
    'not an allowed tool',
  );
  expect(model.requests.at(-1)!.body.tools).toEqual([{ type: 'function', function: { name: 'clock' } }]);
});

test('structured output is requested in a first request, and also validated in a continuation', async () => {
  const schema = { type: 'object', properties: { count: { type: 'integer' } }, required: ['count'] };
  const text = { format: { type: 'json_schema', name: 'tally', schema } } as const;
  model.on('Count', (reply) => reply.text('{"count":3}'));
  const first = await responses.parse({ model: 'default', input: 'Count', text });
  expect(model.requests.at(-1)!.body.response_format).toMatchObject({ json_schema: { schema } });
  expect((await continueFrom(first, 'Count', { text })).output_text).toBe('{"count":3}');
  expect(model.requests.at(-1)!.body.response_format).toMatchObject({ json_schema: { schema } });
  await expect(continueFrom(first, 'Prose', { text })).rejects.toMatchObject({ status: 502 });
  await expect(
    continueFrom(first, 'Prose', { text: { format: { type: 'json_object' } } }),
  ).rejects.toMatchObject({ status: 502 });
});

test('model names an assistant, whose instructions, model and tools apply', async () => {
  scriptWeatherCall(model, 'Assistant weather');
  const { name, parameters } = WEATHER_TOOL;
  const assistantId = await createAssistant({
    instructions: 'Guide.',
    model: 'openai/other',
    tools: [{ name, parameters }],
  });
  const user = { role: 'user', content: 'Assistant weather' };
  const first = await createResponse([user], { model: assistantId, instructions: 'Briefly.' });
  expect([first.model, getSentContents(model)[0]]).toEqual(['openai/other', 'Guide.\n\nBriefly.']);
  const second = await createResponse([user, ...first.output, ...buildToolOutput('cold')], {
    model: assistantId,
  });
  expect(second.output_text).toBe('It is cold');
  expect(await getConversationId(second)).toBe(await getConversationId(first));
  expect((await chat.getSwipe(toSwipeId(first))).status).toBe('COMPLETE');

  const { id: conversation } = await conversations.create();
  expect((await createResponse('Hi', { model: assistantId, conversation })).model).toBe('openai/other');
  await expect(
    createResponse('Hi', { model: await createAssistant({}), conversation }),
  ).rejects.toMatchObject({
    param: 'model',
  });
  const otherClient = createOpenAiClient(server, (await addUser(server)).key.secret);
  await expect(otherClient.responses.create({ model: assistantId, input: 'Hi' })).rejects.toMatchObject({
    code: 'model_not_found',
  });
});

describe("an assistant's HTTP call in the same step as a function call", () => {
  const user = { role: 'user', content: 'Weather and tide' };
  const ANSWER = 'Results: cold, high';
  model.on(user.content, (reply) => {
    const results = reply.body.messages.filter(({ role }) => role === 'tool');
    if (results.length > 0)
      reply.text(`Results: ${results.map(({ content }) => content as string).join(', ')}`);
    else reply.text('Checking.').toolCall('weather', {}, 'call_1').toolCall('tide', {});
  });

  async function createTideAssistant(requiresApproval = false) {
    const endpoint = await startReceiver((_request, response) => void response.end('high'));
    const tool = { name: 'tide', parameters: { type: 'object' }, url: endpoint.url, requiresApproval };
    const assistantId = await createAssistant({ tools: [tool] });
    await api.mutate('rotateToolSecret', { assistantId });
    return { endpoint, options: { model: assistantId, tools: [WEATHER_TOOL] } };
  }
  const getToolParts = async (response: { id: string }): Promise<Data[]> =>
    (await chat.getNode(toSwipeId(response), 'Swipe', 'parts { ... on ToolPart { id } }')).parts.slice(1);

  test('runs once, and its result reaches the model however the response is continued', async () => {
    const { endpoint, options } = await createTideAssistant();
    const first = await createResponse([user], options);
    expect([first.status, ...first.output.map(({ type }) => type)]).toEqual([
      'completed',
      'message',
      'function_call',
    ]);
    const output = buildToolOutput('cold');
    const continuations = [
      await continueFrom(first, output, { ...options, store: false }),
      await createResponse([user, ...first.output, ...output], options),
      await continueFrom(first, output, options),
    ];
    expect(continuations.map(({ output_text }) => output_text)).toEqual([ANSWER, ANSWER, ANSWER]);
    expect(endpoint.requests).toHaveLength(1);
  });

  test('runs after its approval, and submitToolResult is rejected while it runs', async () => {
    const { endpoint, options } = await createTideAssistant(true);
    const { promise: pendingResponse, resolve } = Promise.withResolvers<Data>();
    endpoint.answer = (_request, response) => resolve(response);
    const first = await createResponse([user], options);
    expect([first.incomplete_details, endpoint.requests]).toEqual([{ reason: 'approval_required' }, []]);
    const [functionCall, httpCall] = await getToolParts(first);
    await api.mutate('approveToolCall', { partId: httpCall.id });
    const response = await pendingResponse;
    await expect(
      api.mutate('submitToolResult', { partId: functionCall.id, output: 'early' }),
    ).rejects.toMatchObject({
      code: 'CONFLICT',
    });
    response.end('high');
    await waitUntil(async () => (await responses.retrieve(first.id)).status === 'completed');
    expect((await continueFrom(first, buildToolOutput('cold'), options)).output_text).toBe(ANSWER);
  });
});

test('store: false sends no webhook', async () => {
  const [receiver, user] = await Promise.all([startReceiver(), addUser(server)]);
  await user.api.mutate('createWebhook', { url: receiver.url, kinds: ['REPLY_ENDED'] });
  const client = createOpenAiClient(server, user.key.secret).responses;
  const first = await client.create({ input: 'Stored' });
  await client.create({ input: 'Unstored', store: false });
  await client.create({ input: 'Unstored', store: false, previous_response_id: first.id });
  const last = await client.create({ input: 'Stored again' });
  const listBodies = () => receiver.requests.map(({ body }) => body);
  await waitUntil(() => [first, last].every((response) => listBodies().join().includes(toSwipeId(response))));
  expect(listBodies()).toHaveLength(2);
});

test('a conversation stores items, is continued by responses, and is deleted', async () => {
  const conversation = await conversations.create({
    items: [{ role: 'user', content: 'Seed' }],
    metadata: { a: '1' },
  });
  const { id } = conversation;
  expect(await conversations.retrieve(id)).toEqual(conversation);
  expect((await conversations.update(id, { metadata: { b: '2' } })).metadata).toEqual({ b: '2' });
  const call = { type: 'function_call', call_id: 'call_1', name: 'weather', arguments: '{}' } as const;
  await conversations.items.create(id, { items: [{ role: 'assistant', content: 'Wait.' }, call] });
  const { data } = await conversations.items.create(id, { items: buildToolOutput('mild') });
  expect(data).toMatchObject(buildToolOutput('mild'));
  expect(await conversations.items.retrieve(data[0]!.id!, { conversation_id: id })).toEqual(data[0]);
  expect((await createResponse('Next', { conversation: id })).conversation).toEqual({ id });
  expect(getSentContents(model)).toEqual(['Seed', 'weather', 'mild', 'Next']);

  const listTexts = () => listItemTexts(conversations.items.list(id, { order: 'asc', limit: 2 }));
  expect(await listTexts()).toEqual([
    'Seed',
    'Wait.',
    'function_call',
    'function_call_output',
    'Next',
    'You said: Next',
  ]);
  const items = (await conversations.items.list(id, { order: 'asc' })).data;
  for (const item of items.slice(0, 2)) await conversations.items.delete(item.id!, { conversation_id: id });
  expect(await listTexts()).toEqual(['function_call', 'function_call_output', 'Next', 'You said: Next']);
  expect((await conversations.delete(id)).deleted).toBe(true);
  await expect(conversations.retrieve(id)).rejects.toMatchObject({ status: 404 });
});

test('compaction returns an item that replaces the input and the previous response', async () => {
  model.on(/Write the summary/, (reply) => reply.text('Launch on Tuesday.'));
  const previous = await createResponse('When do we launch?');
  const input = [
    { role: 'system', content: 'Be exact.' },
    { role: 'user', content: 'Tuesday.' },
  ] as const;
  const { output, usage } = await responses.compact({
    model: 'default',
    input: [...input],
    previous_response_id: previous.id,
  });
  expect(model.requests.at(-1)!.prompt).toMatch(
    /User: When do we launch\?.*Assistant: You said.*User: Tuesday\./s,
  );
  expect(usage.total_tokens).toBe(18);
  await createResponse([...output, { role: 'user', content: 'And?' }]);
  expect(JSON.stringify(getSentContents(model))).toMatch(/Be exact\..*Launch on Tuesday\..*And\?/);

  const requestCount = model.requests.length;
  await responses.compact({ model: 'default', input: `${'word '.repeat(60_000)}last` });
  expect(model.requests.length - requestCount).toBe(2);
  expect(model.requests.at(-1)!.prompt).toMatch(/Launch on Tuesday\..*word last/s);
});

test('a length limit is incomplete, and a provider error keeps its status', async () => {
  model.on('Long', (reply) => reply.text('Cut').finish('length'));
  const first = await createResponse('Long');
  expect(first).toMatchObject({
    status: 'incomplete',
    incomplete_details: { reason: 'max_output_tokens' },
    output: [{ status: 'incomplete' }],
  });
  model.on('Missing', (reply) => reply.fail(404, 'No such model'));
  await expect(createResponse('Missing')).rejects.toMatchObject({ code: 'model_not_found' });
  await expect(continueFrom(first, 'Missing')).rejects.toMatchObject({ code: 'model_not_found' });
});

test.each([
  [{ input: [] }, 'input'],
  [{ previous_response_id: 'resp_missing' }, 'previous_response_id'],
  [{ input: buildToolOutput('orphan') }, 'input.0.call_id'],
  [
    { input: [{ role: 'user', content: [{ type: 'input_image', image_url: 'https://example.com/a.png' }] }] },
    'input.0.content.0.image_url',
  ],
  [{ input: [{ type: 'compaction', encrypted_content: 'foreign' }] }, 'input.0.encrypted_content'],
  [{ tools: [{ type: 'web_search' }] }, 'tools.0.type'],
  [{ store: false, background: true }, 'store'],
  [{ top_logprobs: 2 }, 'top_logprobs'],
  [{ temperature: 9 }, 'sampling.temperature'],
])('%j is rejected before any model request', async (options, param) => {
  const requestCount = model.requests.length;
  await expect(createResponse('Invalid', options)).rejects.toMatchObject({ status: 400, param });
  expect(model.requests).toHaveLength(requestCount);
});

test('another user cannot continue a response, refer to its items or use its conversation', async () => {
  const response = await createResponse('Private');
  const other = createOpenAiClient(server, (await addUser(server)).key.secret).responses;
  const [previous, conversation] = [response.id, await getConversationId(response)];
  await expect(other.create({ input: 'Hi', previous_response_id: previous })).rejects.toMatchObject({
    code: 'previous_response_not_found',
  });
  await expect(other.compact({ model: 'default', previous_response_id: previous })).rejects.toMatchObject({
    status: 400,
  });
  await expect(other.create({ input: 'Hi', conversation })).rejects.toMatchObject({ status: 404 });
  await expect(other.create({ input: [{ id: response.output[0]!.id! }] })).rejects.toMatchObject({
    status: 404,
  });
});
