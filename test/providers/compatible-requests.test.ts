import { describe, expect, test } from 'vitest';
import { openai } from '../../api/providers/openai/adapter.ts';
import { listChatModels } from '../../api/providers/openai/model-list.ts';
import { encodeRequest } from '../../api/providers/openai/request.ts';
import {
  createAssistantMessage,
  createModelTarget,
  createScriptRunner,
  createUserMessage,
} from './support.ts';

const runScript = createScriptRunner();
const genericTarget = createModelTarget('OPENAI', 'http://127.0.0.1/v1');
const tools = ['open', 'close'].map((name) => ({ name, inputSchema: { type: 'object' } }));
const responseSchema = { type: 'object', required: ['door'] };

function encodeAsJson(request: object, target = genericTarget) {
  const encoded = encodeRequest(target, { messages: [createUserMessage('Hi')], sampling: {}, ...request });
  return JSON.parse(JSON.stringify(encoded));
}

async function createListedTarget(list: object) {
  const [model] = await listChatModels(async () => list, genericTarget.endpoint);
  return { ...genericTarget, ...model };
}

function createOpenRouterTarget(id: string, supported_parameters: string[], reasoning?: object) {
  const architecture = { input_modalities: ['text'] };
  return createListedTarget({
    data: [{ id, top_provider: {}, architecture, supported_parameters, reasoning }],
  });
}

describe('settings', () => {
  test('map to request fields, and provider options cannot replace the model, the messages or the address', () => {
    const providerOptions = {
      acme: { mirostat: 2, model: 'other', messages: [], api_base: 'https://example.com' },
      other: { typical_p: 1 },
    };
    const sampling = {
      topK: 5,
      minP: 0.1,
      reasoningEffort: 'MAX',
      toolName: 'close',
      responseSchema,
      providerOptions,
    };
    const { body, unappliedSettings } = encodeAsJson({ sampling, tools });
    expect(body).toEqual({
      model: 'm',
      messages: [{ role: 'user', content: 'Hi' }],
      stream: true,
      stream_options: { include_usage: true },
      top_k: 5,
      min_p: 0.1,
      reasoning_effort: 'high',
      tool_choice: 'required',
      tools: [{ type: 'function', function: { name: 'close', parameters: { type: 'object' } } }],
      response_format: { type: 'json_schema', json_schema: { name: 'response', schema: responseSchema } },
      mirostat: 2,
    });
    expect(unappliedSettings).toEqual(['providerOptions']);
  });

  test('that the server rejects, one at a time, are omitted and reported', async () => {
    const errors = {
      temperature: "Unsupported value: 'temperature' does not support 0.2 with this model.",
      top_k: 'Unrecognized request argument supplied: top_k',
      reasoning_effort: '"m" does not support thinking',
      response_format: 'This response_format type is unavailable now',
      mirostat: 'Unknown parameter: mirostat',
      max_tokens: "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
    };
    const rejectedSettings = {
      temperature: 0.2,
      topK: 5,
      reasoningEffort: 'LOW',
      responseSchema,
      providerOptions: { acme: { mirostat: 2 } },
    };
    const { outcome, requests } = await runScript(
      (reply) => {
        const field = Object.keys(errors).find((name) => name in reply.body);
        if (field) reply.fail(400, errors[field]);
      },
      { request: { sampling: { ...rejectedSettings, topP: 0.5, maxOutputTokens: 9 } } },
    );
    expect(outcome.ending).toBe('finished');
    expect(new Set(outcome.unappliedSettings)).toEqual(new Set(Object.keys(rejectedSettings)));
    const { body } = requests.at(-1);
    expect(body).toMatchObject({ top_p: 0.5, max_completion_tokens: 9 });
    expect(body.messages[0].content).toContain(JSON.stringify(responseSchema));
  });

  test('an invalid schema fails the reply', async () => {
    const { outcome, requests } = await runScript(
      (reply) => reply.fail(400, "Invalid schema for response_format 'response': door is missing"),
      { request: { sampling: { responseSchema } } },
    );
    expect([outcome.error, requests.length]).toEqual([expect.stringContaining('door is missing'), 1]);
  });

  test('a forced call is reported if no such tool is offered', () => {
    const { body, unappliedSettings } = encodeAsJson({
      sampling: { toolChoice: 'REQUIRED', toolName: 'open' },
    });
    expect([body.tool_choice, unappliedSettings]).toEqual([undefined, ['toolChoice', 'toolName']]);
  });
});

