import * as fc from 'fast-check';
import { afterAll, beforeAll } from 'vitest';
import type { ModelTarget, ProviderKind } from '../../api/providers/adapter.ts';
import type { ModelMessage, ModelRequest } from '../../api/providers/model.ts';
import { createRemoteModel } from '../../api/providers/remote-model.ts';
import { startModelServer, type ModelServer, type Script } from '../support/model-server.ts';

export const API_KEY = 'secret-key-0123456789';

export const createUserMessage = (text: string): ModelMessage => ({
  role: 'user',
  parts: [{ type: 'text', text }],
});
export const createAssistantMessage = (text: string): ModelMessage => ({
  role: 'assistant',
  parts: [{ type: 'text', text }],
});

export function createModelTarget(kind: ProviderKind, baseUrl: string, name = 'm'): ModelTarget {
  return { id: `acme/${name}`, name, endpoint: { name: 'acme', kind, baseUrl, apiKey: API_KEY } };
}

interface ReplyOptions {
  kind?: ProviderKind;
  request?: Partial<ModelRequest>;
  idleTimeoutMs?: number;
  signal?: AbortSignal;
  onText?: () => void;
}

/** Starts a model server for the test file. The returned function streams one reply from a script. */
export function createScriptRunner() {
  let server: ModelServer;
  beforeAll(async () => void (server = await startModelServer()));
  afterAll(() => server.close());

  return async (
    script: Script,
    { kind = 'OPENAI', request, idleTimeoutMs = 10_000, signal, onText }: ReplyOptions = {},
  ) => {
    server.on(/^/, script);
    server.requests = [];
    const receivedText = { text: '', reasoning: '' };
    const model = await createRemoteModel(createModelTarget(kind, server.url), idleTimeoutMs);
    const outcome = await model.stream(
      { messages: [createUserMessage('Hello')], sampling: {}, ...request },
      (type, text) => {
        receivedText[type] += text;
        onText?.();
      },
      signal ?? new AbortController().signal,
    );
    return { ...receivedText, outcome, requests: server.requests };
  };
}

/** Returns a script that handles each successive request with the next of `scripts`. */
export function chainScripts(...scripts: Script[]): Script {
  return (reply) => scripts.shift()?.(reply);
}

export const encodeSse = (events: object[], terminator = '\n\n') =>
  events.map((event) => `data: ${JSON.stringify(event)}${terminator}`).join('');

const partArbitrary = fc.oneof(
  fc.record({ type: fc.constantFrom('text', 'reasoning'), text: fc.constantFrom('', ' \n', 'Words') }),
  fc.record({
    type: fc.constant('tool'),
    callId: fc.constantFrom('', 'call_0', 'functions.look:0', 'x'.repeat(90)),
    name: fc.constantFrom('', 'look', 'files/read all'),
    input: fc.constantFrom(null, 'text', [1], { a: 1 }),
    output: fc.constantFrom(undefined, null, '', 'Seen', { b: 2 }),
  }),
  fc.record({
    type: fc.constant('file'),
    name: fc.constant('f'),
    mediaType: fc.constantFrom('image/png', 'text/plain', 'application/zip'),
    bytes: fc.constant(Buffer.from('x')),
  }),
);
export const historyArbitrary = fc.array(
  fc.record({
    role: fc.constantFrom('user', 'assistant', 'system'),
    parts: fc.array(partArbitrary, { maxLength: 5 }),
    cachePoint: fc.boolean(),
  }),
) as fc.Arbitrary<ModelMessage[]>;
