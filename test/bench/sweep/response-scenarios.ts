// Scenarios for the Responses API.
import type { Data } from '../../support/api.ts';
import { ADMIN_HEADERS, requestJson, requestText } from '../client.ts';
import { buildTokenPrompt } from '../token-load.ts';
import { generateText } from '../workload.ts';
import type { Chat } from './account.ts';
import { REPEATED_INPUT } from './feature-data.ts';
import type { Probe, Scenario } from './probe.ts';

const buildItems = () => [{ role: 'user', content: generateText(300) }];

/** Times `route`, such as `GET /v1/responses/:id`, with its parameters replaced by those of `params`. */
function timeRoute(
  { timeOperation, server }: Probe,
  route: string,
  { params = {}, body, detail }: { params?: Record<string, string>; body?: object; detail?: string },
): Promise<Data> {
  const [method, pattern] = route.split(' ') as [string, string];
  const url = server.url + pattern.replaceAll(/:(\w+)/g, (_match, name: string) => params[name]!);
  return timeOperation(route, () => requestJson(url, method, ADMIN_HEADERS, body), detail);
}

function timeCreation(probe: Probe, fields: object, detail?: string) {
  const body = { model: 'default', input: generateText(300), ...fields };
  return timeRoute(probe, 'POST /v1/responses', { body, detail });
}

async function manageResponses(probe: Probe) {
  const first = await timeCreation(probe, { input: REPEATED_INPUT }, 'a repeated input');
  const input = [{ role: 'user', content: REPEATED_INPUT }, ...first.output, ...buildItems()];
  await timeCreation(probe, { input }, 'a repeated history');

  const chained = { previous_response_id: probe.responseId };
  await timeCreation(probe, { ...chained, store: false }, 'after a chain, with store: false');
  await timeRoute(probe, 'POST /v1/responses/compact', { body: { model: 'default', ...chained } });
  const params = { id: (await timeCreation(probe, chained, 'after a chain')).id };
  await timeRoute(probe, 'GET /v1/responses/:id', { params });
  await timeRoute(probe, 'GET /v1/responses/:id/input_items', { params });
  await timeRoute(probe, 'DELETE /v1/responses/:id', { params });
}

async function cancelBackgroundResponse(probe: Probe) {
  const { id } = await timeCreation(
    probe,
    { input: buildTokenPrompt(500), background: true },
    'in the background',
  );
  await timeRoute(probe, 'POST /v1/responses/:id/cancel', { params: { id } });
  const url = `${probe.server.url}/v1/responses/${id}?stream=true`;
  await probe.timeOperation(
    'GET /v1/responses/:id',
    () => requestText(url, 'GET', ADMIN_HEADERS),
    'as a stream',
  );
}

async function manageConversations(probe: Probe) {
  const { id } = await timeRoute(probe, 'POST /v1/conversations', { body: { items: buildItems() } });
  await timeRoute(probe, 'DELETE /v1/conversations/:id', { params: { id } });
  await probe.timeOperation('GET /v1/*', async () => (await probe.server.api.fetch('/v1/unknown')).text());
}

/** Uses `chat` as a conversation of the Responses API. */
export async function manageItems(probe: Probe, chat: Chat) {
  const id = `conv_${chat.id}`;
  await timeRoute(probe, 'GET /v1/conversations/:id', { params: { id } });
  await timeRoute(probe, 'POST /v1/conversations/:id', {
    params: { id },
    body: { metadata: { plan: 'free' } },
  });
  await timeRoute(probe, 'GET /v1/conversations/:id/items', { params: { id } });
  const { data } = await timeRoute(probe, 'POST /v1/conversations/:id/items', {
    params: { id },
    body: { items: buildItems() },
  });
  const params = { id, itemId: data[0].id };
  await timeRoute(probe, 'GET /v1/conversations/:id/items/:itemId', { params });
  await timeRoute(probe, 'DELETE /v1/conversations/:id/items/:itemId', { params });
  await timeCreation(probe, { conversation: id });
}

export const RESPONSE_SCENARIOS: Scenario[] = [
  manageResponses,
  cancelBackgroundResponse,
  manageConversations,
].map((execute) => ({ execute }));
