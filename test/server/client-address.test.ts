import { expect, test } from 'vitest';
import { getClientNetwork } from '../../api/server/http/client-address.ts';

test.each([
  ['the header of an untrusted peer is ignored', '192.0.2.1', '192.0.2.9', '192.0.2.1'],
  ['the header of a trusted proxy is used', '::ffff:10.0.0.1', '192.0.2.9', '192.0.2.9'],
  [
    'entries before the first untrusted address are ignored',
    '::1',
    '192.0.2.8, 192.0.2.9, 10.0.0.2',
    '192.0.2.9',
  ],
  ['an invalid entry falls back to the proxy address', '10.0.0.1', 'unknown', '10.0.0.1'],
  ['an IPv6 address is reduced to its /64', '2001:db8:0:1:2:3:4:5', '', '2001:db8:0:1::'],
])('%s', (_name, remoteAddress, forwarded, expected) => {
  const request = { socket: { remoteAddress }, headers: { 'x-forwarded-for': forwarded } };
  expect(getClientNetwork(request, ['10.0.0.0/8', '::1'])).toBe(expected);
});
