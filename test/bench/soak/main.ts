// Runs a server under a light load with a constant amount of live data, so that any growth indicates a leak.
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { withServer } from '../fixtures.ts';
import { readCpuMs } from '../measure.ts';
import { formatNumber, formatResult, MACHINE } from '../report.ts';
import { scriptToolCalls } from '../tool-calls.ts';
import { ALLOW_LOOPBACK, startWebhookSink } from '../webhook-sink.ts';
import { SEED } from '../workload.ts';
import { startFeatureLoad } from './feature-load.ts';
import { startLoad } from './load.ts';
import { reportGrowth } from './report.ts';
import { takeSample, type Sample } from './sample.ts';
import { createEmbeddedStorage, createPostgresStorage } from './sizes.ts';

const SAMPLE_INTERVAL_MS = 3000;
/** The minimum allowed (about 90 seconds), so that events expire during the run as they would over weeks. */
const EVENT_RETENTION_DAYS = '0.001';
/** 36 seconds, so that the conversations of `store: false` responses expire too. */
const TEMPORARY_IDLE_HOURS = '0.01';

const { values } = parseArgs({
  options: { minutes: { type: 'string', default: '20' }, postgres: { type: 'boolean' } },
});
const minutes = Number(values.minutes);
if (!(minutes >= 1)) {
  console.error('Usage: npm run soak -- [--minutes NUMBER] [--postgres]');
  process.exit(1);
}
const database = values.postgres ? 'postgres' : 'embedded';
console.log(`${MACHINE}; ${database} database; seed ${SEED}; ${minutes} minutes`);
if (minutes < 12) console.log('A run this short is still filling up in its second quarter, and will miss.');

const [storage, sink] = await Promise.all([
  values.postgres ? createPostgresStorage() : createEmbeddedStorage(),
  startWebhookSink(),
]);

async function runSoak(url: string, pid: number) {
  const loadController = new AbortController();
  const loads = await Promise.all(
    [startLoad, startFeatureLoad].map((start) => start(url, sink.url, loadController.signal)),
  );
  const done = Promise.all(loads.map((load) => load.done));
  const [start, cpuBefore] = [performance.now(), readCpuMs(pid)];
  const samples: Sample[] = [];
  while (performance.now() - start < minutes * 60_000) {
    await Promise.race([done, sleep(SAMPLE_INTERVAL_MS)]);
    samples.push(await takeSample(url, pid, storage));
  }
  const cores = (readCpuMs(pid) - cpuBefore) / (performance.now() - start);
  loadController.abort();
  await done;
  await sleep(SAMPLE_INTERVAL_MS);
  const { open } = await takeSample(url, pid, storage);

  const hasPassed = reportGrowth(samples) && open === 0;
  const work = loads
    .flatMap(({ counts }) => Object.entries(counts))
    .map(([name, count]) => `${formatNumber(count)} ${name}`);
  console.log(`\n${work.join(', ')}; the server used ${cores.toFixed(2)} of a core.`);
  console.log(`Sockets, subscriptions and replies left open: ${open}. Verdict: ${formatResult(hasPassed)}.`);
  process.exitCode = hasPassed ? 0 : 1;
}

await withServer(
  { database },
  ({ url }, pid, model) => {
    scriptToolCalls(model);
    return runSoak(url, pid);
  },
  {
    ...storage.settings,
    ...ALLOW_LOOPBACK,
    EVENT_RETENTION_DAYS,
    TEMPORARY_IDLE_HOURS,
  },
);
process.exit();
