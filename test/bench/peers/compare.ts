import { writeFileSync } from 'node:fs';
import { resolvePackagePath } from '../../../api/lib/package.ts';
import { startFixedRateModel } from '../fixtures.ts';
import { formatNumber, MACHINE } from '../report.ts';
import { SEED } from '../workload.ts';
import { generateChat } from './chat.ts';
import { GROUPS, withPrerequisites } from './groups.ts';
import { VERSIONS } from './install.ts';
import { assertIsolated } from './isolate.ts';
import type { Plan } from './main.ts';
import { startMastra } from './mastra.ts';
import { startOpencode } from './opencode.ts';
import { renderPlot } from './plot.ts';
import { waitUntilAllIdle } from './products.ts';
import { printRows, type Row } from './rows.ts';
import { startSillyTavern } from './sillytavern.ts';
import { startThreadkeep } from './threadkeep.ts';

assertIsolated();
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
const { directory, groups, postgres, quick, plot: shouldPlot }: Plan = JSON.parse(process.argv[2]!);
const logProgress = (step: string) => console.error(`${formatNumber(process.uptime())} s: ${step}`);

const model = await startFixedRateModel();
const chat = await generateChat(quick ? 300 : 30_000);
const products = await Promise.all([
  startThreadkeep('embedded', model.url, chat),
  ...(postgres ? [startThreadkeep('postgres', model.url, chat)] : []),
  startSillyTavern(directory, model.url, chat),
  startOpencode(directory, model.url, chat),
  ...(postgres ? [startMastra(directory, model.url, chat)] : []),
]);
const comparison = { products, chat, quick };

const rows: Row[] = [];
for (const name of withPrerequisites(groups)) {
  await waitUntilAllIdle(comparison);
  logProgress(name);
  try {
    rows.push(...(await GROUPS[name]!.measure(comparison)));
  } catch (error) {
    // The other groups' rows are still printed, because a run takes minutes.
    console.error(`The group ${name} failed:`, error);
    process.exitCode = 1;
  }
}
logProgress('done');

const peers = `SillyTavern ${VERSIONS.sillytavern}; opencode ${VERSIONS['opencode-ai']}; Mastra ${VERSIONS['@mastra/core']}`;
console.log(`${MACHINE}; ${peers}; seed ${SEED}${quick ? '; --quick, so no verdict counts' : ''}`);
printRows(
  rows,
  products.map(({ name }) => name),
);
if (shouldPlot) writeFileSync(resolvePackagePath('docs/images/peers.svg'), renderPlot(rows));
process.exit();
