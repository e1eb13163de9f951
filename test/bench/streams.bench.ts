// Concurrent replies on each kind of deployment, and optionally on another build.
import { resolve } from 'node:path';
import { createTempDirectory, hasPostgres, startPostgresCluster } from '../support/databases.ts';
import { startTestServer, type TestServer } from '../support/server.ts';
import { startFixedRateModel, type Options } from './fixtures.ts';
import { getMedian, getSum, readCpuMs, readMemoryMiB, waitUntilIdle } from './measure.ts';
import { readPostgresUsage } from './postgres-usage.ts';
import { formatNumber, formatTarget, startTable } from './report.ts';
import { measureTokens, openThreadkeepStreams } from './token-load.ts';

const TOPOLOGIES = {
  Embedded: { usesPostgres: false, instanceCount: 1 },
  PostgreSQL: { usesPostgres: true, instanceCount: 1 },
  'Two instances': { usesPostgres: true, instanceCount: 2 },
};
type Topology = keyof typeof TOPOLOGIES;

const COLUMNS = {
  firstTokenMs: 'First token, ms',
  p50Ms: 'Delay p50, ms',
  p99Ms: 'Delay p99, ms',
  serverCpu: 'Server CPU a token, µs',
  postgresCpu: "PostgreSQL's CPU a token, µs",
  walBytes: 'WAL a token, bytes',
  generatorCpu: "Load generator's CPU a token, µs",
  peakMiB: 'Peak memory, MiB',
};
type Metric = keyof typeof COLUMNS;
type Result = Record<Metric, number>;
const METRICS = Object.keys(COLUMNS) as Metric[];

/** By stream count, on the embedded database. */
const P99_TARGETS_MS = new Map([
  [200, 50],
  [500, 150],
]);
const MEMORY_TARGETS_MIB = new Map([[200, 700]]);

interface Deployment {
  topology: Topology;
  isBaseline: boolean;
  /** Replies start on the first, and are read from the last. */
  servers: TestServer[];
  databaseUrl?: string;
}

function getSizes({ quick, large, baselineDirectory }: Options) {
  if (quick)
    return {
      streamCounts: [20],
      tokenCount: 25,
      roundCount: 1,
      warmUp: { roundCount: 1, streamCount: 5, tokenCount: 5 },
    };
  return {
    streamCounts: large ? [1, 200, 500, 1000] : baselineDirectory ? [200, 1000] : [1, 200],
    tokenCount: 250,
    roundCount: 3,
    warmUp: { roundCount: 3, streamCount: 200, tokenCount: 50 },
  };
}

/** Each deployment has its own cluster, so that PostgreSQL's usage is attributable to it. */
async function startDeployment(
  topology: Topology,
  modelUrl: string,
  baselineDirectory?: string,
): Promise<Deployment> {
  const { usesPostgres, instanceCount } = TOPOLOGIES[topology];
  const databaseUrl = usesPostgres ? (await startPostgresCluster()).url : undefined;
  const cliPath = baselineDirectory && resolve(baselineDirectory, 'dist/api/main.js');
  // The directory is empty, because an older build cannot open the tests' migrated template.
  const storage = databaseUrl ? { DATABASE_URL: databaseUrl } : { DATA_DIR: createTempDirectory() };
  const servers: TestServer[] = [];
  while (servers.length < instanceCount)
    servers.push(await startTestServer({ cliPath, settings: { OPENAI_BASE_URL: modelUrl, ...storage } }));
  return { topology, isBaseline: cliPath !== undefined, servers, databaseUrl };
}

function startDeployments(modelUrl: string, { baselineDirectory }: Options) {
  const topologies = (Object.keys(TOPOLOGIES) as Topology[]).filter(
    (topology) => hasPostgres || !TOPOLOGIES[topology].usesPostgres,
  );
  return Promise.all(
    topologies.flatMap((topology) => [
      startDeployment(topology, modelUrl),
      ...(baselineDirectory && TOPOLOGIES[topology].instanceCount === 1
        ? [startDeployment(topology, modelUrl, baselineDirectory)]
        : []),
    ]),
  );
}

const getPids = ({ servers }: Deployment) => servers.map((server) => server.process.pid!);
const waitUntilDeploymentIdle = (deployment: Deployment) =>
  Promise.all(getPids(deployment).map(waitUntilIdle));

function openStreams({ servers: [first, second] }: Deployment, streamCount: number) {
  return openThreadkeepStreams((second ?? first!).url, streamCount, second && first!.url);
}

async function readUsage(deployment: Deployment) {
  const postgres = deployment.databaseUrl ? await readPostgresUsage(deployment.databaseUrl) : undefined;
  return {
    serverCpu: 1000 * getSum(getPids(deployment).map(readCpuMs)),
    postgresCpu: 1000 * (postgres?.cpuMs ?? Number.NaN),
    walBytes: postgres?.walBytes ?? Number.NaN,
    generatorCpu: 1000 * readCpuMs(process.pid),
  };
}

