import type { OutgoingHttpHeaders } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ModelCall, ModelServer } from '../support/model-server.ts';
import {
  connectSocket,
  createHttpExecutor,
  mutate,
  requestEvents,
  type Executor,
  type Socket,
} from './client.ts';
import { getQuantile, readCpuMs } from './measure.ts';

const TOKENS_PER_SECOND = 50;
const PROMPT_PATTERN = /Write (\d+) tokens\./;
const TOKEN_PATTERN = /<(\d+) (\d+)>/g;
const REPLY_STREAM =
  'subscription ($id: ID!) { replyStream(swipeId: $id) { cursor ... on ReplyDelta { kind text } } }';

export const buildTokenPrompt = (tokenCount: number) => `Write ${tokenCount} tokens.`;

const formatToken = (index: number) => `<${index} ${Math.round(performance.now() * 1000)}>`;

/** Uses timer callbacks and preformatted events, because the model shares the machine with the server. */
function writeTokens(reply: ModelCall, tokenCount: number) {
  const { promise, resolve } = Promise.withResolvers<void>();
  const start = performance.now();
  let index = 0;
  function writeToken() {
    if (index === 0) reply.text(formatToken(index));
    else
      reply.rawChunk(
        `data: {"choices":[{"index":0,"delta":{"content":"${formatToken(index)}"},"finish_reason":null}]}\n\n`,
      );
    if (++index >= tokenCount || !reply.open) return resolve();
    setTimeout(
      writeToken,
      Math.max(1, Math.round(start + (index * 1000) / TOKENS_PER_SECOND - performance.now())),
    );
  }
  writeToken();
  return promise;
}

/**
 * Responds to `buildTokenPrompt` at 50 tokens per second. Each token contains its index and its send time in
 * microseconds.
 */
export function scriptFixedRateReplies(model: ModelServer) {
  model.on(PROMPT_PATTERN, (reply) => writeTokens(reply, Number(PROMPT_PATTERN.exec(reply.prompt)![1])));
}

/** Requests a reply and passes its text to `onText`. Resolves when the reply has ended. */
export type Stream = (prompt: string, onText: (text: string) => void) => Promise<unknown>;

export async function sendAndSubscribe(
  socket: Socket,
  input: object,
  onText: (text: string) => void,
  send = socket.run,
) {
  const { reply } = await mutate(send, 'sendMessage', input, 'reply { id }');
  await socket.subscribe(
    REPLY_STREAM,
    reply,
    ({ replyStream }) => replyStream.text && onText(replyStream.text),
  );
}

/** Each reply is in a new conversation. */
export function toThreadkeepStream(socket: Socket, send?: Executor): Stream {
  return (text, onText) => sendAndSubscribe(socket, { text }, onText, send);
}

/** A streamed request in OpenAI's format. `fields` are added to its body. */
export function createCompletionStream(
  url: string,
  credential: OutgoingHttpHeaders,
  fields: object = {},
): Stream {
  const headers = { ...credential, 'content-type': 'application/json' };
  return async (content, onText) => {
    const body = JSON.stringify({
      model: 'scripted',
      stream: true,
      messages: [{ role: 'user', content }],
      ...fields,
    });
    const { ended } = await requestEvents(
      ({ choices }) => choices[0]?.delta.content && onText(choices[0].delta.content),
      url,
      'POST',
      headers,
      body,
    );
    await ended;
  };
}

/** Returns the milliseconds from requesting a reply until its first token arrives. */
export async function measureTimeToFirstToken(stream: Stream, prompt = buildTokenPrompt(1)) {
  const start = performance.now();
  let elapsedMs = 0;
  await stream(prompt, () => (elapsedMs ||= performance.now() - start));
  if (!elapsedMs) throw new Error('The reply had no text.');
  return elapsedMs;
}

/**
 * Opens `count` streams with one socket each, like separate users. If `sendUrl` is set, replies are started
 * there.
 */
export async function openThreadkeepStreams(url: string, count: number, sendUrl?: string) {
  const sockets: Socket[] = [];
  while (sockets.length < count) sockets.push(await connectSocket(url));
  const send = sendUrl ? createHttpExecutor(sendUrl) : undefined;
  return {
    streams: sockets.map((socket) => toThreadkeepStream(socket, send)),
    close: () => sockets.forEach((socket) => socket.close()),
  };
}

/**
 * Runs `streams` concurrently, with starts spread over one second. Token delay is measured from model to
 * client.
 */
export async function measureTokens(streams: Stream[], tokenCount: number, pid: number) {
  const [delays, firstTokenTimes]: [number[], number[]] = [[], []];
  const cpuBefore = readCpuMs(pid);
  await Promise.all(
    streams.map(async (stream, streamIndex) => {
      await sleep((streamIndex * 1000) / streams.length);
      let expected = 0;
      const start = performance.now();
      await stream(buildTokenPrompt(tokenCount), (text) => {
        const now = performance.now();
        // `matchAll` would copy the pattern for every call.
        for (let match; (match = TOKEN_PATTERN.exec(text));) {
          const [, index, sentAtMicroseconds] = match;
          if (Number(index) !== expected++) throw new Error('A token was repeated, skipped or out of order.');
          if (index === '0') firstTokenTimes.push(now - start);
          delays.push(now - Number(sentAtMicroseconds) / 1000);
        }
      });
    }),
  );
  return {
    first: getQuantile(firstTokenTimes, 0.5),
    p50: getQuantile(delays, 0.5),
    p99: getQuantile(delays, 0.99),
    lost: streams.length * tokenCount - delays.length,
    cpuMicroseconds: ((readCpuMs(pid) - cpuBefore) * 1000) / delays.length,
  };
}
