import { Chat } from '@ai-sdk/react';
import { lastAssistantMessageIsCompleteWithToolCalls, validateUIMessages, type ChatInit } from 'ai';
import { afterAll, expect, test } from 'vitest';
import {
  hasAnsweredToolCalls,
  ThreadkeepChatTransport,
  type ChatOptions,
  type ThreadkeepMessage,
} from '../../client/src/ai-sdk/index.ts';
import { ThreadkeepClient } from '../../client/src/index.ts';
import { waitUntil, type Data } from '../support/api.ts';
import { createChatClient } from '../support/chat.ts';
import { PNG_DATA_URL, sendSourceAndImage, SOURCE } from '../support/model-outputs.ts';
import { ADMIN_KEY, startTestServer } from '../support/server.ts';

const server = await startTestServer();
const { api, model } = server;
const stored = createChatClient(() => server);
const ownerClient = new ThreadkeepClient({ url: server.url, token: ADMIN_KEY });
afterAll(() => server.stop());

async function openChat(options: ChatOptions & ChatInit<ThreadkeepMessage> = {}, client = ownerClient) {
  const transport = new ThreadkeepChatTransport(client, options);
  const messages = await transport.loadMessages();
  const chat = new Chat({ sendAutomaticallyWhen: hasAnsweredToolCalls, ...options, transport, messages });
  return Object.assign(chat, { threadkeep: transport });
}
type TestChat = Awaited<ReturnType<typeof openChat>>;

const reloadChat = (chat: TestChat, options = {}, client = ownerClient) =>
  openChat({ conversationId: chat.threadkeep.conversationId, ...options }, client);
const getTexts = (chat: TestChat) =>
  chat.messages.map(({ parts }) => parts.map((part: Data) => part.text).join(''));
const getLastParts = (chat: TestChat): Data[] =>
  chat.lastMessage!.parts.filter(({ type }) => type !== 'step-start');
const waitForStatus = (chat: TestChat, status: string) =>
  waitUntil(
    () => chat.error || (chat.status === 'ready' && chat.lastMessage?.metadata?.status === status),
  ).then(() => expect(chat.error).toBeUndefined());

const defineTool = (name: string, rules: object = {}) => ({ name, parameters: { type: 'object' }, ...rules });

/** Scripts a reply that calls the tools `names`, and then quotes their results. */
function scriptToolCalls(prompt: string, ...names: string[]) {
  model.on(prompt, (reply) => {
    const results = reply.body.messages.filter(({ role }) => role === 'tool');
    if (results.length > 0) return reply.text(results.map(({ content }) => content as string).join('|'));
    return names.reduce((call, name) => call.toolCall(name, { name }), reply.text('Calling.'));
  });
}

test('text, reasoning, sources and files are the same live and after a reload', async () => {
  model.on('Describe', (reply) => sendSourceAndImage(reply.reasoning('H', 'm').text('A ', 'pixel')));
  const chat = await openChat({
    conversationInput: { temporary: true },
    replyInput: { model: 'openai/other' },
  });
  const file = {
    type: 'file',
    mediaType: 'text/plain',
    filename: 'a&b.txt',
    url: 'data:text/plain,attached',
  } as const;
  await chat.sendMessage({ text: 'Read', files: [file] });
  expect(JSON.stringify(model.requests.at(-1)!.body)).toContain('attached');
  await chat.sendMessage({ text: 'Describe' }, { body: { sampling: { temperature: 0.5 } } });
  expect(model.requests.at(-1)!.body).toMatchObject({ model: 'other', temperature: 0.5 });
  expect(getLastParts(chat)).toMatchObject([
    { type: 'reasoning', text: 'Hm', state: 'done' },
    { type: 'text', text: 'A pixel', state: 'done' },
    { type: 'file', mediaType: 'image/png', url: PNG_DATA_URL },
    { type: 'source-url', ...SOURCE },
  ]);

  const reloaded = await reloadChat(chat);
  expect(reloaded.lastMessage).toEqual(chat.lastMessage);
  const [attachment]: Data[] = reloaded.messages[0]!.parts;
  expect([attachment.filename, await (await ownerClient.fetch(attachment.url)).text()]).toEqual([
    'a&b.txt',
    'attached',
  ]);
  await reloaded.resumeStream();
  expect(reloaded.messages.map(({ role }) => role)).toEqual(['user', 'assistant', 'user', 'assistant']);
});

