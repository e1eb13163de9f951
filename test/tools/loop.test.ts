import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { LIMITS } from '../../api/lib/limits.ts';
import { waitUntil, type Data } from '../support/api.ts';
import { ADMIN_KEY, startTestServer, type TestServer } from '../support/server.ts';
import {
  approveCall,
  scriptToolCalls,
  getToolCalls,
  waitUntilEnded,
  subscribeToReply,
  sendAndWait,
  waitUntilServersReady,
  startReply,
  startMcpServers,
  getStatuses,
  SWIPE_FIELDS,
  listToolNames,
} from './support.ts';

let mcp: Awaited<ReturnType<typeof startMcpServers>>;
let server: TestServer;

beforeAll(async () => {
  mcp = await startMcpServers({
    broken: { command: process.execPath, args: ['-e', 'console.error("No token given"); process.exit(1)'] },
    silent: { command: process.execPath, args: ['-e', 'process.stdin.resume()'] },
    off: { command: 'unused', disabled: true },
  });
  server = await startTestServer({ settings: { MCP_CONFIG: mcp.file } });
  await waitUntilServersReady(server.api);
  for (const name of await listToolNames(server.api))
    if (!name.endsWith('send')) await server.api.mutate('allowTool', { name, always: true });
});

afterAll(async () => {
  await server.stop();
  mcp.close();
});

