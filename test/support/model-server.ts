import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';

export interface ChatMessage {
  role: string;
  content: string | { type: string; text?: string }[];
  tool_calls?: { id: string; function: { name: string; arguments: string } }[];
  tool_call_id?: string;
}

export interface ChatBody {
  model: string;
  messages: ChatMessage[];
  tools?: { function: { name: string } }[];
  [setting: string]: unknown;
}

export type Script = (reply: ModelCall) => unknown;

/** A request to the model, with chainable methods for writing the response. */
export class ModelCall {
  readonly path: string;
  readonly headers: IncomingHttpHeaders;
  readonly body: ChatBody;
  /** The text of the last user message. */
  readonly prompt: string;
  /** Resolves when the connection closes: true if the response had not been ended. */
  readonly closed: Promise<boolean>;
  readonly #response: ServerResponse;
  #toolCallCount = 0;

  constructor(response: ServerResponse, body: ChatBody) {
    this.path = response.req.url ?? '';
    this.headers = response.req.headers;
    this.body = body;
    const content = body.messages?.findLast((message) => message.role === 'user')?.content ?? '';
    this.prompt = typeof content === 'string' ? content : content.map((part) => part.text ?? '').join('');
    this.closed = once(response, 'close').then(() => !response.writableEnded);
    this.#response = response;
  }

  get open(): boolean {
    return !this.#response.writableEnded && !this.#response.destroyed;
  }

  raw(bytes: string | Uint8Array): this {
    if (!this.open) return this;
    if (!this.#response.headersSent) this.#response.writeHead(200, { 'content-type': 'text/event-stream' });
    this.#response.write(bytes);
    return this;
  }

  /** Writes one HTTP chunk directly to the socket, which is cheaper than `raw`. The headers must be flushed. */
  rawChunk(text: string): void {
    this.#response.socket?.write(`${Buffer.byteLength(text).toString(16)}\r\n${text}\r\n`);
  }

  event(payload: object): this {
    return this.raw(`data: ${JSON.stringify(payload)}\n\n`);
  }

  delta(delta: object): this {
    return this.event({ choices: [{ index: 0, delta, finish_reason: null }] });
  }

  /** Sends one event for each of `chunks`. */
  text(...chunks: string[]): this {
    for (const content of chunks) this.delta({ content });
    return this;
  }

  reasoning(...chunks: string[]): this {
    for (const chunk of chunks) this.delta({ reasoning_content: chunk });
    return this;
  }

  toolCall(name: string, input: object, id = `call_${crypto.randomUUID().slice(0, 8)}`): this {
    const call = { name, arguments: JSON.stringify(input) };
    return this.delta({
      tool_calls: [{ index: this.#toolCallCount++, id, type: 'function', function: call }],
    });
  }

  /** Ends the reply with a finish reason, token usage and `[DONE]`. */
  finish(
    reason = this.#toolCallCount > 0 ? 'tool_calls' : 'stop',
    { input = 11, output = 7, cached = 0 } = {},
  ): void {
    const details = { cached_tokens: cached };
    this.event({ choices: [{ index: 0, delta: {}, finish_reason: reason }] })
      .event({
        choices: [],
        usage: { prompt_tokens: input, completion_tokens: output, prompt_tokens_details: details },
      })
      .raw('data: [DONE]\n\n')
      .end();
  }

  /** Ends the body cleanly, with no finish reason. */
  end(): void {
    this.raw('').#response.end();
  }

  /** Closes the connection after flushing what was written, without ending the response. */
  dropConnection(): void {
    // Node buffers writes until the next tick unless the response is uncorked.
    this.#response.uncork();
    this.#response.socket?.destroySoon();
  }

  /** Responds with an HTTP error instead of a stream. */
  fail(status: number, error: string | object, headers: Record<string, string> = {}): void {
    this.#response.writeHead(status, { 'content-type': 'application/json', ...headers });
    this.#response.end(JSON.stringify(typeof error === 'string' ? { error: { message: error } } : error));
  }

  /** Sends an error event and ends the stream. */
  failMidStream(message: string): void {
    this.event({ error: { message } }).end();
  }
}

export interface ModelServer {
  /** The value for OPENAI_BASE_URL. */
  url: string;
  /** Every request for a reply, oldest first. */
  requests: ModelCall[];
  /** Handles GET requests. Replace it to list other models. */
  list: (url: URL) => object | Promise<object>;
  /**
   * Runs `script` for each request whose last user message equals or matches `prompt`. The most recently
   * added matching script is used. A reply that is still open when its script returns is finished normally.
   */
  on(prompt: string | RegExp, script: Script): void;
  /** Resolves with the next request that matches `prompt`. It stays open until the test ends it. */
  hold(prompt: string | RegExp): Promise<ModelCall>;
  close(): Promise<void>;
}

const echoPrompt: Script = (reply) => reply.text('You said: ', reply.prompt.slice(0, 200));

/**
 * Starts an OpenAI-compatible server. Its default reply is "You said: …". With `record: false`, requests are
 * not retained.
 */
export async function startModelServer({ record = true, port = 0 } = {}): Promise<ModelServer> {
  const scripts = new Set<{ prompt: string | RegExp; script: Script }>();

  async function handleRequest(response: ServerResponse): Promise<void> {
    if (response.req.method === 'GET') {
      response.end(JSON.stringify(await models.list(new URL(response.req.url ?? '', models.url))));
      return;
    }
    const body = await readText(response.req).catch(() => undefined);
    if (body === undefined) return;
    const reply = new ModelCall(response, JSON.parse(body));
    if (record) models.requests.push(reply);
    const match = [...scripts].findLast(({ prompt }) =>
      typeof prompt === 'string' ? prompt === reply.prompt : prompt.test(reply.prompt),
    );
    await (match?.script ?? echoPrompt)(reply);
    if (reply.open && response.socket?.writable) reply.finish();
  }

  const server = createServer((_request, response) => void handleRequest(response));
  await once(server.listen({ host: '127.0.0.1', port, backlog: 2048 }), 'listening');

  const models: ModelServer = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    requests: [],
    list: () => ({ data: [{ id: 'scripted' }, { id: 'other' }] }),
    on: (prompt, script) => void scripts.add({ prompt, script }),
    hold: (prompt) =>
      new Promise((resolve) => {
        const entry = {
          prompt,
          script(reply: ModelCall) {
            scripts.delete(entry);
            resolve(reply);
            return reply.closed;
          },
        };
        scripts.add(entry);
      }),
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
  return models;
}