describe('model lists', () => {
  test("OpenRouter's parameters determine the capabilities and the request", async () => {
    const target = await createOpenRouterTarget('acme/m', ['reasoning', 'temperature'], {
      mandatory: true,
      supported_efforts: ['xhigh', 'low'],
    });
    expect(await openai.getCapabilities(target)).toMatchObject({
      reasoningEfforts: ['LOW', 'MAX'],
      structuredOutput: false,
      tools: false,
      images: false,
    });
    const sampling = { temperature: 1, topK: 3, reasoningEffort: 'NONE' };
    const { body, unappliedSettings } = encodeAsJson({ sampling, tools }, target);
    expect(body).toMatchObject({ temperature: 1, reasoning: { effort: 'low' } });
    expect([body.top_k, body.tools, unappliedSettings]).toEqual([undefined, undefined, ['topK']]);
  });

  test('llama.cpp lists its window and image support, and takes the effort as a template argument', async () => {
    const target = await createListedTarget({
      models: [{ model: 'm:Q4', capabilities: ['completion'] }],
      data: [{ id: 'm:Q4', owned_by: 'llamacpp', meta: { n_ctx: 2048 } }],
    });
    expect(target).toMatchObject({ contextWindow: 2048, supportsImages: false });
    const { body } = encodeAsJson({ sampling: { reasoningEffort: 'NONE' } }, target);
    expect(body.chat_template_kwargs.enable_thinking).toBe(false);
  });
});

test('only Claude through OpenRouter gets cache points, and at most four', async () => {
  const messages = ['A', 'B', 'C', 'D', 'E'].map((text) => ({
    ...createUserMessage(text),
    cachePoint: text < 'E',
  }));
  const listCachedTexts = async (id: string) =>
    encodeAsJson(
      { system: 'S', messages },
      await createOpenRouterTarget(id, ['tools']),
    ).body.messages.flatMap(({ content: [block] }) => (block.cache_control ? [block.text] : []));
  expect(await listCachedTexts('anthropic/claude-sonnet-5')).toEqual(['S', 'B', 'C', 'D']);
  expect(await listCachedTexts('openai/gpt-6')).toEqual([]);
});

test("speakers' names prefix their text, except that of a sole assistant", () => {
  const messages = [
    { ...createUserMessage('Hello'), name: 'Zoë K.' },
    { ...createAssistantMessage('Hi'), name: 'Guard' },
    { ...createAssistantMessage('Cook: Soup?'), name: 'Cook' },
    createUserMessage('Yes'),
  ];
  const listTexts = (history: object[]) =>
    encodeAsJson({ messages: history }).body.messages.map(({ content }) => content);
  expect(listTexts(messages)).toEqual(['Zoë K.: Hello', 'Guard: Hi', 'Cook: Soup?', 'Yes']);
  expect(listTexts(messages.toSpliced(2, 1))).toEqual(['Zoë K.: Hello', 'Hi', 'Yes']);
});

test('the images of tool results follow the results, if the model accepts images', () => {
  const images = [{ type: 'file', name: 'a.png', mediaType: 'image/png', bytes: Buffer.from('pixels') }];
  const call = { type: 'tool', callId: 'c', name: 'open', input: {}, output: 'Opened', images };
  const request = { messages: [createUserMessage('Go'), { role: 'assistant', parts: [call] }], tools };
  const { messages } = encodeAsJson(request).body;
  expect(messages.map(({ role }) => role)).toEqual(['user', 'assistant', 'tool', 'user']);
  expect(messages[3].content[1].image_url.url).toBe(`data:image/png;base64,${btoa('pixels')}`);
  expect(encodeAsJson(request, { ...genericTarget, supportsImages: false }).body.messages).toHaveLength(3);
});
