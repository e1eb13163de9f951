import { createHash } from 'node:crypto';
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { cp, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { lockDataDir } from '../../api/db/embedded/lock.ts';
import { openEmbedded } from '../../api/db/embedded/open.ts';
import { readMigrations } from '../../api/db/migration-files.ts';
import { DataDirLockedError, openDatabase } from '../../api/db/open.ts';
import { openPostgres } from '../../api/db/postgres/open.ts';
import { createLogger } from '../../api/lib/log.ts';
import { createCluster, createDatabase, isPostgresInstalled } from './postgres-cluster.ts';
import { getRunDirectory } from './run-directory.ts';

export type DatabaseKind = 'embedded' | 'postgres';

/** For `describe.skipIf(!hasPostgres)`. Always true under CI, where a missing server must fail. */
export const hasPostgres = isPostgresInstalled || Boolean(process.env.CI);
if (!hasPostgres) console.warn('PostgreSQL is not installed, so the tests that need a server are skipped.');

/** For `describe.each(databaseKinds)`. */
export const databaseKinds: DatabaseKind[] = hasPostgres ? ['embedded', 'postgres'] : ['embedded'];

export const silentLogger = createLogger('silent');

const cacheDirectory = fileURLToPath(new URL('../../node_modules/.cache/threadkeep', import.meta.url));

/** Creates a directory that is deleted when the test run ends. */
export function createTempDirectory(prefix = 'data') {
  return mkdtempSync(join(getRunDirectory(), `${prefix}-`));
}

/** Runs `create` unless `path` exists. A lock serialises concurrent processes, so only the first runs it. */
async function createOnce(path: string, create: () => Promise<void>): Promise<void> {
  if (existsSync(path)) return;
  const unlock = await lockDataDir(`${path}.lock`).catch((error) => {
    if (!(error instanceof DataDirLockedError)) throw error;
  });
  if (!unlock) return new Promise((resolve) => setTimeout(resolve, 100)).then(() => createOnce(path, create));
  try {
    if (!existsSync(path)) await create();
  } finally {
    await unlock();
  }
}

// Missing from @types/node.
declare const WebAssembly: { compile(bytes: Uint8Array): Promise<object> };
let pgliteModule: Promise<object> | undefined;

/** While one module is reachable, V8 reuses its machine code for every database thread of this process. */
function retainPgliteModule() {
  const wasmUrl = new URL('pglite.wasm', import.meta.resolve('@electric-sql/pglite'));
  return (pgliteModule ??= WebAssembly.compile(readFileSync(wasmUrl)));
}

/** A DATA_DIR whose embedded database is migrated and empty. */
export async function createDataDir() {
  const { dependencies } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
  const cacheKey = JSON.stringify([dependencies['@electric-sql/pglite'], readMigrations()]);
  const templateDirectory = join(
    cacheDirectory,
    createHash('sha256').update(cacheKey).digest('hex').slice(0, 16),
  );
  await createOnce(templateDirectory, async () => {
    const tempDirectory = `${templateDirectory}.draft`;
    await rm(tempDirectory, { recursive: true, force: true });
    await (await openEmbedded(tempDirectory, silentLogger)).close();
    await rename(tempDirectory, templateDirectory);
  });
  await retainPgliteModule();
  const dataDir = createTempDirectory();
  await cp(templateDirectory, dataDir, { recursive: true });
  return dataDir;
}

/** Returns the result of `createUrl`, which runs in only one process of the test run. */
async function getSharedUrl(name: string, createUrl: () => Promise<string>) {
  const urlFile = join(getRunDirectory(), `shared-${name}-url`);
  await createOnce(urlFile, async () => {
    writeFileSync(`${urlFile}.draft`, await createUrl());
    await rename(`${urlFile}.draft`, urlFile);
  });
  return readFileSync(urlFile, 'utf8');
}

/** A new database without tables in the run's shared cluster, which starts on first use. */
export async function createPostgresDatabase(options?: string) {
  const clusterUrl = await getSharedUrl(
    'cluster',
    async () => (await createCluster(createTempDirectory('cluster'), { fsync: false })).url,
  );
  return createDatabase(clusterUrl, options);
}

/** A new, migrated and empty database in the run's shared cluster. */
export async function createMigratedPostgresDatabase() {
  const templateUrl = await getSharedUrl('template', async () => {
    const url = await createPostgresDatabase();
    await (await openPostgres(url, undefined, silentLogger)).close();
    return url;
  });
  return createPostgresDatabase(`TEMPLATE ${new URL(templateUrl).pathname.slice(1)}`);
}

/**
 * Starts a dedicated cluster, which the caller can stop and restart. It is stopped when the test run ends.
 */
export function startPostgresCluster() {
  return createCluster(createTempDirectory('cluster'), { fsync: true });
}

/** A migrated, empty database. The caller closes it. */
export async function openTestDatabase(kind: DatabaseKind = 'embedded') {
  return kind === 'embedded'
    ? openDatabase({ dataDir: await createDataDir(), logger: silentLogger })
    : openDatabase({
        databaseUrl: await createMigratedPostgresDatabase(),
        dataDir: createTempDirectory(),
        logger: silentLogger,
      });
}
