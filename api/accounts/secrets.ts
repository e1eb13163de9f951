import { hash, timingSafeEqual } from 'node:crypto';

/** Constant-time comparison. Hashing both values also hides the length of `expected`. */
export function isSameSecret(actual: string, expected: string): boolean {
  return timingSafeEqual(hash('sha256', actual, 'buffer'), hash('sha256', expected, 'buffer'));
}

export function parseBearerToken(authorization: string | undefined): string | undefined {
  return authorization?.match(/^Bearer +(\S.*)$/i)?.[1];
}
