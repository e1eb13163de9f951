import { lookup, Resolver } from 'node:dns/promises';
import { isIP, type LookupFunction } from 'node:net';
import ipaddr from 'ipaddr.js';
import { isAddressInRange } from '../lib/address-range.ts';
import { createInputError } from '../lib/errors.ts';
import { assertInputAtMost, LIMITS } from '../lib/limits.ts';

/** `isAllowListed` is true if WEBHOOK_ALLOWED_TARGETS lists `host` by name. */
export type HostResolver = (host: string, isAllowListed: boolean) => Promise<string[]>;

const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');

/**
 * The system resolver reads the hosts file, but blocks a shared thread-pool thread until the name server
 * responds. It is therefore used only for allow-listed names.
 */
async function resolveHost(host: string, isAllowListed: boolean): Promise<string[]> {
  if (isAllowListed) return (await lookup(host, { all: true })).map(({ address }) => address);
  const resolver = new Resolver({ timeout: 2000, tries: 2 });
  const answers = await Promise.allSettled([resolver.resolve4(host), resolver.resolve6(host)]);
  return answers.flatMap((answer) => (answer.status === 'fulfilled' ? answer.value : []));
}

function createNonPublicHostError(host: string): Error {
  return createInputError(
    `${host} is not a public address. The operator can allow it in WEBHOOK_ALLOWED_TARGETS.`,
    'url',
  );
}

/** Restricts webhook connections to public addresses and the operator's allow-list. */
export class TargetPolicy {
  readonly #allowedTargets: string[];
  readonly #resolve: HostResolver;

  /** `allowedTargets` has host names, addresses and CIDR ranges. */
  constructor(allowedTargets: string[], resolve: HostResolver = resolveHost) {
    this.#allowedTargets = allowedTargets;
    this.#resolve = resolve;
  }

  isAddressAllowed(text: string): boolean {
    const address = ipaddr.process(text);
    if (this.#allowedTargets.some((range) => isAddressInRange(address, range))) return true;
    return address.range() === 'unicast' && (address.kind() === 'ipv4' || address.match(GLOBAL_IPV6));
  }

  /** Validates the URL `text` without DNS. `lookup` checks a host name's addresses for each connection. */
  validateUrl(text: string): URL {
    assertInputAtMost('url', text.length, LIMITS.urlLength, 'characters');
    const url = URL.parse(text);
    // These errors do not quote `text`, which may contain a secret.
    if (!url || !/^https?:$/.test(url.protocol))
      throw createInputError('url must be a valid URL that starts with https:// or http://.', 'url');
    if (url.username || url.password)
      throw createInputError(
        'url must not contain a user name or password. Verify the signature instead.',
        'url',
      );
    // `URL.parse` has normalised alternative IP address notations, such as 127.1 and 0x7f.0.0.1.
    const host = url.hostname.replace(/^\[(.*)\]$/, '$1');
    const isLocalName = /(^|\.)localhost\.?$/.test(host) && !this.#allowedTargets.includes(host);
    if (isIP(host) ? !this.isAddressAllowed(host) : isLocalName) throw createNonPublicHostError(host);
    return url;
  }

  async #resolveAllowedAddresses(host: string): Promise<string[]> {
    const isAllowListed = this.#allowedTargets.includes(host);
    const addresses = await this.#resolve(host, isAllowListed);
    if (addresses.length === 0) throw createInputError(`${host} was not found in DNS.`);
    const allowedAddresses = isAllowListed
      ? addresses
      : addresses.filter((address) => this.isAddressAllowed(address));
    if (allowedAddresses.length === 0) throw createNonPublicHostError(host);
    return allowedAddresses;
  }

  /** The socket connects to exactly the addresses that were checked, which prevents DNS rebinding. */
  readonly lookup: LookupFunction = (host, { all }, callback) => {
    this.#resolveAllowedAddresses(host).then(
      (allowedAddresses) => {
        const addresses = allowedAddresses.map((address) => ({ address, family: isIP(address) }));
        if (all) callback(null, addresses);
        else callback(null, addresses[0]!.address, addresses[0]!.family);
      },
      (error: Error) => callback(error, []),
    );
  };
}
