import { pino, type Logger } from 'pino';

export type { Logger };

/**
 * Logs only the type, code and stack: other fields of database and provider errors contain rows and request
 * bodies.
 */
function describeError(error: unknown): object {
  if (!(error instanceof Error)) return { type: typeof error };
  return { type: error.name, code: 'code' in error ? error.code : undefined, stack: error.stack };
}

/** Writes JSON lines to standard error. Never log message text or a secret. */
export function createLogger(level: string): Logger {
  return pino({ level, base: null, serializers: { err: describeError } }, process.stderr);
}
