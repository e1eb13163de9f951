// Times whole replies, because recall, lorebooks and tools do their work after `sendMessage` has returned.
import type { Data } from '../../support/api.ts';
import { mutate } from '../client.ts';
import { buildToolPrompt } from '../tool-calls.ts';
import type { Probe } from './probe.ts';

const SWIPE = `query ($id: ID!) { node(id: $id) { ... on Swipe {
  status error recalledMessageCount parts { id ... on ToolPart { status output } } } } }`;

/** Times `sendMessage` until its reply has ended, and returns the swipe. Throws if the reply failed. */
export async function timeTurn(probe: Probe, input: object, detail: string, send = probe.run): Promise<Data> {
  const sendResult = await probe.timeOperation(
    'sendMessage',
    async () => {
      const result = await mutate(send, 'sendMessage', input, 'reply { id }');
      await probe.waitUntilEnded(result);
      return result;
    },
    `to the end of the reply, ${detail}`,
  );
  const { node: swipe } = await probe.run(SWIPE, sendResult.reply);
  if (swipe.error) throw new Error(`The reply failed (${detail}): ${swipe.error}`);
  return swipe;
}

/** Times a reply in which the server runs the tool `name`. Throws unless the call succeeds. */
export async function timeToolCall(probe: Probe, input: object, name: string, toolInput?: object) {
  const { parts } = await timeTurn(
    probe,
    { ...input, text: buildToolPrompt(name, toolInput) },
    `calling ${name}`,
  );
  if (parts[0].status !== 'DONE') throw new Error(`The call of ${name} is ${JSON.stringify(parts[0])}.`);
}
