import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';

type Address = ReturnType<typeof ipaddr.process>;

/** `range` is an IP address or a CIDR range. Any other text, such as a host name, contains no address. */
export function isAddressInRange(address: Address, range: string): boolean {
  if (isIP(range)) return ipaddr.process(range).toString() === address.toString();
  if (!ipaddr.isValidCIDR(range)) return false;
  const [start, prefixLength] = ipaddr.parseCIDR(range);
  return start.kind() === address.kind() && address.match(start, prefixLength);
}
