import type { IncomingMessage } from 'node:http';
import ipaddr from 'ipaddr.js';
import { isAddressInRange } from '../../lib/address-range.ts';

type Request = Pick<IncomingMessage, 'headers'> & { socket: { remoteAddress?: string } };

/** Reads X-Forwarded-For from right to left, and returns the first address that is not in `trustedProxies`. */
export function getClientAddress({ socket, headers }: Request, trustedProxies: string[]): string {
  const hops = String(headers['x-forwarded-for'] ?? '').split(',');
  let address = ipaddr.process(socket.remoteAddress ?? '0.0.0.0');
  const isTrustedProxy = (): boolean => trustedProxies.some((range) => isAddressInRange(address, range));
  while (isTrustedProxy()) {
    const hop = hops.pop()?.trim() ?? '';
    if (!ipaddr.isValid(hop)) break;
    address = ipaddr.process(hop);
  }
  return address.toString();
}

/**
 * Returns the rate-limit key of a client: its IPv4 address, or its IPv6 /64, since one client can have all
 * of that.
 */
export function getClientNetwork(request: Request, trustedProxies: string[]): string {
  const address = getClientAddress(request, trustedProxies);
  return address.includes(':')
    ? ipaddr.IPv6.networkAddressFromCIDR(`${address.split('%')[0]}/64`).toString()
    : address;
}
