// Anyone can exhaust an account's login attempts. A browser that has signed in to the account before
// has a separate bucket, so that others cannot lock the user out.
import { createHmac, randomBytes } from 'node:crypto';
import type { BucketLimits } from '../rate-limit/rate-limiter.ts';
import { hashSecret } from './key-authentication.ts';
import { isSameSecret } from './secrets.ts';
import type { AuthSettings } from './settings.ts';

export const MAX_LOGIN_ATTEMPTS = 10;
/** For one account from all networks, and for one network to all accounts. */
const MAX_AGGREGATE_LOGIN_ATTEMPTS = 100;
const BROWSER_COOKIE = /(?:^|;\s*)threadkeep\.browser=([\w-]+)\.([\w-]+)/;
const BROWSER_COOKIE_MAX_AGE_SECONDS = 400 * 24 * 3600;

function signBrowserId({ appSecret }: AuthSettings, email: string, browserId: string): string {
  return createHmac('sha256', appSecret).update(`browser ${browserId} ${email}`).digest('base64url');
}

/** The cookie selects a rate-limit bucket. It does not authenticate, and signing out does not clear it. */
export function createKnownBrowserCookie(settings: AuthSettings, email: string): string {
  const id = randomBytes(12).toString('base64url');
  const secureAttribute = settings.publicUrl?.startsWith('https:') ? '; Secure' : '';
  return `threadkeep.browser=${id}.${signBrowserId(settings, email, id)}; Max-Age=${BROWSER_COOKIE_MAX_AGE_SECONDS}; Path=/auth; HttpOnly; SameSite=Strict${secureAttribute}`;
}

export function getLoginBuckets(
  settings: AuthSettings,
  email: string,
  network: string,
  cookieHeader = '',
): BucketLimits {
  const [, browserId, signature] = BROWSER_COOKIE.exec(cookieHeader) ?? [];
  if (browserId && isSameSecret(signature!, signBrowserId(settings, email, browserId)))
    return { [`logins by ${browserId}`]: MAX_LOGIN_ATTEMPTS };
  const emailHash = hashSecret(email);
  return {
    [`logins to ${emailHash} from ${network}`]: MAX_LOGIN_ATTEMPTS,
    [`logins from ${network}`]: MAX_AGGREGATE_LOGIN_ATTEMPTS,
    [`logins to ${emailHash}`]: MAX_AGGREGATE_LOGIN_ATTEMPTS,
  };
}
