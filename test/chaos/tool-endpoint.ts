import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Webhook } from 'standardwebhooks';
import { buildApplicationTools } from '../bench/tool-calls.ts';
import type { ApiClient, Data } from '../support/api.ts';
import type { Observations } from './observations.ts';
import type { Random } from './random.ts';

export const getEndpointOutput = (callKey: string) => `output of ${callKey}`;

/**
 * Creates an assistant with a client tool and an HTTP tool, and returns its id. The HTTP tool's endpoint records
 * each call, and delays its response so that faults occur during calls.
 */
export async function createToolAssistant(api: ApiClient, observations: Observations, random: Random) {
  async function handleCall(request: IncomingMessage, response: ServerResponse) {
    const body = await readText(request).catch(() => undefined);
    if (body === undefined) return;
    const { data }: Data = new Webhook(secret).verify(body, request.headers as Record<string, string>);
    observations.endpointCalls.push({ partId: data.partId, callKey: data.input.key });
    await sleep(random.between(20, 600));
    response.end(getEndpointOutput(data.input.key));
  }
  const server = createServer((request, response) => {
    handleCall(request, response).catch((error: unknown) => {
      observations.unexpectedErrors.push(`HTTP tool: ${String(error)}`);
      response.destroy();
    });
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');

  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  const tools = buildApplicationTools(url);
  const { assistant } = await api.mutate('createAssistant', { name: 'Chaos', tools }, 'assistant { id }');
  const { secret } = await api.mutate('rotateToolSecret', { assistantId: assistant.id }, 'secret');
  return assistant.id as string;
}
