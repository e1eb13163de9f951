import OpenAI from 'openai';
import type { ChatCompletionMessageParam as Message } from 'openai/resources';
import { afterAll, describe, expect, test } from 'vitest';
import { waitUntil, type Data } from '../support/api.ts';
import { ADMIN_KEY, startTestServer } from '../support/server.ts';

const server = await startTestServer();
afterAll(() => server.stop());
const { api, model } = server;
const openai = new OpenAI({ baseURL: `${server.url}/v1`, apiKey: ADMIN_KEY });

const MODEL = 'openai/scripted';
const createUserMessage = (content: string): Message => ({ role: 'user', content });
const createAssistantMessage = (content: string): Message => ({ role: 'assistant', content });
const createSystemMessage = (content: string): Message => ({ role: 'system', content });
const getLastRequestBody = () => model.requests.at(-1)!.body;
const weather = {
  type: 'function',
  function: { name: 'weather', parameters: { type: 'object' }, strict: true },
} as const;

/** Returns the id of the conversation in which the exchange was stored. */
async function sendRequest(messages: Message[], answer: string) {
  model.on(/^/, (reply) => reply.text(answer));
  const { response } = await openai.chat.completions.create({ model: MODEL, messages }).withResponse();
  return response.headers.get('x-threadkeep-conversation-id')!;
}

async function createScopedClient(scopes: string[], userId?: string) {
  const { secret } = await api.mutate('createApiKey', { name: 'client', scopes, userId }, 'secret');
  return openai.withOptions({ apiKey: secret });
}

async function readConversation(id: string) {
  const query = `query ($id: ID!) { conversation(id: $id) { systemPrompt messages { nodes {
    id text branchCount swipes { nodes { text } }
    selectedSwipe { status parts { ... on ToolPart { name input output } ... on FilePart { url } } } } } } }`;
  const { systemPrompt, messages } = (await api.query(query, { id })).conversation;
  return { systemPrompt, messages: messages.nodes as Data[] };
}

/**
 * Formats the active path. "a|b*" is a message with two swipes and the second selected; "/2" is its branch
 * count.
 */
async function formatActivePath(id: string) {
  return (await readConversation(id)).messages.map(({ text, swipes, branchCount }) => {
    const versions = swipes.nodes.map((swipe: Data) => swipe.text + (swipe.text === text ? '*' : ''));
    return (versions.length > 1 ? versions.join('|') : text) + (branchCount > 1 ? `/${branchCount}` : '');
  });
}

