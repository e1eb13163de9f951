import type { Client } from './client.ts';
import type { Random } from './random.ts';

export interface ActorContext {
  client: Client;
  random: Random;
  /** An assistant with a client tool and an HTTP tool. */
  assistantId: string;
  /** Returns a string that is unique in the trial, for a message text or an idempotency key. */
  createKey: () => string;
  signal: AbortSignal;
}

/** Simulates one user, who performs random operations until `signal` aborts. */
export type Actor = (context: ActorContext) => Promise<void>;
