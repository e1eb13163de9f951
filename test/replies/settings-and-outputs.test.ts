import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { resolvePackagePath } from '../../api/lib/package.ts';
import { createBackupPath } from '../backup/support.ts';
import { waitUntil, type Data } from '../support/api.ts';
import { apiErrorMatching, createChatClient } from '../support/chat.ts';
import { databaseKinds } from '../support/databases.ts';
import { PNG_BASE64, PNG_DATA_URL, sendSourceAndImage, SOURCE } from '../support/model-outputs.ts';
import { runCommand, startTestServer } from '../support/server.ts';
import { downloadBytes, importBytes } from '../support/transfer.ts';
import { addUser } from '../support/users.ts';
import { listToolNames, startMcpServers } from '../tools/support.ts';

const PART_FIELDS = `__typename id ... on SourcePart { url title } ... on FilePart { fileUrl: url mediaType }
  ... on ToolPart { output files { fileUrl: url } }`;
const SWIPE_FIELDS = `status text error finishReason structuredOutput unappliedSettings parts { ${PART_FIELDS} }
  usage { cacheWriteTokens reasoningTokens }`;
/** jsonb would sort these properties by length. */
const SCHEMA = {
  type: 'object',
  properties: { explanation: { type: 'string' }, sum: { type: 'integer' } },
  required: ['sum'],
};

const getFileUrls = (swipe: Data): string[] =>
  swipe.parts.flatMap((part: Data) => part.files ?? part).flatMap(({ fileUrl }: Data) => fileUrl ?? []);