describe('answers', () => {
  test('models are listed, and one can be fetched', async () => {
    expect((await openai.models.list()).data.map(({ id }) => id)).toEqual([MODEL, 'openai/other']);
    expect(await openai.models.retrieve(MODEL)).toMatchObject({ id: MODEL, owned_by: 'openai' });
    await expect(openai.models.retrieve('openai/none')).rejects.toBeInstanceOf(OpenAI.NotFoundError);
  });

  test('a non-streaming response, for the messages and options that were sent', async () => {
    model.on('whole', (reply) => reply.reasoning('hm').text('one ', 'two').finish('length'));
    const options = {
      temperature: 0.5,
      max_tokens: 9,
      stop: ['x'],
      response_format: { type: 'json_object' as const },
    };
    const completion = await openai.chat.completions.create({
      model: MODEL,
      messages: [
        createSystemMessage('Be brief.'),
        { role: 'developer', content: [{ type: 'text', text: 'Be kind.' }] },
        createUserMessage('whole'),
      ],
      n: 1,
      user: 'someone',
      ...options,
    });
    expect(completion).toMatchObject({
      object: 'chat.completion',
      model: MODEL,
      choices: [{ message: { content: 'one two', reasoning_content: 'hm' }, finish_reason: 'length' }],
      usage: { prompt_tokens: 11, completion_tokens: 7, total_tokens: 18 },
    });
    expect(getLastRequestBody()).toMatchObject({
      ...options,
      messages: [createSystemMessage('Be brief.\n\nBe kind.'), createUserMessage('whole')],
    });
  });

  test.each([true, false])('a stream, with include_usage %s', async (include_usage) => {
    model.on('stream', (reply) => reply.text('one ', 'two'));
    const request = {
      model: 'default',
      messages: [createUserMessage('stream')],
      stream_options: { include_usage },
    };
    const { choices, usage } = await openai.chat.completions.stream(request).finalChatCompletion();
    expect(choices).toMatchObject([
      { message: { role: 'assistant', content: 'one two' }, finish_reason: 'stop' },
    ]);
    expect(usage?.total_tokens).toBe(include_usage ? 18 : undefined);
  });

  test('nothing is trimmed to the budget of the conversation', async () => {
    const longTranscript = [
      createUserMessage('word '.repeat(3000)),
      createAssistantMessage('a'),
      createUserMessage('more'),
    ];
    const conversationId = await sendRequest(longTranscript.slice(0, 1), 'a');
    await api.mutate('updateConversation', {
      conversationId,
      contextTokenBudget: 256,
      systemPrompt: 'Mine.',
    });
    expect(await sendRequest(longTranscript, 'b')).toBe(conversationId);
    expect(getLastRequestBody().messages).toEqual(longTranscript);
    expect((await readConversation(conversationId)).systemPrompt).toBe('Mine.');
  });

  test('an image reaches the model, is stored once, and distinguishes requests', async () => {
    const createImageMessage = (bytes: string): Message => ({
      role: 'user',
      content: [
        { type: 'text', text: 'look' },
        { type: 'image_url', image_url: { url: `data:image/png;base64,${btoa(bytes)}` } },
      ],
    });
    const id = await sendRequest([createImageMessage('first')], 'a');
    expect(
      await sendRequest(
        [createImageMessage('first'), createAssistantMessage('a'), createUserMessage('and?')],
        'b',
      ),
    ).toBe(id);
    expect(getLastRequestBody().messages[0]).toEqual(createImageMessage('first'));
    const { url } = (await readConversation(id)).messages[0].selectedSwipe.parts[1];
    expect(await (await api.fetch(url)).text()).toBe('first');
    expect(await sendRequest([createImageMessage('second')], 'a')).not.toBe(id);
  });

  test('a tool loop is run by the client, and stored with its results', async () => {
    model.on('forecast', (reply) => {
      const results = reply.body.messages.filter(({ role }) => role === 'tool').length;
      if (results === 0) reply.toolCall('weather', { city: 'Oslo' }).toolCall('weather', { city: 'Rome' });
      else if (results === 2) reply.text('One more.').toolCall('weather', { city: 'Lima' });
      else reply.text('Mixed.');
    });
    const messages = [createUserMessage('forecast')];
    const request = { model: MODEL, messages, tools: [weather] };
    const requestCompletion = async () => (await openai.chat.completions.create(request)).choices[0]!;
    const streamCompletion = async () =>
      (await openai.chat.completions.stream(request).finalChatCompletion()).choices[0]!;
    for (const ask of [requestCompletion, streamCompletion]) {
      const { message, finish_reason } = await ask();
      expect(finish_reason).toBe('tool_calls');
      messages.push(message);
      for (const { id, function: call } of message.tool_calls as Data[])
        messages.push({
          role: 'tool',
          tool_call_id: id,
          content: `Rain in ${JSON.parse(call.arguments).city}`,
        });
    }
    const { response } = await openai.chat.completions.create(request).withResponse();
    expect(getLastRequestBody().tools).toEqual([weather]);
    expect(getLastRequestBody().messages.map(({ role }) => role)).toEqual(messages.map(({ role }) => role));
    const id = response.headers.get('x-threadkeep-conversation-id')!;
    expect(await formatActivePath(id)).toEqual(['forecast', '', 'One more.', 'Mixed.']);
    expect((await readConversation(id)).messages[1].selectedSwipe.parts).toEqual(
      ['Oslo', 'Rome'].map((city) => ({ name: 'weather', input: { city }, output: `Rain in ${city}` })),
    );

    messages[messages.length - 1]!.content = 'Sun after all';
    expect(await sendRequest(messages, 'Fine.')).toBe(id);
    expect(await formatActivePath(id)).toEqual(['forecast', '', 'One more./2', 'Fine.']);
  });

  test('a client disconnect stops the model, and keeps what was shown', async () => {
    const heldCall = model.hold('hang up').then((reply) => reply.text('shown'));
    const { data: stream, response } = await openai.chat.completions
      .create({ model: MODEL, messages: [createUserMessage('hang up')], stream: true })
      .withResponse();
    for await (const { choices } of stream) if (choices[0]!.delta.content) break;
    expect(await (await heldCall).closed).toBe(true);
    const id = response.headers.get('x-threadkeep-conversation-id')!;
    await waitUntil(async () => (await readConversation(id)).messages[1].selectedSwipe.status === 'STOPPED');
    expect(await formatActivePath(id)).toEqual(['hang up', 'shown']);
  });
});

