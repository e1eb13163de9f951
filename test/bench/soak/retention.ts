import { mutate, type Executor } from '../client.ts';

/** For each user and kind of data, so that live data is constant after three minutes. */
const RETAINED_COUNT = 3;

/** Returns a function that records a new id, and calls `remove` with the oldest beyond `RETAINED_COUNT`. */
export function createRetainer(remove: (id: string) => Promise<unknown>) {
  const retainedIds: string[] = [];
  return async (id: string) => {
    if (retainedIds.push(id) > RETAINED_COUNT) await remove(retainedIds.shift()!);
  };
}

export async function purgeConversation(run: Executor, conversationId: string) {
  for (const step of ['deleteConversation', 'purgeConversation']) await mutate(run, step, { conversationId });
}
