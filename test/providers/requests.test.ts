import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ADAPTERS } from '../../api/providers/adapters.ts';
import { encodeRequest } from '../../api/providers/openai/request.ts';
import type { ModelMessage, ModelRequest } from '../../api/providers/model.ts';
import type { Script } from '../support/model-server.ts';
import {
  createAssistantMessage,
  createScriptRunner,
  createModelTarget,
  createUserMessage,
  historyArbitrary,
} from './support.ts';

const runScript = createScriptRunner();
const tools = [{ name: 'look', inputSchema: { type: 'object' } }];

function encodeBody(request: Partial<ModelRequest>, { name = 'm', strict = false } = {}) {
  const { body } = encodeRequest(
    createModelTarget('OPENAI', ADAPTERS.OPENAI.defaultBaseUrl, name),
    { messages: [createUserMessage('Hi')], sampling: {}, ...request },
    strict ? 'Roles must alternate' : undefined,
  );
  return JSON.parse(JSON.stringify(body));
}

async function assertForAnyHistory(check: (messages: ModelMessage[]) => void) {
  await fc.assert(fc.property(historyArbitrary, check), { seed: 11, numRuns: 200 });
}

describe('any history encodes to a well-formed request', () => {
  test.each([false, true])('for OpenAI (strict: %s)', async (strict) => {
    await assertForAnyHistory((history) => {
      const { messages } = encodeBody({ messages: history, tools }, { strict });
      const expected = messages
        .filter(({ role }) => role !== 'tool')
        .flatMap(({ role, tool_calls = [] }) => [role, ...tool_calls.map(({ id }) => id)]);
      expect(messages.map(({ role, tool_call_id }) => tool_call_id ?? role)).toEqual(expected);
      const roles = messages.map(({ role }) => role[0]).join('');
      expect(roles).toMatch(strict ? /^s?u(at+|au)*$/ : /[ust]$/);
      expect(messages.filter(({ content, tool_calls }) => content === '' && !tool_calls)).toEqual([]);
    });
  });
});

test("OpenRouter's reasoning chunks are sent back merged, with their signature", async () => {
  const { outcome } = await runScript((reply) =>
    reply
      .delta({ reasoning: 'Hm', reasoning_details: [{ type: 'reasoning.text', text: 'Hm' }] })
      .delta({ reasoning_details: [{ type: 'reasoning.text', signature: 'SIGNED' }] })
      .toolCall('look', {}),
  );
  const toolCalls = outcome.ending === 'finished' ? outcome.toolCalls : [];
  const parts = toolCalls.map((call) => ({ type: 'tool' as const, ...call, output: 'Seen' }));
  const { messages } = encodeBody({
    messages: [createUserMessage('Look'), { role: 'assistant', parts }],
    tools,
  });
  expect(messages[1].reasoning_details).toEqual([
    { type: 'reasoning.text', text: 'Hm', signature: 'SIGNED' },
  ]);
});

test('earlier reasoning is sent only to DeepSeek, in a request with tools', () => {
  const reply: ModelMessage = {
    role: 'assistant',
    parts: [{ type: 'reasoning', text: 'Hm' }, ...createAssistantMessage('A').parts],
  };
  const messages = [createUserMessage('Q'), reply, createUserMessage('Q')];
  expect(encodeBody({ messages, tools }, { name: 'deepseek-chat' }).messages[1].reasoning_content).toBe('Hm');
  expect(encodeBody({ messages, tools }).messages[1]).toEqual({ role: 'assistant', content: 'A' });
});

test('a model that rejects images is retried without an earlier image, and fails on a new one', async () => {
  const image = { type: 'file' as const, name: 'a.png', mediaType: 'image/png', bytes: Buffer.from('x') };
  const imageMessage: ModelMessage = { role: 'user', parts: [image] };
  const rejectImages: Script = (reply) =>
    JSON.stringify(reply.body).includes('image_url') && reply.fail(400, 'image input is not supported');
  const laterResult = await runScript(rejectImages, {
    request: { messages: [imageMessage, createAssistantMessage('A cat'), createUserMessage('Thanks')] },
  });
  expect(laterResult.outcome.ending).toBe('finished');
  const { outcome } = await runScript(rejectImages, { request: { messages: [imageMessage] } });
  expect(outcome).toMatchObject({ ending: 'failed', error: expect.stringContaining('not supported') });
});

test("sampling settings use each server's parameter names", async () => {
  const sampling = { temperature: 1.5, topP: 0.9, maxOutputTokens: 50 };
  expect(encodeBody({ sampling })).toMatchObject({
    temperature: 1.5,
    top_p: 0.9,
    max_completion_tokens: 50,
  });
  expect((await runScript(() => {}, { request: { sampling } })).requests[0].body.max_tokens).toBe(50);
});
