import { once } from 'node:events';
import { createReadStream, createWriteStream } from 'node:fs';
import { Agent, request, type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { createParser } from 'eventsource-parser';
import { WebSocket } from 'ws';
import type { Data } from '../support/api.ts';
import { createTempDirectory } from '../support/databases.ts';
import { ADMIN_KEY } from '../support/server.ts';

export type Executor = (query: string, variables?: object) => Promise<Data>;

// The client closes idle connections before the server would, so that no request races with the server's
// close.
const agent = new Agent({ keepAlive: true, timeout: 2000 });

export const toBearerHeader = (key: string) => ({ authorization: `Bearer ${key}` });
export const ADMIN_HEADERS = toBearerHeader(ADMIN_KEY);

type HttpRequest = [url: string, method: string, headers: OutgoingHttpHeaders, body?: string | Buffer];

/** Uses `node:http`, because the overhead of `fetch` is as large as the server's response time. */
export function sendRequest(...[url, method, headers, body]: HttpRequest) {
  return new Promise<IncomingMessage>((resolve, reject) => {
    request(url, { method, headers, agent }, resolve).on('error', reject).end(body);
  });
}

export async function requestText(...requestArgs: HttpRequest) {
  return readBody(await sendRequest(...requestArgs));
}

export async function requestJson(
  url: string,
  method: string,
  headers: OutgoingHttpHeaders,
  body?: object,
): Promise<Data> {
  const jsonHeaders = { ...headers, 'content-type': 'application/json' };
  return JSON.parse(await requestText(url, method, jsonHeaders, body && JSON.stringify(body)));
}

/** Calls a tool of the server's `/mcp`. Throws if the call fails. */
export async function callMcpTool(url: string, name: string, input: object, credential = ADMIN_HEADERS) {
  const headers = {
    ...credential,
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
  };
  const message = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: input } };
  const text = await requestText(`${url}/mcp`, 'POST', headers, JSON.stringify(message));
  // The message is the whole body, or the data of its only event.
  const { result } = JSON.parse(text.slice(text.indexOf('{')));
  if (!result || result.isError) throw new Error(`The MCP tool ${name} failed: ${text.slice(0, 300)}`);
}

/** Resolves once the stream of server-sent events is open. */
export async function requestEvents(onEvent: (data: Data) => void, ...requestArgs: HttpRequest) {
  const response = await sendRequest(...requestArgs);
  if (response.statusCode! >= 400) await readBody(response);
  const parser = createParser({ onEvent: ({ data }) => data !== '[DONE]' && onEvent(JSON.parse(data)) });
  response.setEncoding('utf8').on('data', (text: string) => parser.feed(text));
  return { ended: once(response, 'close'), close: () => void response.destroy() };
}

export async function readBody(response: IncomingMessage) {
  const chunks: Buffer[] = [];
  await once(
    response.on('data', (chunk) => chunks.push(chunk)),
    'end',
  );
  const text = Buffer.concat(chunks).toString();
  if (response.statusCode! >= 400) throw new Error(`${response.statusCode}: ${text.slice(0, 300)}`);
  return text;
}

function unwrapResult({ data, errors }: Data) {
  if (errors) throw new Error(errors[0].message);
  return data;
}

export function createHttpExecutor(url: string, credential: OutgoingHttpHeaders = ADMIN_HEADERS): Executor {
  const headers = { ...credential, 'content-type': 'application/json' };
  return async (query, variables) =>
    unwrapResult(
      JSON.parse(await requestText(`${url}/graphql`, 'POST', headers, JSON.stringify({ query, variables }))),
    );
}

export type Socket = Awaited<ReturnType<typeof connectSocket>>;