test('regenerating adds a swipe or a branch, and editing adds a branch', async () => {
  const chat = await openChat();
  const expectStoredTexts = async (texts: string[]) =>
    expect([getTexts(chat), await stored.getTexts(chat.threadkeep.conversationId!)]).toEqual([texts, texts]);
  await chat.sendMessage({ text: 'a' });
  await chat.sendMessage({ text: 'b' });
  model.on(/^[ab]$/, (reply) => reply.text('Again'));
  await chat.regenerate();
  await expectStoredTexts(['a', 'You said: a', 'b', 'Again']);
  expect((await stored.getMessage(chat.lastMessage!.id)).swipeCount).toBe(2);
  await chat.regenerate({ messageId: chat.messages[1]!.id });
  await expectStoredTexts(['a', 'Again']);
  await chat.sendMessage({ text: 'c', messageId: chat.messages[0]!.id });
  await chat.sendMessage({ text: 'd' });
  await expectStoredTexts(['c', 'You said: c', 'd', 'You said: d']);
});

test('stop ends the reply, even before its first token, and the next message can follow at once', async () => {
  const chat = await openChat();
  const heldCall = model.hold('Long');
  void chat.sendMessage({ text: 'Long' });
  const reply = (await heldCall).text('Partial');
  await waitUntil(() => getTexts(chat)[1]);
  void chat.stop();
  void model.hold('Early');
  void chat.sendMessage({ text: 'Early' });
  await waitUntil(() => chat.messages.length >= 3);
  await chat.stop();
  await chat.sendMessage({ text: 'Next' });
  expect([chat.error, await reply.closed]).toEqual([undefined, true]);
  const { nodes } = await stored.getPage(
    chat.threadkeep.conversationId!,
    {},
    'text selectedSwipe { status }',
  );
  expect(nodes.map(({ text, selectedSwipe }: Data) => `${selectedSwipe.status} ${text}`)).toEqual([
    'COMPLETE Long',
    'STOPPED Partial',
    'COMPLETE Early',
    'STOPPED ',
    'COMPLETE Next',
    'COMPLETE You said: Next',
  ]);
});

test('a rejected stop reaches onStopError, and the reply can be resumed', async () => {
  const chat = await openChat();
  const heldCall = model.hold('Unstoppable');
  void chat.sendMessage({ text: 'Unstoppable' });
  const reply = (await heldCall).text('one ');
  await waitUntil(() => getTexts(chat)[1]);
  const { secret } = await api.mutate('createApiKey', { name: 'Reader', scopes: ['READ'] }, 'secret');
  const readOnlyChat = await reloadChat(chat, {}, new ThreadkeepClient({ url: server.url, token: secret }));
  const stopError = new Promise((resolve) => (readOnlyChat.threadkeep.onStopError = resolve));
  void readOnlyChat.resumeStream();
  await waitUntil(() => readOnlyChat.status === 'streaming');
  await readOnlyChat.stop();
  expect(await stopError).toMatchObject({ code: 'FORBIDDEN' });
  reply.text('two').finish();
  await readOnlyChat.resumeStream();
  expect(getTexts(readOnlyChat)).toEqual(['Unstoppable', 'one two']);
});

