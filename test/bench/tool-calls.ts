import type { ModelServer } from '../support/model-server.ts';

export const [CLIENT_TOOL, HTTP_TOOL] = ['ask_client', 'call_endpoint'];

/** The `tools` of an assistant: a client tool, and an HTTP tool at `url`. */
export const buildApplicationTools = (url: string) => [
  { name: CLIENT_TOOL, parameters: { type: 'object' } },
  { name: HTTP_TOOL, parameters: { type: 'object' }, url },
];

/** Anchored at the end, because recalled passages precede the new message and can quote an earlier prompt. */
const TOOL_PROMPT = /Call the tool (\S+) with (\{.*\})$/;

export const buildToolPrompt = (name: string, input: object = {}) =>
  `Call the tool ${name} with ${JSON.stringify(input)}`;

/** Responds to `buildToolPrompt` with that call, and to its result with text. */
export function scriptToolCalls(model: ModelServer) {
  model.on(TOOL_PROMPT, (reply) => {
    const [, name, input] = TOOL_PROMPT.exec(reply.prompt)!;
    if (reply.body.messages.at(-1)!.role === 'user') reply.toolCall(name!, JSON.parse(input!));
    else reply.text('Done.');
  });
}
