import type { Viewer } from '../lib/viewer.ts';

/** The request headers that can identify the caller. */
export interface Credentials {
  authorization?: string;
  cookie?: string;
}

/** Resolves to null if `credentials` are missing or invalid. */
export type Authenticate = (credentials: Credentials) => Promise<Viewer | null>;
