import { setTimeout as sleep } from 'node:timers/promises';
import { CLIENT_TOOL, HTTP_TOOL } from '../bench/tool-calls.ts';
import { startModelServer } from '../support/model-server.ts';
import type { Random } from './random.ts';

/** The tools that one model response calls, if the request offers any. */
const TOOL_STEPS = [
  [],
  [],
  [CLIENT_TOOL],
  [HTTP_TOOL, HTTP_TOOL],
  [HTTP_TOOL, CLIENT_TOOL],
  [CLIENT_TOOL, HTTP_TOOL, CLIENT_TOOL],
];

export function splitTokens(text: string) {
  return text.match(/\S+/g) ?? [];
}

/** Starts a model whose tokens and tool calls are all unique, so that lost and duplicated ones can be identified. */
export async function startCountingModel(random: Random) {
  const model = await startModelServer({ record: false });
  let requestCount = 0;
  model.on(/^/, async (reply) => {
    const requestIndex = requestCount++;
    const requestRandom = random.fork(requestIndex);
    const hasTools = Boolean(reply.body.tools?.length);
    const reasoningTokenCount = requestRandom.pick([0, 0, 4]);
    const length = hasTools ? requestRandom.between(5, 15) : requestRandom.between(10, 90);
    for (let index = 0; index < length && reply.open; index++) {
      const token = `${requestIndex}.${index}${requestRandom.pick(['', '', 'é', '語', '🧵'])} `;
      if (index < reasoningTokenCount) reply.reasoning(token);
      else reply.text(token);
      await sleep(requestRandom.between(5, 45));
    }
    for (const [index, name] of (hasTools ? requestRandom.pick(TOOL_STEPS) : []).entries()) {
      const key = `call_${requestIndex}_${index}`;
      reply.toolCall(name, { key }, key);
    }
  });
  return model;
}
