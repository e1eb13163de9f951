import { enableCompileCache, flushCompileCache } from 'node:module';
import { getSetupToken } from '../accounts/owner.ts';
import { loadConfig } from '../config.ts';
import { configureWasmTierUp } from '../db/embedded/compiler.ts';
import { openConfiguredDatabase } from '../db/open.ts';
import { readEnvironment } from '../lib/environment.ts';
import { limitHeapGrowth } from '../lib/heap.ts';
import { createLogger } from '../lib/log.ts';
import { resolvePackagePath } from '../lib/package.ts';
import { startHttpServer, getLocalUrl } from '../server/http/listen.ts';
import type { Services } from '../services.ts';

const DUPLICATE_SIGNAL_WINDOW_MS = 1000;

async function buildStartupMessage(services: Services, url: string): Promise<string> {
  const { publicUrl = url, databaseUrl, dataDir } = services.config;
  const token = await getSetupToken(services);
  return [
    `Threadkeep is at ${publicUrl}${publicUrl === url ? '' : ` (listening on ${url})`}`,
    `  API   ${publicUrl}/graphql`,
    `  Data  ${databaseUrl ? 'PostgreSQL' : dataDir}`,
    ...(token
      ? ['', 'Choose your password at this one-time link:', `  ${publicUrl}/setup#token=${token}`]
      : []),
  ].join('\n');
}

/**
 * Resolves on the first SIGINT or SIGTERM. A later signal exits immediately, unless it is a duplicate: one
 * Ctrl-C arrives twice under `npm start`.
 */
function waitForStopSignal(): Promise<void> {
  let firstSignalAt: number | undefined;
  const { promise, resolve } = Promise.withResolvers<void>();
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.on(signal, () => {
      firstSignalAt ??= Date.now();
      if (Date.now() - firstSignalAt > DUPLICATE_SIGNAL_WINDOW_MS) process.exit(1);
      resolve();
    });
  }
  return promise;
}

/**
 * Caches V8's bytecode beside the build, so only a user who can change the code can change the cache. It stays
 * off if that directory is read-only.
 */
function enableBytecodeCache(isEmbedded: boolean): void {
  // The cache is keyed by V8's flags, so the database thread must not change them while modules load.
  if (isEmbedded) configureWasmTierUp();
  enableCompileCache(resolvePackagePath('dist/.compile-cache'));
}

export async function runServer(): Promise<void> {
  const config = loadConfig(readEnvironment());
  enableBytecodeCache(!config.databaseUrl);
  const logger = createLogger(config.logLevel);
  const server = await startHttpServer(config);
  const stopSignalReceived = waitForStopSignal();
  const pendingDatabase = openConfiguredDatabase(config, logger);
  // Loading modules blocks this thread, which on a busy machine could exceed the connection timeout.
  if (config.databaseUrl) await pendingDatabase;
  // The remaining modules load while the embedded database starts in its own thread.
  const [db, { startServices }, { scheduleServerJobs }, { startApplication }, { startControlServer }] =
    await Promise.all([
      pendingDatabase,
      import('../services.ts'),
      import('../jobs/schedule.ts'),
      import('../server/application.ts'),
      import('./control.ts'),
    ]);
  const services = await startServices(config, logger, db);
  await scheduleServerJobs(services);
  const stopControlServer = db.embedded ? await startControlServer(services) : undefined;
  const message = await buildStartupMessage(services, getLocalUrl(server));
  const application = startApplication(server, services);
  console.log(message);
  flushCompileCache();
  limitHeapGrowth();

  await stopSignalReceived;
  logger.info('Stopping');
  await stopControlServer?.();
  await application.stop();
  await services.stop();
}