test('a reply resumes in other chats, even if it ends after they load', async () => {
  const chat = await openChat();
  const heldCall = model.hold('Resume');
  void chat.sendMessage({ text: 'Resume' });
  const reply = (await heldCall).text('one ');
  await waitUntil(() => getTexts(chat)[1]);
  chat.threadkeep.close();
  await chat.stop();
  const [earlyChat, lateChat] = [await reloadChat(chat), await reloadChat(chat)];
  void earlyChat.resumeStream();
  await waitUntil(() => earlyChat.status === 'streaming');
  const resumed = earlyChat.resumeStream();
  reply.text('two').finish();
  await resumed;
  await lateChat.resumeStream();
  for (const resumedChat of [earlyChat, lateChat])
    expect(getTexts(resumedChat)).toEqual(['Resume', 'one two']);
});

test('failures reach the chat, and regenerate retries a message that was not stored', async () => {
  model.on('Fail', (reply) => reply.text('Half').failMidStream('Overloaded'));
  const chat = await openChat();
  await chat.sendMessage({ text: 'Fail' });
  expect([chat.error?.message, getTexts(chat)]).toEqual([
    expect.stringContaining('Overloaded'),
    ['Fail', 'Half'],
  ]);
  await chat.sendMessage({ text: 'Retry' }, { body: { model: 'missing/model' } });
  expect(chat.error).toMatchObject({ code: 'BAD_USER_INPUT' });
  await chat.regenerate();
  expect(await stored.getTexts(chat.threadkeep.conversationId!)).toEqual([
    'Fail',
    'Half',
    'Retry',
    'You said: Retry',
  ]);

  const recreated = new Chat({
    messages: chat.messages,
    transport: new ThreadkeepChatTransport(ownerClient),
  });
  await recreated.sendMessage({ text: 'Lost' });
  expect(recreated.error?.message).toContain('keep it between renders');
  await expect(openChat({ conversationId: 'missing' })).rejects.toMatchObject({ code: 'NOT_FOUND' });
});

test('earlier messages load in pages', async () => {
  const conversationId = await stored.create();
  const texts = Array.from({ length: 60 }, (_, index) => `m${index}`);
  await stored.append(conversationId, texts);
  const chat = await openChat({ conversationId });
  expect([getTexts(chat), chat.threadkeep.hasEarlierMessages]).toEqual([texts.slice(10), true]);
  chat.messages = [...(await chat.threadkeep.loadEarlierMessages()), ...chat.messages];
  expect([getTexts(chat), chat.threadkeep.hasEarlierMessages]).toEqual([texts, false]);
});

test.each([hasAnsweredToolCalls, lastAssistantMessageIsCompleteWithToolCalls])(
  'onToolCall answers several client tools once each (%#)',
  async (sendAutomaticallyWhen) => {
    scriptToolCalls('Tools', 'locate', 'broken');
    const calledTools: string[] = [];
    const chat: TestChat = await openChat({
      replyInput: { tools: [defineTool('locate'), defineTool('broken')] },
      sendAutomaticallyWhen,
      onToolCall({ toolCall: { toolName: tool, toolCallId } }) {
        calledTools.push(tool);
        if (tool === 'locate') void chat.addToolOutput({ tool, toolCallId, output: 'Oslo' });
        else void chat.addToolOutput({ tool, toolCallId, state: 'output-error', errorText: 'No signal' });
      },
    });
    await chat.sendMessage({ text: 'Tools' });
    await waitForStatus(chat, 'COMPLETE');
    const parts = [
      { text: 'Calling.' },
      { type: 'tool-locate', state: 'output-available', input: { name: 'locate' }, output: 'Oslo' },
      { type: 'tool-broken', state: 'output-error', errorText: 'No signal' },
      { text: expect.stringMatching(/Oslo.*No signal/) },
    ];
    expect([calledTools, getLastParts(chat), getLastParts(await reloadChat(chat))]).toMatchObject([
      ['locate', 'broken'],
      parts,
      parts,
    ]);
  },
);