function isAlive(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

describe('servers', () => {
  test('every page of tools is listed, and servers that fail or hang are reported', async () => {
    expect(await listToolNames(server.api)).toHaveLength(14);
    await waitUntil(async () => (await server.api.query('{ toolServers { error } }')).toolServers[2].error);
    const { toolServers } = await server.api.query('{ toolServers { name connected error } }');
    expect(toolServers).toEqual([
      { name: 'local', connected: true, error: null },
      { name: 'remote', connected: true, error: null },
      { name: 'broken', connected: false, error: expect.stringContaining('No token given') },
      { name: 'silent', connected: false, error: null },
    ]);
    expect(server.output).not.toContain('No token given');
  });

  test("a child process gets none of the server's settings", async () => {
    const name = (await listToolNames(server.api)).find((toolName) =>
      toolName.startsWith('local_read_environment'),
    )!;
    scriptToolCalls(server.model, 'environment', name);
    const [{ output }] = getToolCalls(await sendAndWait(server.api, 'environment'));
    expect(Object.keys(JSON.parse(output)).filter((key) => key in server.settings)).toEqual([]);
    expect(output).toContain('JOURNAL');
    expect(output).not.toContain(ADMIN_KEY);
  });

  test('a server that crashes during a call fails that call, and is restarted for the next', async () => {
    scriptToolCalls(server.model, 'crash', 'local__crash', 'local__add');
    expect(getStatuses(await sendAndWait(server.api, 'crash'))).toEqual(['COMPLETE', 'FAILED', 'DONE']);
    expect(mcp.listEvents('crash')).toEqual(['crash', 'add']);
  });

  test('an expired HTTP session is replaced before a call is sent', async () => {
    mcp.clearSessions();
    scriptToolCalls(server.model, 'expired', 'remote__add');
    expect(getStatuses(await sendAndWait(server.api, 'expired'))).toEqual(['COMPLETE', 'DONE']);
  });
});

describe.each(['local', 'remote'])('over %s', (name) => {
  test('a loop runs in one swipe, adds up its usage and resumes from any cursor', async () => {
    const prompt = `sum ${name}`;
    server.model.on(prompt, (reply) => {
      const results = reply.body.messages
        .filter(({ role }) => role === 'tool')
        .map(({ content }) => Number(content));
      if (results.length === 0)
        reply.reasoning('Hm.').text('Adding. ').toolCall(`${name}__add`, { a: 1, b: 2 });
      else if (results.length === 1) reply.toolCall(`${name}__add`, { a: results[0], b: 4 });
      else reply.text(`It is ${results[1]}.`);
    });
    const swipe = await sendAndWait(server.api, prompt);
    expect(swipe).toMatchObject({ status: 'COMPLETE', finishReason: 'STOP', text: 'Adding. It is 7.' });
    expect(swipe.usage).toEqual({ inputTokens: 33, outputTokens: 21 });

    const { events } = await subscribeToReply(server.api, swipe.id).done;
    expect(events.map(({ text, call }) => text ?? call?.output)).toEqual([
      'Hm.',
      'Adding. ',
      '3',
      '7',
      'It is 7.',
      undefined,
    ]);
    for (const [index, { cursor }] of events.slice(0, -1).entries())
      expect((await subscribeToReply(server.api, swipe.id, cursor).done).events).toEqual(
        events.slice(index + 1),
      );
  });

  test('stopping cancels the running call and skips the next', async () => {
    const tag = `stop ${name}`;
    scriptToolCalls(server.model, tag, `${name}__hang`, `${name}__add`);
    const swipeId = await startReply(server.api, tag);
    const feed = subscribeToReply(server.api, swipeId);
    await waitUntil(() => mcp.readJournal(tag).length > 0 && feed.events.at(-1)?.call?.status === 'RUNNING');
    const { swipe } = await server.api.mutate('stopReply', { swipeId }, `swipe { ${SWIPE_FIELDS} }`);
    expect(getStatuses(swipe)).toEqual(['STOPPED', 'INTERRUPTED', 'SKIPPED']);
    expect((await feed.done).events.slice(-3, -1).map(({ call }) => call.status)).toEqual([
      'INTERRUPTED',
      'SKIPPED',
    ]);
    await waitUntil(() => mcp.readJournal(tag).length > 1);
    expect(mcp.listEvents(tag)).toEqual(['hang', 'cancelled']);
  });
});

test('the request is retried without tools if the model does not support them', async () => {
  server.model.on('plain', (reply) =>
    reply.body.tools ? reply.fail(400, 'gemma does not support tools') : reply.text('Hello'),
  );
  expect(await sendAndWait(server.api, 'plain')).toMatchObject({ status: 'COMPLETE', text: 'Hello' });
});

describe('limits', () => {
  test('a long output is truncated at a character boundary, with a marker', async () => {
    scriptToolCalls(server.model, 'flood', 'local__flood');
    const [{ output }] = getToolCalls(await sendAndWait(server.api, 'flood'));
    expect(output).toMatch(/^水+\n\[\d+ more bytes were cut\.\]$/);
    expect(Buffer.byteLength(output)).toBeLessThan(LIMITS.toolOutputBytes + 100);
  });

  test('a reply is interrupted at the tool step limit', async () => {
    server.model.on('for ever', (reply) => reply.toolCall('local__add', { tag: 'for ever' }));
    const swipe = await sendAndWait(server.api, 'for ever');
    expect(getStatuses(swipe)).toEqual(['INTERRUPTED', ...Array(LIMITS.toolSteps).fill('DONE'), 'SKIPPED']);
    expect(mcp.readJournal('for ever')).toHaveLength(LIMITS.toolSteps);
  });

  test('all calls of a step are skipped if they exceed the limit', async () => {
    scriptToolCalls(server.model, 'many', ...Array(LIMITS.toolCallsPerStep + 1).fill('local__add'));
    expect(new Set(getStatuses(await sendAndWait(server.api, 'many')))).toEqual(
      new Set(['INTERRUPTED', 'SKIPPED']),
    );
    expect(mcp.readJournal('many')).toEqual([]);
  });

  test('the model receives an error result for an unknown tool and for a failing tool', async () => {
    scriptToolCalls(server.model, 'wrong', 'nothing', 'local__fail');
    const swipe = await sendAndWait(server.api, 'wrong');
    expect(getStatuses(swipe)).toEqual(['COMPLETE', 'FAILED', 'FAILED']);
    expect(swipe.text).toMatch(/no such tool.*Not today/);
  });
});

describe('a reply that waits for approval', () => {
  async function createWaitingReply(tag: string, ...tools: string[]) {
    scriptToolCalls(server.model, tag, ...(tools.length > 0 ? tools : ['local__send']));
    const swipe = await sendAndWait(server.api, tag);
    expect(swipe.status).toBe('AWAITING_APPROVAL');
    return swipe;
  }

  test('runs nothing until every call is decided, and reports a denial to the model', async () => {
    const swipe = await createWaitingReply('mixed', 'local__add', 'local__send', 'remote__send');
    const { reply } = await approveCall(server.api, swipe, 1);
    expect(getStatuses(reply)).toEqual(['AWAITING_APPROVAL', 'QUEUED', 'QUEUED', 'AWAITING_APPROVAL']);
    expect(mcp.readJournal('mixed')).toEqual([]);
    await server.api.mutate('denyToolCall', { partId: getToolCalls(swipe)[2].id, reason: 'Once is enough' });

    const { events } = await subscribeToReply(server.api, swipe.id, swipe.cursor).done;
    const lastCalls = new Map(events.filter(({ call }) => call).map(({ call }) => [call.id, call.status]));
    expect([...lastCalls.values()]).toEqual(['DONE', 'DONE', 'DENIED']);
    expect(events.at(-1).swipe.text).toMatch(/Sent mixed.*denied.*Once is enough/);
    expect(mcp.listEvents('mixed')).toEqual(['add', 'send']);
  });

  test.each(['stopReply', 'sendMessage'])(
    'is ended by %s, and can no longer be approved',
    async (mutation) => {
      const swipe = await createWaitingReply(mutation);
      await expect(server.api.mutate('continueReply', { swipeId: swipe.id })).rejects.toMatchObject({
        code: 'CONFLICT',
      });
      if (mutation === 'stopReply') await server.api.mutate('stopReply', { swipeId: swipe.id });
      else await sendAndWait(server.api, 'Never mind', swipe.message.conversation.id);
      expect(getStatuses(await waitUntilEnded(server.api, swipe.id))).toEqual(['STOPPED', 'SKIPPED']);
      await expect(approveCall(server.api, swipe)).rejects.toMatchObject({ code: 'CONFLICT' });
      expect(mcp.readJournal(mutation)).toEqual([]);
    },
  );

  test('is copied by a fork, and by an export and import, as one that cannot run', async () => {
    const { api } = server;
    const swipe = await createWaitingReply('copied');
    const lastMessageSelection = `messages(last: 1) { nodes { selectedSwipe { ${SWIPE_FIELDS} } } }`;
    const getLastStatuses = (conversation: Data) => getStatuses(conversation.messages.nodes[0].selectedSwipe);
    const fork = await api.mutate(
      'forkConversation',
      { messageId: swipe.message.id },
      `conversation { ${lastMessageSelection} }`,
    );
    expect(getLastStatuses(fork.conversation)).toEqual(['INTERRUPTED', 'SKIPPED']);

    const { id } = swipe.message.conversation;
    const { conversation } = await api.query(
      `{ conversation(id: "${id}") { exportUrl(format: THREADKEEP) } }`,
    );
    const body = (await (await api.fetch(conversation.exportUrl)).text()).replaceAll(id, 'elsewhere');
    const file: Data = await (await api.fetch('/files?name=copy.jsonl', { method: 'POST', body })).json();
    const job = (await api.mutate('importConversations', { fileId: file.id }, 'import { id }')).import;
    const copy = await waitUntil(async () => {
      const { node } = await api.query(
        `{ node(id: "${job.id}") { ... on Import { conversations { nodes { ${lastMessageSelection} } } } } }`,
      );
      return node.conversations.nodes[0];
    });
    expect(getLastStatuses(copy)).toEqual(['INTERRUPTED', 'SKIPPED']);
    expect((await waitUntilEnded(api, swipe.id)).status).toBe('AWAITING_APPROVAL');
  });

  test.each(['', 'nonsense', ':0', 'SWIPE:9'])('returns NOT_FOUND for the part id %j', async (id) => {
    const partId = id.replace('SWIPE', (await createWaitingReply('unknown')).id);
    await expect(server.api.mutate('approveToolCall', { partId })).rejects.toMatchObject({
      code: 'NOT_FOUND',
    });
  });
});

test('after kill -9 a waiting call can be approved, and one that was running is never run again', async () => {
  scriptToolCalls(server.model, 'later', 'local__send');
  const waitingSwipe = await sendAndWait(server.api, 'later');
  scriptToolCalls(server.model, 'killed', 'local__add', 'local__hang', 'local__add');
  const swipeId = await startReply(server.api, 'killed');
  const { pid } = await waitUntil(() => mcp.readJournal('killed')[1]);
  await server.restart('SIGKILL');

  await approveCall(server.api, waitingSwipe);
  expect(await waitUntilEnded(server.api, waitingSwipe.id)).toMatchObject({
    status: 'COMPLETE',
    text: 'Sent later',
  });
  const killedSwipe = await waitUntilEnded(server.api, swipeId);
  expect(getStatuses(killedSwipe)).toEqual(['INTERRUPTED', 'DONE', 'INTERRUPTED', 'SKIPPED']);
  expect(killedSwipe.usage.inputTokens).toBe(11);

  await server.api.mutate('continueReply', { swipeId });
  expect((await waitUntilEnded(server.api, swipeId)).status).toBe('COMPLETE');
  expect(server.model.requests.at(-1)!.body.messages.filter(({ role }) => role === 'tool')).toHaveLength(3);
  expect(mcp.listEvents('killed').filter((event) => event !== 'cancelled')).toEqual(['add', 'hang']);
  await waitUntil(() => !isAlive(pid));
});

test('a shutdown ends the child processes', async () => {
  const { pid } = mcp.readJournal('later')[0];
  expect(isAlive(pid)).toBe(true);
  expect((await server.kill('SIGTERM')).code).toBe(0);
  expect(isAlive(pid)).toBe(false);
});
