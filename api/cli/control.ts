// Only one process can open the embedded database, so commands send their tasks to a running server. It
// listens on loopback, and writes its URL and a token to a file that only its OS user can read.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs/promises';
import http from 'node:http';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { isSameSecret, parseBearerToken } from '../accounts/secrets.ts';
import { OperatorError } from '../lib/errors.ts';
import { toApiError } from '../server/http/errors.ts';
import { getLocalUrl } from '../server/http/listen.ts';
import type { Services } from '../services.ts';
import type { Print } from './task-support.ts';
import { performTask, type TaskCall } from './tasks.ts';

type TaskMessage = { line: string } | { error: string } | { done: true };

function getControlFilePath(dataDir: string): string {
  return path.join(dataDir, 'control.json');
}

/** Escapes U+2028 and U+2029, which readline treats as line ends and `JSON.stringify` does not escape. */
function toJsonLine(message: TaskMessage): string {
  return `${JSON.stringify(message).replaceAll('\u2028', '\\u2028').replaceAll('\u2029', '\\u2029')}\n`;
}

async function handleTaskRequest(
  services: Services,
  request: http.IncomingMessage,
  response: http.ServerResponse,
): Promise<void> {
  const sendMessage = (message: TaskMessage): void => void response.write(toJsonLine(message));
  try {
    await performTask(services, (await json(request)) as TaskCall, (line) => sendMessage({ line }));
    sendMessage({ done: true });
  } catch (error) {
    sendMessage({
      error: (error instanceof OperatorError ? error : toApiError(error, services.logger)).message,
    });
  }
  response.end();
}

/** Starts accepting tasks. Returns a function that stops the control server. */
export async function startControlServer(services: Services): Promise<() => Promise<void>> {
  const token = randomBytes(32).toString('hex');
  const server = http.createServer((request, response) => {
    if (isSameSecret(parseBearerToken(request.headers.authorization) ?? '', token)) {
      void handleTaskRequest(services, request, response);
    } else response.writeHead(401).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const file = getControlFilePath(services.config.dataDir);
  await fs.rm(file, { force: true });
  await fs.writeFile(file, JSON.stringify({ url: getLocalUrl(server), token }), { mode: 0o600, flag: 'wx' });
  return async () => {
    server.close();
    await fs.rm(file, { force: true });
  };
}

async function postTask(dataDir: string, call: TaskCall): Promise<http.IncomingMessage> {
  const { url, token } = JSON.parse(await fs.readFile(getControlFilePath(dataDir), 'utf8'));
  // Unlike `fetch`, `http.request` has no idle timeout, and a task can print nothing for a long time.
  const request = http.request(url, { method: 'POST', headers: { authorization: `Bearer ${token}` } });
  const [response] = await once(request.end(JSON.stringify(call)), 'response');
  return response;
}

export async function sendTask(dataDir: string, call: TaskCall, print: Print): Promise<void> {
  const response = await postTask(dataDir, call).catch(() => {
    throw new OperatorError(
      `Another command, or a server that is not ready, is using ${dataDir}. Try again soon.`,
    );
  });
  try {
    for await (const line of createInterface({ input: response })) {
      const message = JSON.parse(line) as TaskMessage;
      if ('done' in message) return;
      if ('error' in message) throw new OperatorError(message.error);
      print(message.line);
    }
  } catch (error) {
    if (!response.errored) throw error;
  }
  throw new OperatorError('The server stopped before the command had finished.');
}
