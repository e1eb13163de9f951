import type { Data } from '../../support/api.ts';
import { ADMIN_HEADERS, createHttpExecutor, requestText } from '../client.ts';
import { readMemoryMiB } from '../measure.ts';
import type { Storage } from './sizes.ts';

export type Sample = Awaited<ReturnType<typeof takeSample>>;

const toMiB = (bytes: number) => bytes / 2 ** 20;
const sumNumbers = (numbers: number[]) => numbers.reduce((total, value) => total + value, 0);

/** Sizes are in MiB. `live` is what the users' storage quotas count: their swipes and files. */
export async function takeSample(url: string, pid: number, storage: Storage) {
  const { users } = await createHttpExecutor(url)('{ users { nodes { storageQuota { used } } } }');
  const metrics = await requestText(`${url}/metrics`, 'GET', ADMIN_HEADERS);
  const readGauge = (name: string) => Number(new RegExp(`^${name} (.+)$`, 'm').exec(metrics)![1]);
  const { tables, writeAheadLog } = await storage.measureSizes();
  return {
    live: toMiB(sumNumbers(users.nodes.map(({ storageQuota }: Data) => storageQuota.used))),
    resident: readMemoryMiB(pid).now,
    heap: toMiB(readGauge('nodejs_heap_size_used_bytes')),
    descriptors: readGauge('process_open_fds'),
    open: sumNumbers(
      ['sockets', 'subscriptions', 'running_replies'].map((name) => readGauge(`threadkeep_${name}`)),
    ),
    tables: toMiB(sumNumbers(Object.values(tables))),
    byTable: Object.fromEntries(Object.entries(tables).map(([name, bytes]) => [name, toMiB(bytes)])),
    writeAheadLog: toMiB(writeAheadLog),
  };
}