async function runRound(deployment: Deployment, streamCount: number, tokenCount: number): Promise<Result> {
  const pids = getPids(deployment);
  const { streams, close } = await openStreams(deployment, streamCount);
  const before = await readUsage(deployment);
  const { first, p50, p99, lost } = await measureTokens(streams, tokenCount, pids[0]!).finally(close);
  if (lost > 0) throw new Error(`${deployment.topology} lost ${lost} tokens of ${streamCount} streams.`);
  await waitUntilDeploymentIdle(deployment);
  const after = await readUsage(deployment);
  const getUsagePerToken = (metric: keyof typeof after) =>
    (after[metric] - before[metric]) / (streamCount * tokenCount);
  return {
    firstTokenMs: first,
    p50Ms: p50,
    p99Ms: p99,
    serverCpu: getUsagePerToken('serverCpu'),
    postgresCpu: getUsagePerToken('postgresCpu'),
    walBytes: getUsagePerToken('walBytes'),
    generatorCpu: getUsagePerToken('generatorCpu'),
    peakMiB: Math.max(...pids.map((pid) => readMemoryMiB(pid).peak)),
  };
}

/** Returns each deployment's medians. Deployments alternate, so that noise affects them equally. */
async function measureDeployments(
  deployments: Deployment[],
  streamCount: number,
  { tokenCount, roundCount }: ReturnType<typeof getSizes>,
) {
  const rounds = deployments.map((): Result[] => []);
  for (let round = 0; round < roundCount; round++)
    for (const [index, deployment] of deployments.entries())
      rounds[index]!.push(await runRound(deployment, streamCount, tokenCount));
  return deployments.map((deployment, index) => {
    const medians = METRICS.map((metric) => [
      metric,
      getMedian(rounds[index]!.map((result) => result[metric])),
    ]);
    return { ...deployment, ...(Object.fromEntries(medians) as Result) };
  });
}

type Row = Deployment & Result;

function formatTargets(row: Row, rows: Row[], streamCount: number) {
  if (row.isBaseline) return '';
  const baseline = rows.find(({ topology, isBaseline }) => isBaseline && topology === row.topology);
  const embedded = rows.find(({ topology, isBaseline }) => !isBaseline && topology === 'Embedded')!;
  const targets: [label: string, value: number, limit: number | undefined][] = [
    ["first token, 1/4 of the baseline's,", row.firstTokenMs, baseline && baseline.firstTokenMs / 4],
  ];
  if (row === embedded)
    targets.push(
      ['p99', row.p99Ms, P99_TARGETS_MS.get(streamCount)],
      ['memory', row.peakMiB, MEMORY_TARGETS_MIB.get(streamCount)],
    );
  else targets.push(["p99, the embedded database's,", row.p99Ms, embedded.p99Ms]);
  return targets
    .flatMap(([label, value, limit]) => (limit === undefined ? [] : `${label} ${formatTarget(value, limit)}`))
    .join('; ');
}

export async function benchmarkStreams(options: Options) {
  const sizes = getSizes(options);
  const { warmUp } = sizes;
  const model = await startFixedRateModel();
  const deployments = await startDeployments(model.url, options);
  for (const deployment of deployments) {
    const { streams, close } = await openStreams(deployment, warmUp.streamCount);
    for (let round = 0; round < warmUp.roundCount; round++)
      await measureTokens(streams, warmUp.tokenCount, getPids(deployment)[0]!);
    close();
  }
  await Promise.all(deployments.map(waitUntilDeploymentIdle));

  const printRow = startTable(
    'Streams of 50 tokens a second',
    'Streams',
    'Deployment',
    ...Object.values(COLUMNS),
    'Targets',
  );
  for (const streamCount of sizes.streamCounts) {
    const rows = await measureDeployments(deployments, streamCount, sizes);
    for (const row of rows)
      printRow(
        streamCount,
        row.isBaseline ? `${row.topology}, baseline` : row.topology,
        ...METRICS.map((metric) => (Number.isNaN(row[metric]) ? '–' : row[metric])),
        formatTargets(row, rows, streamCount),
      );
  }
  console.log(`
Medians of ${sizes.roundCount} alternating rounds, in which streams of ${formatNumber(sizes.tokenCount)} tokens start within one second. No token was lost.
Every deployment was warmed up with ${warmUp.roundCount} rounds of ${warmUp.streamCount} streams of ${warmUp.tokenCount} tokens.
CPU time and the write-ahead log (WAL) include starting each reply, and the background work until the server is idle.
With two instances, replies start on one and are read from the other. CPU time is their sum, and memory is the larger.`);
  await Promise.all([
    model.close(),
    ...deployments.flatMap(({ servers }) => servers.map((server) => server.stop())),
  ]);
}