describe('matching', () => {
  test('tool results stay on their calls when the client disconnects during the reply to them', async () => {
    model.on('impatient', (reply) => reply.toolCall('weather', { city: 'Oslo' }));
    const request = { model: MODEL, messages: [createUserMessage('impatient')], tools: [weather] };
    const { message } = (await openai.chat.completions.create(request)).choices[0]!;
    request.messages.push(message, {
      role: 'tool',
      tool_call_id: message.tool_calls![0]!.id,
      content: 'Rain',
    });
    const heldCall = model.hold(/^/).then((reply) => reply.text('It ra'));
    for await (const { choices } of await openai.chat.completions.create({ ...request, stream: true }))
      if (choices[0]!.delta.content) break;
    await (
      await heldCall
    ).closed;

    const id = await sendRequest(request.messages, 'It rains.');
    expect(await formatActivePath(id)).toEqual(['impatient', '', 'It ra|It rains.*']);
    expect((await readConversation(id)).messages[1].selectedSwipe.parts).toMatchObject([{ output: 'Rain' }]);
  });

  test('an extension continues, although the client trims replies and changes its system messages', async () => {
    const id = await sendRequest(
      [createSystemMessage('It is 9:00.'), createUserMessage('extend'), createSystemMessage('Note.')],
      ' a\n',
    );
    expect(
      await sendRequest(
        [
          createSystemMessage('It is 9:01.'),
          createUserMessage('extend'),
          createAssistantMessage('a'),
          createUserMessage('next'),
          createSystemMessage('Note.'),
        ],
        'b',
      ),
    ).toBe(id);
    expect(await formatActivePath(id)).toEqual(['extend', 'Note.', ' a\n', 'next', 'Note.', 'b']);
    expect((await readConversation(id)).systemPrompt).toBe('It is 9:01.');
  });

  test('a repeat is a swipe, unless its system prompt differs', async () => {
    const id = await sendRequest([createUserMessage('repeat')], 'a');
    await sendRequest([createUserMessage('repeat')], 'b');
    expect(await sendRequest([createSystemMessage('In French.'), createUserMessage('repeat')], 'c')).not.toBe(
      id,
    );
    expect(await formatActivePath(id)).toEqual(['repeat', 'a|b*']);
  });

  test('extending an unselected swipe selects it, or branches once the other has been answered', async () => {
    const id = await sendRequest([createUserMessage('choose')], 'a');
    await sendRequest([createUserMessage('choose')], 'b');
    await sendRequest(
      [createUserMessage('choose'), createAssistantMessage('a'), createUserMessage('after a')],
      'c',
    );
    expect(await formatActivePath(id)).toEqual(['choose', 'a*|b', 'after a', 'c']);
    await sendRequest(
      [createUserMessage('choose'), createAssistantMessage('b'), createUserMessage('after b')],
      'd',
    );
    expect(await formatActivePath(id)).toEqual(['choose', 'b/2', 'after b', 'd']);
    await sendRequest(
      [
        createUserMessage('choose'),
        createAssistantMessage('a'),
        createUserMessage('after a'),
        createAssistantMessage('c'),
        createUserMessage('back'),
      ],
      'e',
    );
    expect(await formatActivePath(id)).toEqual(['choose', 'a*|b/2', 'after a', 'c', 'back', 'e']);
  });

  test('a repeat of an earlier turn leaves the selection that later messages answer', async () => {
    const id = await sendRequest([createUserMessage('again')], 'a');
    await sendRequest(
      [createUserMessage('again'), createAssistantMessage('a'), createUserMessage('next')],
      'b',
    );
    await sendRequest([createUserMessage('again')], 'c');
    expect(await formatActivePath(id)).toEqual(['again', 'a*|c', 'next', 'b']);
  });

  test("the client's edit of a reply is a swipe, and of a prompt a branch", async () => {
    const id = await sendRequest([createUserMessage('diverge')], 'a');
    await sendRequest(
      [createUserMessage('diverge'), createAssistantMessage('edited'), createUserMessage('one')],
      'b',
    );
    await sendRequest(
      [createUserMessage('diverge'), createAssistantMessage('edited'), createUserMessage('two')],
      'c',
    );
    expect(await formatActivePath(id)).toEqual(['diverge', 'a|edited*', 'two/2', 'c']);
  });

  test('requests that only share examples are separate conversations', async () => {
    const examples = [createUserMessage('cat'), createAssistantMessage('chat')];
    const id = await sendRequest([...examples, createUserMessage('dog')], 'chien');
    expect(await sendRequest([...examples, createUserMessage('cow')], 'vache')).not.toBe(id);
    expect(await formatActivePath(id)).toEqual(['cat', 'chat', 'dog', 'chien']);
  });

  test.each<[string, (messages: Data[], conversationId: string) => Promise<unknown>]>([
    ['edited', ([{ id }]) => api.mutate('editMessage', { messageId: id, text: 'reworded' })],
    ['shortened', ([{ id }]) => api.mutate('deleteMessage', { messageId: id })],
  ])('a conversation that was %s elsewhere is left alone', async (name, change) => {
    const id = await sendRequest([createUserMessage(name)], 'a');
    await change((await readConversation(id)).messages, id);
    const initialConversation = await readConversation(id);
    const otherId = await sendRequest(
      [createUserMessage(name), createAssistantMessage('a'), createUserMessage('next')],
      'b',
    );
    expect([await readConversation(id), await formatActivePath(otherId)]).toEqual([
      initialConversation,
      [name, 'a', 'next', 'b'],
    ]);
  });

  test('a reply that was edited or answered elsewhere keeps that as a branch', async () => {
    const editedId = await sendRequest([createUserMessage('reply edited')], 'a');
    await api.mutate('editMessage', {
      messageId: (await readConversation(editedId)).messages[1].id,
      text: 'mine',
    });
    await sendRequest(
      [createUserMessage('reply edited'), createAssistantMessage('a'), createUserMessage('next')],
      'b',
    );
    expect(await formatActivePath(editedId)).toEqual(['reply edited', 'a/2', 'next', 'b']);

    const conversationId = await sendRequest([createUserMessage('answered')], 'a');
    await api.mutate('appendMessages', { conversationId, messages: [{ role: 'USER', text: 'mine' }] });
    await sendRequest(
      [createUserMessage('answered'), createAssistantMessage('a'), createUserMessage('next')],
      'b',
    );
    expect(await formatActivePath(conversationId)).toEqual(['answered', 'a', 'next/2', 'b']);
  });

  test("another user's identical request matches nothing", async () => {
    const id = await sendRequest([createUserMessage('shared')], 'a');
    const account = { email: 'second@example.com', name: 'Second', password: 'a password for tests' };
    const secondClient = await createScopedClient(
      ['GENERATE'],
      (await api.mutate('createUser', account, 'user { id }')).user.id,
    );
    const { response } = await secondClient.chat.completions
      .create({ model: MODEL, messages: [createUserMessage('shared')] })
      .withResponse();
    expect(response.headers.get('x-threadkeep-conversation-id')).not.toBe(id);
    expect(await formatActivePath(id)).toEqual(['shared', 'a']);
  });

  test('a conversation in the trash is not matched', async () => {
    const conversationId = await sendRequest([createUserMessage('binned')], 'a');
    await api.mutate('deleteConversation', { conversationId });
    expect(await formatActivePath(await sendRequest([createUserMessage('binned')], 'b'))).toEqual([
      'binned',
      'b',
    ]);
  });
});

