import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { waitUntil, type Data } from '../support/api.ts';
import { databaseKinds } from '../support/databases.ts';
import { startTestServer, type TestServer } from '../support/server.ts';
import {
  ANSWER,
  CHATGPT_URL,
  CHUNKS,
  createChatGptEvents,
  createClaudeEvents,
  encodeSse,
  getClaudeUrl,
} from './streams.ts';

const PAYLOAD =
  'outcome reason swipe { id text status finishReason error } message { id text swipeCount conversation { id } }';

describe.each(databaseKinds)('over the API, on %s', (database) => {
  let server: TestServer;
  beforeAll(async () => void (server = await startTestServer({ database })));
  afterAll(() => server.stop());

  function ingestEvents(url: string, events: unknown[], input: object = {}) {
    return server.api.mutate('ingestCapture', { url, body: encodeSse(events).trimEnd(), ...input }, PAYLOAD);
  }

  async function listTexts({ message }: Data) {
    const { conversation } = await server.api.query(
      'query ($id: ID!) { conversation(id: $id) { messages { nodes { text } } } }',
      message.conversation,
    );
    return conversation.messages.nodes.map(({ text }: Data) => text);
  }

  test('a truncated capture is stored, then completed in the same swipe, then a duplicate', async () => {
    const { eventCursor } = await server.api.query('{ eventCursor }');
    const events = createChatGptEvents({ thread: 'cut', id: 'cut' });
    const truncatedResult = await ingestEvents(CHATGPT_URL, events.slice(0, -4));
    expect(truncatedResult).toMatchObject({
      outcome: 'STORED',
      swipe: { text: CHUNKS.slice(0, -1).join(''), status: 'INTERRUPTED', finishReason: null },
    });
    expect((await ingestEvents(CHATGPT_URL, events.slice(0, -2))).swipe).toMatchObject({
      text: ANSWER,
      status: 'INTERRUPTED',
    });
    const swipe = {
      id: truncatedResult.swipe.id,
      text: ANSWER,
      status: 'COMPLETE',
      finishReason: 'STOP',
      error: null,
    };
    expect(await ingestEvents(CHATGPT_URL, events)).toMatchObject({
      outcome: 'STORED',
      swipe,
      message: { text: ANSWER },
    });
    for (const repeat of [events, events.slice(0, -4)]) {
      expect(await ingestEvents(CHATGPT_URL, repeat)).toMatchObject({ outcome: 'DUPLICATE', swipe });
    }
    expect(await listTexts(truncatedResult)).toEqual(['Tell me', ANSWER]);

    await server.api.mutate('deleteConversation', {
      conversationId: truncatedResult.message.conversation.id,
    });
    const feed = server.api.subscribe('subscription ($after: String) { events(after: $after) { kind } }', {
      after: eventCursor,
    });
    await waitUntil(() => feed.events.at(-1)?.kind === 'CONVERSATION_DELETED');
    feed.stop();
    expect(feed.events.filter(({ kind }) => kind === 'REPLY_ENDED')).toHaveLength(3);
    const recaptureResult = await ingestEvents(CHATGPT_URL, events);
    expect([recaptureResult.outcome, await listTexts(recaptureResult)]).toEqual([
      'STORED',
      ['Tell me', ANSWER],
    ]);
  });

  test('concurrent duplicates are stored once', async () => {
    const results = await Promise.all(
      Array.from({ length: 8 }, () => ingestEvents(getClaudeUrl('race'), createClaudeEvents({ id: 'race' }))),
    );
    expect(results.map(({ outcome }) => outcome).filter((outcome) => outcome !== 'DUPLICATE')).toEqual([
      'STORED',
    ]);
    expect(await listTexts(results[0])).toEqual([ANSWER]);
  });

  test('a site conversation maps to one conversation, with a retry as a swipe and an edit as a branch', async () => {
    const ingestTurn = (id: string, promptId: string, prompt: string, parent: string) =>
      ingestEvents(
        getClaudeUrl('turns', prompt ? 'completion' : 'retry_completion'),
        createClaudeEvents({ id, promptId, chunks: [id] }),
        {
          requestBody: JSON.stringify({ prompt, parent_message_uuid: parent }),
        },
      );
    const firstResult = await ingestTurn('a1', 'q1', 'One?', 'root');
    await ingestTurn('a2', 'q2', 'Two?', 'a1');
    expect((await ingestTurn('a2 again', 'q2', '', 'q2')).message.swipeCount).toBe(2);
    expect(await listTexts(firstResult)).toEqual(['One?', 'a1', 'Two?', 'a2 again']);
    await ingestTurn('a3', 'q3', 'Two, reworded?', 'a1');
    expect(await listTexts(firstResult)).toEqual(['One?', 'a1', 'Two, reworded?', 'a3']);
  });

  test('a longer capture with different text adds a swipe', async () => {
    await ingestEvents(getClaudeUrl('other'), createClaudeEvents({ id: 'other', chunks: ['Short'] }));
    const { message } = await ingestEvents(getClaudeUrl('other'), createClaudeEvents({ id: 'other' }));
    expect(message).toMatchObject({ text: ANSWER, swipeCount: 2 });
  });

  test('a capture is stored in `conversationId`, and so are later captures of its thread', async () => {
    const { conversation } = await server.api.mutate('createConversation', {}, 'conversation { id }');
    const ingestNamed = (id: string, input = {}) =>
      ingestEvents(getClaudeUrl('named'), createClaudeEvents({ id, promptId: id }), input);
    await ingestNamed('n1', { conversationId: conversation.id });
    expect((await ingestNamed('n2')).message.conversation).toEqual(conversation);
    await expect(ingestNamed('n3', { conversationId: 'none' })).rejects.toMatchObject({ code: 'NOT_FOUND' });
  });

  test('unrelated requests, handoffs, errors and oversized answers each have their own outcome', async () => {
    expect(await ingestEvents(`${CHATGPT_URL}/prepare`, createChatGptEvents())).toMatchObject({
      outcome: 'IGNORED',
      message: null,
    });
    expect(await ingestEvents(CHATGPT_URL, [{ type: 'stream_handoff' }, '[DONE]'])).toMatchObject({
      outcome: 'NO_ANSWER',
      reason: expect.stringContaining('WebSocket'),
    });
    const failingEvents = [
      ...createClaudeEvents({ id: 'failing' }).slice(0, -2),
      { type: 'error', error: { message: 'Overloaded' } },
    ];
    expect((await ingestEvents(getClaudeUrl('failing'), failingEvents)).swipe).toMatchObject({
      text: ANSWER,
      status: 'FAILED',
      error: 'Overloaded',
    });
    const oversizedEvents = createClaudeEvents({ id: 'huge', chunks: ['x'.repeat(4 * 2 ** 20 + 1)] });
    await expect(ingestEvents(getClaudeUrl('huge'), oversizedEvents)).rejects.toMatchObject({
      code: 'LIMIT_EXCEEDED',
    });
  });

  test('search finds a capture, an import and a reply that is still running', async () => {
    const searchReplies = async (query: string) =>
      (
        await server.api.query(
          'query ($query: String!) { search(query: $query, role: ASSISTANT) { nodes { snippet highlights { start end } } } }',
          { query },
        )
      ).search.nodes;
    await ingestEvents(getClaudeUrl('found'), createClaudeEvents({ id: 'found', chunks: ['A zéphyr'] }));
    expect(await searchReplies('ZEPHYR')).toEqual([
      { snippet: 'A zéphyr', highlights: [{ start: 2, end: 8 }] },
    ]);

    const body = JSON.stringify([
      { role: 'user', content: 'sirocco?' },
      { role: 'assistant', content: 'sirocco!' },
    ]);
    const file: Data = await (
      await server.api.fetch('/files?name=chat.json', { method: 'POST', body })
    ).json();
    const importResult = await server.api.mutate('importConversations', { fileId: file.id }, 'import { id }');
    const status = 'query ($id: ID!) { node(id: $id) { ... on Import { status } } }';
    await waitUntil(async () => (await server.api.query(status, importResult.import)).node.status === 'DONE');
    expect(await searchReplies('sirocco')).toMatchObject([{ snippet: 'sirocco!' }]);

    const heldRequest = server.model.hold('wind');
    const { reply } = await server.api.mutate('sendMessage', { text: 'wind' }, 'reply { id }');
    const stream = server.api.subscribe(
      'subscription ($id: ID!) { replyStream(swipeId: $id) { ... on ReplyDelta { text } } }',
      reply,
    );
    (await heldRequest).reasoning('monsoon').text('mis', 'tral');
    await waitUntil(() =>
      stream.events
        .map(({ text }) => text)
        .join('')
        .endsWith('mistral'),
    );
    expect([await searchReplies('mistral'), await searchReplies('monsoon')]).toMatchObject([
      [{ snippet: 'mistral' }],
      [],
    ]);
    await server.api.mutate('stopReply', { swipeId: reply.id });
    await stream.done;
    expect(await searchReplies('mistral')).toHaveLength(1);
  });
});