describe.each(databaseKinds)('on %s', async (database) => {
  const screen = { command: process.execPath, args: [resolvePackagePath('test/tools/image-server.ts')] };
  const mcp = await startMcpServers({ screen, local: undefined });
  const server = await startTestServer({ database, settings: { MCP_CONFIG: mcp.file } });
  afterAll(() => (mcp.close(), server.stop()));
  await waitUntil(async () => {
    const names = await listToolNames(server.api);
    return names.includes('screen__capture') && names.includes('remote__add');
  });
  const { model } = server;
  const chat = createChatClient(() => server);
  const getLastBody = (): Data => model.requests.at(-1)!.body;

  async function getEndedSwipe(id: string) {
    await chat.waitUntilEnded(id);
    return chat.getNode(id, 'Swipe', SWIPE_FIELDS);
  }

  async function sendAndWait(text: string, input: object = {}): Promise<Data> {
    const started = await chat.send(text, input);
    return { ...started, ...(await getEndedSwipe(started.id)) };
  }

  test('settings for one reply override those of the conversation, which are unchanged', async () => {
    const conversationId = await chat.create({
      sampling: { temperature: 0.5, seed: 1, responseSchema: SCHEMA },
    });
    const sampling = {
      seed: null,
      topK: 40,
      minP: 0.1,
      responseSchema: null,
      providerOptions: { openai: { mirostat: 1 } },
    };
    const { messageId, status } = await sendAndWait('override', { conversationId, sampling });
    expect(status).toBe('COMPLETE');
    expect(getLastBody()).toMatchObject({ temperature: 0.5, top_k: 40, min_p: 0.1, mirostat: 1 });
    expect(getLastBody()).not.toHaveProperty('seed');

    await chat.waitUntilEnded((await chat.start('rerollMessage', { messageId, sampling: null })).id);
    expect(getLastBody()).toMatchObject({ temperature: 0.5, seed: 1 });
    expect(getLastBody()).not.toHaveProperty('top_k');
    expect(JSON.stringify(getLastBody().response_format.json_schema.schema)).toBe(JSON.stringify(SCHEMA));
  });

  test.each([
    [{ minP: 2 }, /^sampling.minP: must be at most 1/],
    [{ providerOptions: { openai: 1 } }, /^sampling.providerOptions.openai: must be an object/],
    [{ responseSchema: { type: 'text' } }, /^sampling.responseSchema.type: /],
    [{ toolName: 'missing' }, /^sampling.toolName must be an available tool/],
  ])('%j is rejected and no message is stored', async (sampling, message) => {
    const conversationId = await chat.create();
    await expect(chat.send('invalid', { conversationId, sampling })).rejects.toMatchObject(
      apiErrorMatching('BAD_USER_INPUT', message),
    );
    expect(await chat.getTexts(conversationId)).toEqual([]);
  });

  test('settings survive approval and a restart, and only the first request forces a tool', async () => {
    model.on('forced', (reply) => {
      if (reply.body.tool_choice) reply.text('Adding.').toolCall('remote__add', { a: 1, b: 2 });
      else reply.text('{"sum":3}');
    });
    const sampling = { toolName: 'remote__add', temperature: 0.25, responseSchema: SCHEMA };
    const { id, status, parts } = await sendAndWait('forced', { sampling });
    expect(status).toBe('AWAITING_APPROVAL');
    await server.restart();
    await server.api.mutate('approveToolCall', { partId: parts[1].id });
    expect(await getEndedSwipe(id)).toMatchObject({ status: 'COMPLETE', structuredOutput: { sum: 3 } });
    expect(getLastBody().temperature).toBe(0.25);
    expect(JSON.stringify(getLastBody().response_format.json_schema.schema)).toBe(JSON.stringify(SCHEMA));
  });

  test('REQUIRED does not repeat when no approval is needed', async () => {
    await server.api.mutate('allowTool', { name: 'remote__send', always: true });
    model.on('required', (reply) =>
      reply.body.tool_choice === 'required' ? reply.toolCall('remote__send', {}) : reply.text('Done'),
    );
    expect(await sendAndWait('required', { sampling: { toolChoice: 'REQUIRED' } })).toMatchObject({
      status: 'COMPLETE',
      parts: [{ __typename: 'ToolPart' }, { __typename: 'TextPart' }],
    });
  });

  test('a nonconforming answer fails with the path and cause, and keeps its text', async () => {
    model.on('nonconforming', (reply) => reply.text('{"sum":', '"three"}'));
    expect(await sendAndWait('nonconforming', { sampling: { responseSchema: SCHEMA } })).toMatchObject({
      status: 'FAILED',
      finishReason: 'STOP',
      text: '{"sum":"three"}',
      error: expect.stringMatching(/at #\/sum: .*"integer"/),
      structuredOutput: null,
    });
  });

  test('a truncated answer is continued without the schema, and validated whole', async () => {
    const sampling = { responseSchema: SCHEMA };
    model.on('truncated', (reply) => reply.text('{"sum":').finish('length'));
    const { id, error } = await sendAndWait('truncated', { sampling });
    expect(error).toMatch(/output token limit and is not valid JSON/);
    model.on(/^Continue your last/, (reply) => reply.text('3}'));
    await chat.start('continueReply', { swipeId: id, sampling });
    expect(await getEndedSwipe(id)).toMatchObject({ status: 'COMPLETE', structuredOutput: { sum: 3 } });
    expect(getLastBody()).not.toHaveProperty('response_format');
  });

  test('a refusal fails with its finish reason and explanation', async () => {
    model.on('refused', (reply) => reply.delta({ refusal: 'I cannot help with that.' }));
    expect(await sendAndWait('refused')).toMatchObject({
      status: 'FAILED',
      finishReason: 'CONTENT_FILTER',
      text: '',
      error: expect.stringContaining('I cannot help with that.'),
    });
  });

  test('a setting that the model rejects is listed on the swipe', async () => {
    model.on('unapplied', (reply) =>
      'temperature' in reply.body
        ? reply.fail(400, "Unsupported parameter: 'temperature'")
        : reply.text('Fine'),
    );
    expect(await sendAndWait('unapplied', { sampling: { temperature: 1, seed: 1 } })).toMatchObject({
      status: 'COMPLETE',
      unappliedSettings: ['temperature'],
    });
  });

  test('reasoning and cache write tokens are recorded, and cache writes have their own price', async () => {
    const usage = {
      prompt_tokens: 1000,
      completion_tokens: 50,
      prompt_tokens_details: { cached_tokens: 100, cache_write_tokens: 800 },
      completion_tokens_details: { reasoning_tokens: 30 },
    };
    model.on('priced', (reply) =>
      reply.event({ choices: [{ index: 0, delta: { content: 'Hi' }, finish_reason: 'stop' }], usage }).end(),
    );
    const swipe = await sendAndWait('priced', { model: 'openai/priced' });
    const counts = { cacheWriteTokens: 800, reasoningTokens: 30 };
    expect(swipe.usage).toEqual(counts);
    const query = `{ usage(conversationId: "${swipe.conversationId}") { nodes { cacheWriteTokens reasoningTokens cost } } }`;
    for (const [cacheWrite, expectedPrice] of [
      [null, 5],
      [8, 8],
    ]) {
      await server.api.mutate('setModelPrice', {
        model: 'openai/priced',
        input: 4,
        output: 10,
        cachedInput: 1,
        cacheWrite,
      });
      const cost = (100 * 4 + 50 * 10 + 100 + 800 * expectedPrice!) / 1e6;
      expect((await server.api.query(query)).usage.nodes).toEqual([
        { ...counts, cost: expect.closeTo(cost, 9) },
      ]);
    }
  });

  model.on('outputs', (reply) => sendSourceAndImage(reply.text('At six.')));

  test('sources and images are streamed once from any cursor, and sources are not sent back', async () => {
    const subscribe = (swipeId: string, after?: string) =>
      server.api.subscribe(
        `subscription ($swipeId: ID!, $after: String) { replyStream(swipeId: $swipeId, after: $after) {
          __typename cursor ... on ReplyPart { part { ${PART_FIELDS} } } } }`,
        { swipeId, after },
      );
    const heldRequest = model.hold('streamed');
    const { id, conversationId } = await chat.send('streamed');
    const subscription = subscribe(id);
    const request = (await heldRequest).text('At six.');
    await waitUntil(() => subscription.events.length > 0);
    sendSourceAndImage(request).finish();

    const { events } = await subscription.done;
    const { parts } = await getEndedSwipe(id);
    expect(parts).toMatchObject([{ __typename: 'TextPart' }, { mediaType: 'image/png' }, SOURCE]);
    expect(events).toMatchObject([
      { __typename: 'ReplyDelta' },
      { part: parts[1] },
      { part: parts[2] },
      { __typename: 'ReplyEnded' },
    ]);
    for (const [index, { cursor }] of events.slice(0, -1).entries())
      expect((await subscribe(id, cursor).done).events).toEqual(events.slice(index + 1));

    await sendAndWait('And then?', { conversationId });
    expect(JSON.stringify(getLastBody())).toContain('At six.');
    expect(JSON.stringify(getLastBody())).not.toMatch(/example\.com|Tide tables/);
  });

  test('sources are in shares, and in Markdown and OpenAI exports', async () => {
    const { conversationId } = await sendAndWait('outputs');
    const download = async (path: string) => (await downloadBytes(server.api, path)).toString();
    expect(await download(`/export/${conversationId}?format=markdown`)).toContain(
      '*Attached: image-1.png*\n\nSource: [Tide tables](<https://example.com/tides>)',
    );
    expect(JSON.parse(await download(`/export/${conversationId}?format=openai`)).messages[1]).toMatchObject({
      content: [{ text: 'At six.' }, { image_url: { url: PNG_DATA_URL } }],
      annotations: [{ url_citation: SOURCE }],
    });
    const { share } = await server.api.mutate('shareConversation', { conversationId }, 'share { url }');
    expect(JSON.parse(await download(`/shares/${share.url.split('/').at(-1)}`)).messages[1].sources).toEqual([
      SOURCE,
    ]);
  });

  async function sendWithAllOutputs() {
    await server.api.mutate('allowTool', { name: 'screen__capture', always: true });
    model.on(/^\[Images from the result/, (reply) => sendSourceAndImage(reply.text('{"sum":1}')));
    model.on('capture', (reply) => reply.toolCall('screen__capture', {}));
    return sendAndWait('capture', { sampling: { responseSchema: SCHEMA } });
  }

  test("a tool's image is stored and sent to the model", async () => {
    const { parts } = await sendWithAllOutputs();
    expect(parts[0]).toMatchObject({ output: 'The screen:\n[Image: image-1.png]', files: [{}] });
    expect(JSON.stringify(getLastBody().messages)).toContain(PNG_DATA_URL);
  });

  test('images are private, are copied by an import, and are deleted with their conversation', async () => {
    const swipe = await sendWithAllOutputs();
    const { conversationId } = swipe;
    const otherUser = await addUser(server);
    const exported = await downloadBytes(server.api, `/export/${conversationId}?format=threadkeep`);
    expect(await importBytes(otherUser.api, exported)).toMatchObject({ addedCount: 1, problems: [] });
    const { conversations } = await otherUser.api.query(
      `{ conversations(first: 1) { nodes { messages(last: 1) { nodes { selectedSwipe { ${SWIPE_FIELDS} } } } } } }`,
    );
    const copy = conversations.nodes[0].messages.nodes[0].selectedSwipe;
    expect(copy).toMatchObject({ structuredOutput: { sum: 1 }, parts: [{}, {}, {}, SOURCE] });

    expect([getFileUrls(swipe).length, getFileUrls(copy).length]).toEqual([2, 2]);
    for (const url of getFileUrls(swipe)) expect((await otherUser.api.fetch(url)).status).toBe(404);
    await server.api.mutate('deleteConversation', { conversationId });
    await server.api.mutate('purgeConversation', { conversationId });
    for (const url of getFileUrls(swipe)) expect((await server.api.fetch(url)).status).toBe(404);
    for (const url of getFileUrls(copy))
      expect((await downloadBytes(otherUser.api, url)).toString('base64')).toBe(PNG_BASE64);
  });

  test('images, sources and structured output are restored from a backup', { timeout: 240_000 }, async () => {
    const swipe = await sendWithAllOutputs();
    const path = createBackupPath();
    expect((await runCommand(['backup', path], server.settings)).code).toBe(0);
    await server.kill('SIGTERM');
    expect((await runCommand(['restore', path, '--replace'], server.settings)).code).toBe(0);
    await server.start();
    expect(swipe).toMatchObject(await getEndedSwipe(swipe.id));
    for (const url of getFileUrls(swipe))
      expect((await downloadBytes(server.api, url)).toString('base64')).toBe(PNG_BASE64);
  });
});

test('a generated image over the storage quota fails the reply, which keeps its text', async () => {
  const server = await startTestServer({ settings: { QUOTA_STORAGE_MB: '0.001' } });
  onTestFinished(() => server.stop());
  const url = `data:image/png;base64,${Buffer.alloc(2000).toString('base64')}`;
  server.model.on('draw', (reply) => reply.text('Here.').delta({ images: [{ image_url: { url } }] }));
  const { chat } = await addUser(server);
  expect(await chat.waitUntilEnded((await chat.send('draw')).id)).toMatchObject({
    status: 'FAILED',
    text: 'Here.',
    error: expect.stringMatching(/^A generated file could not be stored.*quota/),
  });
});