test('approvals are requested again after a reload, and only an approved tool is called', async () => {
  scriptToolCalls('Approve', 'pay', 'erase');
  const tools = ['pay', 'erase'].map((name) => defineTool(name, { requiresApproval: true }));
  const firstChat = await openChat({ replyInput: { tools } });
  await firstChat.sendMessage({ text: 'Approve' });
  const chat: TestChat = await reloadChat(firstChat, {
    onToolCall: ({ toolCall: { toolName: tool, toolCallId } }: Data) =>
      void chat.addToolOutput({ tool, toolCallId, output: `Ran ${tool}` }),
  });
  await chat.resumeStream();
  const [, payment, erasure] = getLastParts(chat);
  expect([payment.state, erasure.state]).toEqual(['approval-requested', 'approval-requested']);
  await chat.addToolApprovalResponse({ id: payment.approval.id, approved: true });
  await chat.addToolApprovalResponse({ id: erasure.approval.id, approved: false, reason: 'Keep it' });
  await waitForStatus(chat, 'COMPLETE');
  expect(getLastParts(chat)).toMatchObject([
    { text: 'Calling.' },
    { state: 'output-available', output: 'Ran pay' },
    { state: 'output-denied' },
    { text: expect.stringMatching(/Ran pay.*Keep it/) },
  ]);
  await validateUIMessages({ messages: (await reloadChat(chat)).messages });
});

test("an end user's chat answers browser tools, and streams on while the backend answers the others", async () => {
  scriptToolCalls('Order', 'getCart', 'getOrder', 'refund');
  const tools = [
    defineTool('getCart', { runsInBrowser: true }),
    defineTool('getOrder'),
    defineTool('refund', { requiresApproval: true }),
  ];
  const { assistant } = await api.mutate('createAssistant', { name: 'Support', tools }, 'assistant { id }');
  const tokenInput = { externalId: 'customer', assistantId: assistant.id };
  const token = async () => (await api.mutate('createEndUserToken', tokenInput, 'token')).token;
  const client = new ThreadkeepClient({ url: server.url, token });
  const onToolCall = ({ toolCall: { toolName: tool, toolCallId } }: Data) =>
    void chat.addToolOutput({ tool, toolCallId, output: `Ran ${tool}` });
  const chat: TestChat = await openChat({ onToolCall }, client);
  void chat.sendMessage({ text: 'Order' });

  const partsSelection = 'parts { id ... on ToolPart { status } }';
  const swipeId = await waitUntil(() => chat.error?.message ?? chat.lastMessage?.metadata?.swipeId);
  await waitUntil(
    async () => (await stored.getNode(swipeId, 'Swipe', partsSelection)).parts[1]?.status === 'DONE',
  );
  const [, , order, refund] = getLastParts(chat);
  expect([order, refund]).toMatchObject(
    [order, refund].map(() => ({ state: 'input-available', input: null })),
  );
  await api.mutate('submitToolResult', { partId: order.toolCallId, output: 'Shipped' });
  await api.mutate('denyToolCall', { partId: refund.toolCallId });
  await waitForStatus(chat, 'COMPLETE');
  expect(getLastParts(chat)).toMatchObject([
    { text: 'Calling.' },
    { output: 'Ran getCart' },
    { state: 'output-available', output: null },
    { state: 'output-denied' },
    { text: expect.stringMatching(/Ran getCart.*Shipped/) },
  ]);

  const reloaded = await reloadChat(chat, {}, client);
  const image = { type: 'file', mediaType: 'image/png', url: PNG_DATA_URL } as const;
  await reloaded.sendMessage({ text: 'Edited', messageId: reloaded.messages[0]!.id });
  await reloaded.sendMessage({ text: 'Photo', files: [image] });
  await reloaded.regenerate();
  expect(reloaded.error).toBeUndefined();
  expect((await reloadChat(chat, {}, client)).messages[2]!.parts[0]).toMatchObject(image);
});
