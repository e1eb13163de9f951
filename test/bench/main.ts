import { parseArgs } from 'node:util';
import { benchmarkApplications } from './applications.bench.ts';
import { benchmarkBackup } from './backup.bench.ts';
import { benchmarkBranches } from './branches.bench.ts';
import { benchmarkBrowser } from './browser.bench.ts';
import { benchmarkBulk } from './bulk.bench.ts';
import { benchmarkConnections } from './connections.bench.ts';
import { benchmarkDirectory } from './directory.bench.ts';
import { benchmarkEvents } from './events.bench.ts';
import type { Options } from './fixtures.ts';
import { benchmarkAccount, benchmarkSearch } from './growth.bench.ts';
import { benchmarkHistory } from './history.bench.ts';
import { benchmarkImport } from './import.bench.ts';
import { benchmarkIntegrations } from './integrations.bench.ts';
import { benchmarkList } from './list.bench.ts';
import { benchmarkRecall } from './recall.bench.ts';
import { benchmarkProtocols } from './protocols.bench.ts';
import { MACHINE } from './report.ts';
import { benchmarkStreams } from './streams.bench.ts';
import { benchmarkSweep } from './sweep.bench.ts';
import { SEED } from './workload.ts';

const SECTIONS: Record<string, (options: Options) => Promise<void>> = {
  history: benchmarkHistory,
  branches: benchmarkBranches,
  recall: benchmarkRecall,
  list: benchmarkList,
  account: benchmarkAccount,
  search: benchmarkSearch,
  applications: benchmarkApplications,
  streams: benchmarkStreams,
  connections: benchmarkConnections,
  events: benchmarkEvents,
  bulk: benchmarkBulk,
  import: benchmarkImport,
  directory: benchmarkDirectory,
  backup: benchmarkBackup,
  browser: benchmarkBrowser,
  integrations: benchmarkIntegrations,
  protocols: benchmarkProtocols,
  sweep: benchmarkSweep,
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    postgres: { type: 'boolean' },
    large: { type: 'boolean' },
    quick: { type: 'boolean' },
    baseline: { type: 'string' },
  },
});
if (!positionals.every((name) => name in SECTIONS)) {
  console.error(
    `Usage: npm run bench -- [--postgres] [--large] [--quick] [--baseline DIRECTORY] [${Object.keys(SECTIONS).join('|')}]...`,
  );
  process.exit(1);
}

const options: Options = {
  database: values.postgres ? 'postgres' : 'embedded',
  large: values.large ?? false,
  quick: values.quick ?? false,
  baselineDirectory: values.baseline,
};
console.log(`${MACHINE}; ${options.database} database; seed ${SEED}`);
for (const name of positionals.length > 0 ? positionals : Object.keys(SECTIONS))
  await SECTIONS[name]!(options);
process.exit();
