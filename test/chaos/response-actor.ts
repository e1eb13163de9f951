import type { Data } from '../support/api.ts';
import type { Actor } from './actor.ts';

const MAX_CHAIN_LENGTH = 5;

/**
 * Creates chains of background responses, with and without the assistant, and answers their function calls. It
 * disconnects once from each stream, and resumes it.
 */
export const runResponseActor: Actor = async ({ client, random, assistantId, createKey, signal }) => {
  /** A request with an unknown outcome ends the chain, because the protocol has no idempotency key. */
  async function runChain(model: string) {
    let previous: Data;
    for (let length = 0; length < MAX_CHAIN_LENGTH && !signal.aborted; length++) {
      const key = createKey();
      const outputs = (previous?.output ?? [])
        .filter(({ type }: Data) => type === 'function_call')
        .map(({ call_id }: Data) => ({ type: 'function_call_output', call_id, output: createKey() }));
      const stream = await client.createResponse({
        model,
        input: outputs.length > 0 ? outputs : key,
        previous_response_id: previous?.id,
        background: true,
        metadata: { key },
      });
      if (!stream) return;
      await client.readResponseEvents(stream, AbortSignal.timeout(random.between(100, 600)));
      previous = await client.followResponse(stream);
      if (previous?.status !== 'completed') return;
    }
  }

  while (!signal.aborted) await runChain(random.pick(['default', assistantId, assistantId]));
};
