import * as fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { readRecording } from '../../api/capture/read.ts';
import { parseCard } from '../../api/characters/card-file.ts';
import { countJsonNodes } from '../../api/lib/json-nodes.ts';
import { LIMITS } from '../../api/lib/limits.ts';
import { startTestServer, type TestServer } from '../support/server.ts';

let server: TestServer;
beforeAll(async () => void (server = await startTestServer()));
afterAll(() => server.stop());

const createEmptyObjects = (count: number) => `[${'{},'.repeat(count)}{}]`;
const OVERSIZED = createEmptyObjects(LIMITS.jsonNodes);
const LIMIT_MESSAGE = 'JSON objects, arrays and keys';

function countParsedNodes(value: unknown): number {
  if (typeof value !== 'object' || value === null) return 0;
  const keyCount = Array.isArray(value) ? 0 : Object.keys(value).length;
  return Object.values(value).reduce((sum: number, item) => sum + countParsedNodes(item), 1 + keyCount);
}

test('the count equals that of the parsed value, whatever the strings contain', async () => {
  const stringUnit = fc.constantFrom('"', '\\', ':', '{', '[', 'a');
  const property = fc.property(fc.json({ stringUnit }), (source) => {
    expect(countJsonNodes(source)).toBe(countParsedNodes(JSON.parse(source)));
  });
  await fc.assert(property, { seed: 15, numRuns: 300 });
});

test('a character card with too many nodes is rejected', () => {
  expect(() => parseCard(`{"first_mes":"Hi","extra":${OVERSIZED}}`)).toThrow(LIMIT_MESSAGE);
});

test("a capture's limit applies to its request and all its events together", async () => {
  const url = 'https://chatgpt.com/backend-api/f/conversation';
  const event = `data: {"p":"","o":"append","v":${createEmptyObjects(LIMITS.jsonNodes / 4)}}\n\n`;
  await expect(readRecording({ url, body: event.repeat(4) })).rejects.toThrow(LIMIT_MESSAGE);
  await expect(readRecording({ url, body: '', requestBody: OVERSIZED })).rejects.toThrow(LIMIT_MESSAGE);
});

test('a request with too many nodes is rejected, but not one with the same characters in a string', async () => {
  const sendQuery = (extra: string) =>
    server.api.fetch('/graphql', {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: `{"query":"{ __typename }","variables":{"extra":${extra}}}`,
    });
  expect(await (await sendQuery(OVERSIZED)).text()).toContain(LIMIT_MESSAGE);
  expect(await (await sendQuery(JSON.stringify(OVERSIZED))).json()).toEqual({
    data: { __typename: 'Query' },
  });
});

test('a WebSocket message with too many nodes closes its socket', async () => {
  const feed = server.api.subscribe('{ __typename }', { extra: JSON.parse(OVERSIZED) });
  expect(await feed.done).toMatchObject({ events: [], error: expect.anything() });
});

test('tool arguments with too many nodes are rejected by the OpenAI endpoint', async () => {
  const call = { id: 'c', function: { name: 'add', arguments: OVERSIZED } };
  const messages = [{ role: 'assistant', content: null, tool_calls: [call] }];
  const response = await server.api.post('/v1/chat/completions', { model: 'openai/scripted', messages });
  expect(await response.text()).toContain(LIMIT_MESSAGE);
});
