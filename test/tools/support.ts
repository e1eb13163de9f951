import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/server';
import { resolvePackagePath } from '../../api/lib/package.ts';
import { waitUntil, type ApiClient, type Data } from '../support/api.ts';
import { createTempDirectory } from '../support/databases.ts';
import type { ModelServer } from '../support/model-server.ts';
import { createMcpServer } from './mcp-server.ts';

const CALL_FIELDS = 'id name status input output isError';
export const SWIPE_FIELDS = `id status text error finishReason cursor message { id conversation { id } }
  usage { inputTokens outputTokens } parts { __typename ... on ToolPart { ${CALL_FIELDS} } }`;

/** Starts a streamable HTTP MCP server that uses sessions and requires a bearer token. */
async function startHttpServer(journal: string) {
  const sessions = new Map<string, WebStandardStreamableHTTPServerTransport>();

  async function handleRequest(request: IncomingMessage): Promise<Response> {
    if (request.headers.authorization !== 'Bearer mcp-token') return new Response(null, { status: 401 });
    const id = request.headers['mcp-session-id'] as string | undefined;
    let transport = sessions.get(id ?? '');
    if (id && !transport) return new Response(null, { status: 404 });
    if (!transport) {
      transport = new WebStandardStreamableHTTPServerTransport({
        sessionIdGenerator: () => crypto.randomUUID(),
        onsessioninitialized: (sessionId) => void sessions.set(sessionId, transport!),
      });
      await createMcpServer(journal).connect(transport);
    }
    const { method, headers } = request;
    const body = method === 'POST' ? (await buffer(request)).toString() : undefined;
    return transport.handleRequest(
      new Request(url, { method, headers: headers as Record<string, string>, body }),
    );
  }

  const server = createServer((request, response) => {
    void handleRequest(request).then(async ({ status, headers, body }) => {
      response.writeHead(status, Object.fromEntries(headers)).flushHeaders();
      for await (const chunk of body ?? []) response.write(chunk);
      response.end();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`;
  return { url, clearSessions: () => sessions.clear(), close: () => server.close().closeAllConnections() };
}

/**
 * Writes a settings file for the servers `local` (stdio), `remote` (HTTP, started here) and `otherServers`.
 */
export async function startMcpServers(otherServers: object = {}) {
  const directory = createTempDirectory('mcp');
  const [journal, file] = [`${directory}/journal`, `${directory}/mcp.json`];
  writeFileSync(journal, '');
  const http = await startHttpServer(journal);
  const localServer = {
    command: process.execPath,
    args: ['test/tools/stdio-server.ts'],
    cwd: resolvePackagePath('.'),
    env: { JOURNAL: journal },
  };
  const remoteServer = { type: 'http', url: http.url, headers: { Authorization: 'Bearer mcp-token' } };
  writeFileSync(
    file,
    JSON.stringify({ mcpServers: { local: localServer, remote: remoteServer, ...otherServers } }),
  );
  const readJournal = (tag: string): Data[] =>
    (readFileSync(journal, 'utf8').match(/.+/g) ?? [])
      .map((line) => JSON.parse(line))
      .filter((entry) => entry.tag === tag);
  return {
    ...http,
    file,
    readJournal,
    listEvents: (tag: string) => readJournal(tag).map(({ event }) => event),
  };
}

export async function listToolNames(api: ApiClient): Promise<string[]> {
  return (await api.query('{ tools { name } }')).tools.map(({ name }: Data) => name);
}

export function waitUntilServersReady(api: ApiClient) {
  return waitUntil(async () => {
    const names = await listToolNames(api);
    return names.includes('local__add') && names.includes('remote__add');
  });
}

/**
 * Scripts `model` to answer the prompt `tag` by calling `tools` in one step, and then to echo their
 * results.
 */
export function scriptToolCalls(model: ModelServer, tag: string, ...tools: string[]) {
  model.on(tag, (reply) => {
    const results = reply.body.messages.filter(({ role }) => role === 'tool');
    if (results.length > 0)
      reply.text(results.map(({ content }) => (content as string).slice(0, 100)).join(' | '));
    else for (const tool of tools) reply.toolCall(tool, { tag });
  });
}

export function subscribeToReply(api: ApiClient, swipeId: string, after?: string) {
  return api.subscribe(
    `subscription ($swipeId: ID!, $after: String) { replyStream(swipeId: $swipeId, after: $after) {
      cursor ... on ReplyDelta { text } ... on ReplyToolCall { call { ${CALL_FIELDS} } } ... on ReplyEnded { swipe { ${SWIPE_FIELDS} } } } }`,
    { swipeId, after },
  );
}

export async function waitUntilEnded(api: ApiClient, swipeId: string): Promise<Data> {
  const { events, error } = await subscribeToReply(api, swipeId).done;
  if (error) throw error;
  return events.at(-1).swipe;
}

export async function startReply(api: ApiClient, text: string, conversationId?: string): Promise<string> {
  return (await api.mutate('sendMessage', { text, conversationId }, 'reply { id }')).reply.id;
}

export async function sendAndWait(api: ApiClient, text: string, conversationId?: string): Promise<Data> {
  return waitUntilEnded(api, await startReply(api, text, conversationId));
}

export function getToolCalls(swipe: Data): Data[] {
  return swipe.parts.filter((part: Data) => part.__typename === 'ToolPart');
}

export function getStatuses(swipe: Data): string[] {
  return [swipe.status, ...getToolCalls(swipe).map(({ status }) => status)];
}

export function approveCall(api: ApiClient, swipe: Data, index = 0) {
  return api.mutate(
    'approveToolCall',
    { partId: getToolCalls(swipe)[index].id },
    `reply { ${SWIPE_FIELDS} }`,
  );
}
