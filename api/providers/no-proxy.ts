// Node's own NO_PROXY matching supports neither CIDR ranges nor a domain's subdomains, which curl does.
import ipaddr from 'ipaddr.js';
import { isAddressInRange } from '../lib/address-range.ts';

function matchesEntry(entry: string, host: string, port: string): boolean {
  if (entry === '*') return true;
  if (ipaddr.isValid(host) && isAddressInRange(ipaddr.parse(host), entry)) return true;
  const domain = entry.replace(/^\*?\./, '').replace(/[[\]]/g, '');
  return [host, `${host}:${port}`].some((name) => name === domain || name.endsWith(`.${domain}`));
}

/** Returns true if `noProxy` lists the host of `url`: by name, parent domain, address or CIDR range. */
export function matchesNoProxy({ protocol, hostname, port }: URL, noProxy = ''): boolean {
  const host = hostname.replace(/[[\]]/g, '');
  const entries = noProxy.toLowerCase().match(/[^\s,]+/g) ?? [];
  return entries.some((entry) => matchesEntry(entry, host, port || (protocol === 'https:' ? '443' : '80')));
}
