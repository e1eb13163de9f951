import { setTimeout as sleep } from 'node:timers/promises';

/** Polls until `pending` is empty or `timeoutMs` has passed. Used during shutdown. */
export async function waitUntilEmpty(pending: { size: number }, timeoutMs: number): Promise<void> {
  for (const deadline = Date.now() + timeoutMs; pending.size > 0 && Date.now() < deadline;) await sleep(20);
}
