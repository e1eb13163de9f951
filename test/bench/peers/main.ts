// Installs the peers, which needs the network, and then starts the comparison, which must not have one.
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { createTempDirectory } from '../../support/databases.ts';
import { GROUPS } from './groups.ts';
import { installPeers } from './install.ts';
import { findUnsupportedReason, runIsolated } from './isolate.ts';

const USAGE = `Usage: npm run bench:peers -- [OPTION]... [${Object.keys(GROUPS).join('|')}]...
  --peers DIR     install the peers there, and reuse them the next time
  --plot          write docs/images/peers.svg
  --no-postgres   omit Mastra and Threadkeep on PostgreSQL
  --quick         tiny sizes, to check the benchmark itself`;

const flag = { type: 'boolean', default: false } as const;
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { peers: { type: 'string' }, plot: flag, 'no-postgres': flag, quick: flag, help: flag },
});
const errorMessage =
  values.help || !positionals.every((name) => name in GROUPS) ? USAGE : findUnsupportedReason();
if (errorMessage) {
  console.error(errorMessage);
  process.exit(1);
}

// Ctrl-C terminates the child. This process ignores it, so that it can delete the temporary files.
process.on('SIGINT', () => {});
const tempDirectory = createTempDirectory('peers');
const plan = {
  directory: resolve(values.peers ?? tempDirectory),
  groups: positionals.length > 0 ? positionals : Object.keys(GROUPS),
  postgres: !values['no-postgres'],
  plot: values.plot,
  quick: values.quick,
};
export type Plan = typeof plan;

installPeers(plan.directory);
process.exit(runIsolated(fileURLToPath(new URL('compare.ts', import.meta.url)), [JSON.stringify(plan)]));
