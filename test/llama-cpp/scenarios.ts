// The scenarios check the protocol and never the meaning of the text, so they pass with any model.
import assert from 'node:assert/strict';
import { waitUntil, type ApiClient, type Data } from '../support/api.ts';
import { CONTEXT_WINDOW, type LlamaServer } from './llama-server.ts';

export interface ScenarioContext {
  api: ApiClient;
  llama: LlamaServer;
  /** `provider/model`. */
  model: string;
}

const TOOL_NAME = 'math__double';
/** llama.cpp allows any text before a forced call, so a model can reach the output limit without one. */
const MAX_FORCED_CALL_ATTEMPTS = 8;
const REPLY_TIMEOUT_MS = 300_000;
const SHORT_TEXT_REPLY = { temperature: 0, maxOutputTokens: 24, toolChoice: 'NONE' };
const SWIPE_QUERY = `query ($id: ID!) { node(id: $id) { ... on Swipe {
  id status error text finishReason structuredOutput usage { inputTokens outputTokens }
  parts { __typename ... on ToolPart { id name input output status } } } } }`;

function waitUntilEnded(api: ApiClient, id: string): Promise<Data> {
  return waitUntil(async () => {
    const { node } = await api.query(SWIPE_QUERY, { id });
    return node.status !== 'STREAMING' && node;
  }, REPLY_TIMEOUT_MS);
}

async function createConversation({ api, model }: ScenarioContext, sampling: object): Promise<string> {
  return (await api.mutate('createConversation', { model, sampling }, 'conversation { id }')).conversation.id;
}

async function sendAndWait({ api }: ScenarioContext, conversationId: string, text: string): Promise<Data> {
  const { reply } = await api.mutate('sendMessage', { conversationId, text }, 'reply { id }');
  return waitUntilEnded(api, reply.id);
}

/** Returns the first reply that ends before the output limit, or else the last. */
async function sendUntilUnderLimit(context: ScenarioContext, text: string, settings: object): Promise<Data> {
  for (let attemptCount = 1; ; attemptCount++) {
    const conversationId = await createConversation(context, {
      temperature: 1,
      maxOutputTokens: 400,
      ...settings,
    });
    const swipe = await sendAndWait(context, conversationId, text);
    if (swipe.finishReason !== 'LENGTH' || attemptCount === MAX_FORCED_CALL_ATTEMPTS)
      return { conversationId, swipe };
  }
}

function assertStatus(swipe: Data, expected: string): void {
  assert.equal(swipe.status, expected, `status is ${swipe.status} (${swipe.finishReason}): ${swipe.error}`);
}

async function runChat(context: ScenarioContext): Promise<void> {
  const conversationId = await createConversation(context, SHORT_TEXT_REPLY);
  const first = await sendAndWait(context, conversationId, 'Tell a story.');
  const second = await sendAndWait(context, conversationId, 'Continue it.');
  for (const swipe of [first, second]) {
    assertStatus(swipe, 'COMPLETE');
    assert.ok(swipe.text && swipe.usage.outputTokens > 0, 'the reply has no text or no usage');
  }
  assert.ok(second.usage.inputTokens > first.usage.inputTokens, 'the second prompt lacks the first turn');
}

async function runToolLoop(context: ScenarioContext): Promise<void> {
  const { api } = context;
  const { conversationId, swipe } = await sendUntilUnderLimit(context, 'Double 21.', { toolName: TOOL_NAME });
  assertStatus(swipe, 'AWAITING_APPROVAL');
  await api.mutate('updateConversation', { conversationId, sampling: SHORT_TEXT_REPLY });
  await api.mutate('approveToolCall', { partId: swipe.parts.at(-1).id });

  const ended = await waitUntilEnded(api, swipe.id);
  assertStatus(ended, 'COMPLETE');
  const [{ name, input, output, status }, answer] = ended.parts.slice(-2);
  assert.deepEqual([name, input, output, status], [TOOL_NAME, { value: 21 }, '42', 'DONE']);
  assert.equal(answer.__typename, 'TextPart');
}

async function runStructuredOutput(context: ScenarioContext): Promise<void> {
  const responseSchema = {
    type: 'object',
    properties: { colour: { type: 'string', enum: ['red', 'green'] } },
    required: ['colour'],
    additionalProperties: false,
  };
  const { swipe } = await sendUntilUnderLimit(context, 'Choose a colour.', {
    responseSchema,
    toolChoice: 'NONE',
  });
  assertStatus(swipe, 'COMPLETE');
  assert.match(JSON.stringify(swipe.structuredOutput), /^\{"colour":"(red|green)"\}$/);
}

async function runOverflow(context: ScenarioContext): Promise<void> {
  const { api, llama, model } = context;
  // With a wrong window, only llama.cpp's error can reveal the overflow.
  await api.mutate('setModelLimits', { model, contextWindow: 50 * CONTEXT_WINDOW });
  const conversationId = await createConversation(context, SHORT_TEXT_REPLY);
  const messages = Array.from({ length: 100 }, (_, index) => ({
    role: index % 2 ? 'ASSISTANT' : 'USER',
    text: 'the sea and the night '.repeat(8),
  }));
  await api.mutate('appendMessages', { conversationId, messages });
  const outputOffset = llama.output.length;
  assertStatus(await sendAndWait(context, conversationId, 'Continue.'), 'COMPLETE');
  assert.ok(llama.output.includes('exceeds the available context', outputOffset), 'no request overflowed');
}

/** The overflow is last, because it changes the model's limits. */
export const SCENARIOS = {
  chat: runChat,
  'tool loop': runToolLoop,
  'structured output': runStructuredOutput,
  overflow: runOverflow,
};
