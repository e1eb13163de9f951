import { setTimeout as sleep } from 'node:timers/promises';
import { dropConnections, type PostgresCluster } from '../support/postgres-cluster.ts';
import type { TestServer } from '../support/server.ts';
import type { Random } from './random.ts';

/** Longer than the lease duration plus the interval of the scan for expired leases. */
const LEASE_EXPIRY_PAUSE_MS = 13_000;

/** Injects a fault, and resolves once the affected component is running again. */
export type Fault = (server: TestServer, random: Random) => Promise<unknown>;

export const killServer: Fault = (server) => server.restart('SIGKILL');

export function createClusterFaults(cluster: PostgresCluster): Record<string, Fault> {
  return {
    'kill -9': killServer,
    async SIGSTOP(server, random) {
      server.process.kill('SIGSTOP');
      await sleep(random.below(4) === 0 ? LEASE_EXPIRY_PAUSE_MS : random.between(200, 3000));
      server.process.kill('SIGCONT');
    },
    'dropped connections': () => dropConnections(cluster.url),
    'database restart': (_server, random) => cluster.restart(random.pick(['fast', 'immediate'] as const)),
  };
}

/** Samples `kinds` without replacement, refilling when exhausted, so that a short run includes every kind. */
export function* generateFaultSequence(kinds: string[], count: number, random: Random) {
  const remainingKinds: string[] = [];
  for (let index = 0; index < count; index++) {
    if (remainingKinds.length === 0) remainingKinds.push(...kinds);
    yield remainingKinds.splice(random.below(remainingKinds.length), 1)[0]!;
  }
}
