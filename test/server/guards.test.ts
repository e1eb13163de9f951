import { describe, expect, test } from 'vitest';
import { createGuard } from '../../api/server/http/guards.ts';

const guard = createGuard({
  host: '0.0.0.0',
  publicUrl: 'https://chat.example',
  allowedHosts: ['nas.test'],
  allowedOrigins: [],
});

describe('accepts', () => {
  test.each([
    ['a script', { host: '127.0.0.1:4000' }],
    ['its own page', { host: 'localhost:4000', origin: 'http://localhost:4000' }],
    ['its own page over IPv6', { host: '[::1]:4000', origin: 'http://[::1]:4000' }],
    ['an allowed name in any case', { host: 'NAS.test:4000', origin: 'http://nas.test:4000' }],
    ['a proxy that forwards Host', { host: 'chat.example', origin: 'https://chat.example' }],
    ['a proxy that rewrites Host', { host: '127.0.0.1:4000', origin: 'https://chat.example' }],
  ])('%s', (_name, headers) => {
    expect(() => guard({ headers })).not.toThrow();
  });
});

test.each(['chrome-extension://abcdefgh', 'moz-extension://0b1c-4d2e', 'safari-web-extension://0B1C-4D2E'])(
  '%s is accepted with a key, and never with a cookie',
  (origin) => {
    const createCookieHeaders = () => ({
      host: 'localhost:4000',
      origin,
      cookie: 'threadkeep.session_token=1',
    });
    const headers = { ...createCookieHeaders(), authorization: 'Bearer tk_1' };
    expect(guard({ headers })).toBe(origin);
    expect(headers).not.toHaveProperty('cookie');
    expect(() => guard({ headers: createCookieHeaders() })).toThrow('ALLOWED_ORIGINS');
    expect(() => guard({ headers: { ...headers, origin: 'https://other.example' } })).toThrow(
      'ALLOWED_ORIGINS',
    );
  },
);

describe('rejects', () => {
  test.each([
    ['an unknown name', { host: 'other.example', origin: 'http://other.example' }, 'ALLOWED_HOSTS'],
    ['a name with an allowed name as its prefix', { host: 'localhost.other.example' }, 'ALLOWED_HOSTS'],
    ['another site', { host: 'chat.example', origin: 'https://other.example' }, 'ALLOWED_ORIGINS'],
    [
      'a page on another port',
      { host: 'localhost:4000', origin: 'http://localhost:3000' },
      'ALLOWED_ORIGINS',
    ],
    ['a sandboxed page', { host: 'localhost:4000', origin: 'null' }, 'ALLOWED_ORIGINS'],
  ])('%s', (_name, headers, message) => {
    expect(() => guard({ headers })).toThrow(message);
  });
});
