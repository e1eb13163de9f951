import { LRUCache } from 'lru-cache';
import type { Database } from '../db/database.ts';
import type { Identity } from '../lib/viewer.ts';
import { onRevocation } from './revocations.ts';

type IdentityLookup = (secret: string) => Promise<Identity | null>;

/** Caches the results of `lookup` for one minute. Any revocation clears the cache. */
export function withIdentityCache(db: Database, lookup: IdentityLookup): IdentityLookup {
  // Promises are cached, so that a revocation also evicts lookups that are in flight.
  const cache = new LRUCache<string, Promise<Identity | null>>({ max: 10_000, ttl: 60_000 });
  onRevocation(db, () => cache.clear());

  return async (secret) => {
    let pendingIdentity = cache.get(secret);
    if (!pendingIdentity) {
      pendingIdentity = lookup(secret);
      cache.set(secret, pendingIdentity);
      // Failed lookups are not cached, so that invalid secrets cannot evict valid ones.
      const evictEntry = (): boolean => cache.delete(secret);
      pendingIdentity.then((identity) => identity ?? evictEntry(), evictEntry);
    }
    const identity = await pendingIdentity;
    return identity?.expiresAt && identity.expiresAt.getTime() <= Date.now() ? null : identity;
  };
}