/** A minimal graphql-ws client. It keeps CPU use low, because it shares the machine with the server. */
export async function connectSocket(url: string, credential = ADMIN_HEADERS) {
  const socket = new WebSocket(`${url.replace('http', 'ws')}/graphql`, 'graphql-transport-ws');
  await once(socket, 'open');
  socket.send(JSON.stringify({ type: 'connection_init', payload: credential }));
  await once(socket, 'message');

  const operations = new Map<string, (message: Data) => void>();
  socket.on('message', (bytes: Buffer) => {
    const message = JSON.parse(bytes.toString());
    operations.get(message.id)?.(message);
  });

  let nextOperationId = 0;
  function startSubscription(
    query: string,
    variables: object | undefined,
    onData: (data: Data, stop: () => void) => void,
  ) {
    const id = String(nextOperationId++);
    socket.send(JSON.stringify({ id, type: 'subscribe', payload: { query, variables } }));
    return new Promise<void>((resolve, reject) => {
      function stopSubscription() {
        operations.delete(id);
        socket.send(JSON.stringify({ id, type: 'complete' }));
        resolve();
      }
      operations.set(id, ({ type, payload }) => {
        if (type === 'next' && !payload.errors) return onData(payload.data, stopSubscription);
        operations.delete(id);
        if (type === 'complete') resolve();
        else reject(new Error((payload.errors ?? payload)[0].message));
      });
    });
  }
  const runOperation: Executor = (query, variables) =>
    new Promise((resolve, reject) => void startSubscription(query, variables, resolve).catch(reject));
  /** Returns the first result of a subscription, and unsubscribes. */
  const getFirstResult: Executor = async (query, variables) => {
    let result: Data;
    await startSubscription(query, variables, (data, stop) => {
      result = data;
      stop();
    });
    return result;
  };
  return {
    run: runOperation,
    first: getFirstResult,
    subscribe: startSubscription,
    close: () => socket.terminate(),
  };
}

export async function mutate(run: Executor, name: string, input: object, selection = '__typename') {
  const type = `${name[0]!.toUpperCase()}${name.slice(1)}Input`;
  return (await run(`mutation ($input: ${type}!) { ${name}(input: $input) { ${selection} } }`, { input }))[
    name
  ];
}

export async function writeScratchFile(content: Iterable<string>) {
  const path = join(createTempDirectory('bench'), 'input');
  await pipeline(content, createWriteStream(path));
  return path;
}

/** Creates an API key with the GENERATE scope, for the owner unless `input.userId` is set. */
export async function createKey(url: string, input: object = {}) {
  const fields = { name: 'bench', scopes: ['GENERATE'], ...input };
  return toBearerHeader((await mutate(createHttpExecutor(url), 'createApiKey', fields, 'secret')).secret);
}

export async function createUser(run: Executor) {
  const account = { email: `${crypto.randomUUID()}@example.com`, password: crypto.randomUUID() };
  const { user } = await mutate(run, 'createUser', { ...account, name: 'Someone' }, 'user { id }');
  return { ...account, userId: user.id as string };
}

/** Creates an assistant, and returns a function that issues an end user's credential for it. */
export async function createEndUserIssuer(run: Executor) {
  const { assistant } = await mutate(run, 'createAssistant', { name: 'Support' }, 'assistant { id }');
  return async (externalId: string) =>
    toBearerHeader(
      (await mutate(run, 'createEndUserToken', { externalId, assistantId: assistant.id }, 'token')).token,
    );
}

export async function createConversation(run: Executor, input: object = {}): Promise<string> {
  return (await mutate(run, 'createConversation', input, 'conversation { id }')).conversation.id;
}

export async function appendText(
  run: Executor,
  conversationId: string,
  text: string,
  role = 'USER',
): Promise<string> {
  const input = { conversationId, messages: [{ role, text }] };
  return (await mutate(run, 'appendMessages', input, 'messages { id }')).messages[0].id;
}

export async function uploadFile(
  url: string,
  name: string,
  content: string,
  credential = ADMIN_HEADERS,
): Promise<string> {
  return JSON.parse(await requestText(`${url}/files?name=${name}`, 'POST', credential, content)).id;
}

/** Uploads a file and waits until it has been imported. Returns the first conversation's id. */
export async function importFile(url: string, path: string, credential = ADMIN_HEADERS): Promise<string> {
  const upload = request(`${url}/files?name=bench`, { method: 'POST', headers: credential });
  const [[response]] = await Promise.all([
    once(upload, 'response'),
    pipeline(createReadStream(path), upload),
  ]);
  const run = createHttpExecutor(url, credential);
  const fileId = JSON.parse(await readBody(response)).id;
  const { id } = (await mutate(run, 'importConversations', { fileId }, 'import { id }')).import;
  const query =
    'query ($id: ID!) { node(id: $id) { ... on Import { status error conversations(first: 1) { nodes { id } } } } }';
  for (;;) {
    const { status, error, conversations } = (await run(query, { id })).node;
    if (status === 'DONE') return conversations.nodes[0].id;
    if (status === 'FAILED') throw new Error(error);
    await sleep(50);
  }
}
