import type { Data } from '../support/api.ts';
import { startPostgresCluster, type DatabaseKind } from '../support/databases.ts';
import { startModelServer, type ModelServer } from '../support/model-server.ts';
import { createDatabase } from '../support/postgres-cluster.ts';
import { startTestServer, type Settings, type TestServer } from '../support/server.ts';
import { importFile, writeScratchFile } from './client.ts';
import { scriptFixedRateReplies } from './token-load.ts';
import { generateSillyTavernChat, toJsonLines } from './workload.ts';

export interface Options {
  database: DatabaseKind;
  /** Adds the sizes that take minutes to prepare. */
  large: boolean;
  /** Uses minimal sizes, to test the benchmark itself. Only some sections support it. */
  quick: boolean;
  /** Another built checkout, which the `streams` section measures in the same run. */
  baselineDirectory?: string;
}

let cluster: ReturnType<typeof startPostgresCluster> | undefined;

/**
 * Returns the URL of a new database in a cluster that, unlike the tests' shared cluster, has fsync enabled.
 */
export async function createDurableDatabase() {
  return createDatabase((await (cluster ??= startPostgresCluster())).url);
}

export async function startFixedRateModel() {
  const model = await startModelServer({ record: false });
  scriptFixedRateReplies(model);
  return model;
}

/** Runs `work` against a new server with default settings. */
export async function withServer(
  { database }: Pick<Options, 'database'>,
  work: (server: TestServer, pid: number, model: ModelServer) => Promise<void>,
  settings: Settings = {},
) {
  const model = await startFixedRateModel();
  const storage =
    database === 'postgres' ? { DATABASE_URL: settings.DATABASE_URL ?? (await createDurableDatabase()) } : {};
  const server = await startTestServer({ settings: { OPENAI_BASE_URL: model.url, ...storage, ...settings } });
  try {
    await work(server, server.process.pid!, model);
  } finally {
    await Promise.all([server.stop(), model.close()]);
  }
}

export function writeChatFile(messageCount: number) {
  return writeScratchFile(toJsonLines(generateSillyTavernChat(messageCount)));
}

/**
 * Imports a chat in which only the newest 1,000 messages have full size, or all of them if `large` is set.
 */
export async function importCompactChat(
  server: TestServer,
  messageCount: number,
  { large }: Pick<Options, 'large'>,
) {
  const lines: Data[] = [...generateSillyTavernChat(messageCount, large ? messageCount : 1000)];
  const id = await importFile(server.url, await writeScratchFile(toJsonLines(lines)));
  return { id, lastText: lines.at(-1).mes as string };
}

export async function importChat(server: TestServer, messageCount: number) {
  return importFile(server.url, await writeChatFile(messageCount));
}
