// npm run chaos -- [--faults 100] [--kills 100] [--seed ANY] [--minutes N]
// The seed determines the faults and each client's operations, but not their interleaving.
import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';
import { ALLOW_LOOPBACK } from '../bench/webhook-sink.ts';
import { startPostgresCluster } from '../support/databases.ts';
import { startTestServer } from '../support/server.ts';
import { createClusterFaults, killServer } from './faults.ts';
import { startCountingModel } from './model.ts';
import { createRandom } from './random.ts';
import { runTrial } from './trial.ts';

const { values } = parseArgs({
  options: {
    faults: { type: 'string', default: '100' },
    kills: { type: 'string', default: '100' },
    minutes: { type: 'string', default: 'Infinity' },
    seed: { type: 'string', default: String(randomInt(1e9)) },
  },
});
// The process's exit handlers stop the servers and delete their data.
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));
console.log(`Seed ${values.seed}`);
const random = createRandom(values.seed);
const deadline = Date.now() + Number(values.minutes) * 60_000;
const model = await startCountingModel(random.fork('model'));
const sharedSettings = { ...ALLOW_LOOPBACK, OPENAI_BASE_URL: model.url };

async function runPostgresTrial() {
  const cluster = await startPostgresCluster();
  const settings = { ...sharedSettings, DATABASE_URL: cluster.url };
  return runTrial({
    name: 'two instances',
    servers: await Promise.all([startTestServer({ settings }), startTestServer({ settings })]),
    faults: createClusterFaults(cluster),
    count: Number(values.faults),
    deadline,
    random: random.fork('postgres'),
  });
}

async function runEmbeddedTrial() {
  return runTrial({
    name: 'embedded',
    servers: [await startTestServer({ settings: sharedSettings })],
    faults: { 'kill -9': killServer },
    count: Number(values.kills),
    deadline,
    random: random.fork('embedded'),
  });
}

const results = await Promise.all([runPostgresTrial(), runEmbeddedTrial()]);
const failures = results.flatMap(({ name, skipped }) =>
  skipped > 0 ? `${name} skipped ${skipped} faults because --minutes elapsed` : [],
);
for (const section of ['checked', 'incidental', 'found'] as const) {
  const table: Record<string, Record<string, number>> = {};
  for (const result of results) {
    for (const [metric, amount] of Object.entries(result[section])) {
      (table[metric] ??= {})[result.name] = amount;
      const hasFailed = section === 'checked' ? amount === 0 : section === 'found' && amount !== 0;
      if (hasFailed) failures.push(`${result.name} ${section} ${amount} ${metric}`);
    }
  }
  console.log(`\n${section[0]!.toUpperCase()}${section.slice(1)}`);
  console.table(table);
}
const summary = failures.length > 0 ? `Failed: ${failures.join('; ')}.` : 'Passed.';
process.stdout.write(`${summary}\n`, () => process.exit(failures.length > 0 ? 1 : 0));