describe('errors', () => {
  const createCompletion = (body: object, client = openai) =>
    client.chat.completions.create({ model: MODEL, messages: [createUserMessage('refused')], ...body });
  const call = { id: '1', type: 'function', function: { name: 'weather', arguments: '{}' } };
  const remoteImage = { type: 'image_url', image_url: { url: `${model.url}/picture.png` } };

  test('a wrong key is 401, one without the scope 403, and an unknown model 404', async () => {
    const unauthenticatedClient = openai.withOptions({ apiKey: 'wrong' });
    await expect(createCompletion({}, unauthenticatedClient)).rejects.toMatchObject({
      status: 401,
      code: 'invalid_api_key',
    });
    await expect(createCompletion({}, await createScopedClient(['READ', 'WRITE']))).rejects.toBeInstanceOf(
      OpenAI.PermissionDeniedError,
    );
    await expect(createCompletion({ model: 'gpt-none' })).rejects.toMatchObject({
      status: 404,
      code: 'model_not_found',
    });
  });

  test.each<[string, object]>([
    ['messages', { messages: [] }],
    ['messages.0.role', { messages: [{ role: 'function', content: '' }] }],
    ['messages.0.content.0.image_url.url', { messages: [{ role: 'user', content: [remoteImage] }] }],
    ['messages.0.tool_call_id', { messages: [{ role: 'tool', tool_call_id: '1', content: '' }] }],
    ['messages', { messages: [{ role: 'assistant', tool_calls: [call] }, createUserMessage('refused')] }],
    ['n', { n: 2 }],
    ['logprobs', { logprobs: true }],
    ['invented', { invented: 1 }],
    ['sampling.temperature', { temperature: 9 }],
    ['tools.0.type', { tools: [{ type: 'custom' }] }],
    ['tool_choice', { model: 'demo/demo', tool_choice: 'required' }],
  ])('a bad %s is 400, and stores nothing', async (param, body) => {
    const initialCursor = await api.query('{ eventCursor }');
    await expect(createCompletion(body)).rejects.toMatchObject({
      status: 400,
      type: 'invalid_request_error',
      param,
    });
    expect(await api.query('{ eventCursor }')).toEqual(initialCursor);
  });

  test.each([
    [400, 'This is over the maximum context length.', 400, 'context_length_exceeded'],
    [400, 'No such option.', 400, 'provider_error'],
    [401, 'Wrong key.', 502, 'provider_error'],
    [404, 'No such model.', 404, 'model_not_found'],
    [429, 'Slow down.', 429, 'rate_limit_exceeded'],
  ])("the provider's %i (%s) is %i, streamed or not", async (providerStatus, reason, status, code) => {
    model.on('refused', (reply) => reply.fail(providerStatus, reason, { 'retry-after': '3600' }));
    const initialRequestCount = model.requests.length;
    for (const stream of [false, true])
      await expect(createCompletion({ stream })).rejects.toMatchObject({
        status,
        code,
        message: expect.stringContaining(reason),
      });
    expect(model.requests.length).toBe(initialRequestCount + 2);
  });

  test('a reply that is interrupted is an error, also after its stream has started', async () => {
    model.on('cut', (reply) => reply.text('half').end());
    await expect(createCompletion({ messages: [createUserMessage('cut')] })).rejects.toMatchObject({
      status: 502,
    });
    let text = '';
    const stream = openai.chat.completions.stream({ model: MODEL, messages: [createUserMessage('cut')] });
    await expect(stream.on('content', (delta) => (text += delta)).done()).rejects.toThrow(
      'before the reply was finished',
    );
    expect(text).toBe('half');
  });
});
