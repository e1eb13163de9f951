import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { restoreBackup } from '../backup/restore.ts';
import { loadConfig } from '../config.ts';
import { getAppSecretPath } from '../lib/app-secret.ts';
import { readDotEnvSettings, readEnvironment } from '../lib/environment.ts';
import { createLogger } from '../lib/log.ts';
import { rethrowFileError } from './task-support.ts';

export interface RestoreOptions {
  replace?: boolean;
  secretFile?: string;
}

/** The secrets in `secretFile`, `DATA_DIR/app-secret` and `.env`. A new APP_SECRET overrides the last two. */
async function readPreviousAppSecrets(dataDir: string, secretFile: string | undefined): Promise<string[]> {
  const paths = [getAppSecretPath(dataDir)].filter((path) => existsSync(path)).concat(secretFile ?? []);
  const contents = await Promise.all(paths.map((path) => readFile(path, 'utf8').catch(rethrowFileError)));
  return contents.concat(readDotEnvSettings().APP_SECRET ?? []).map((secret) => secret.trim());
}

export async function runRestore(
  file: string,
  { replace = false, secretFile }: RestoreOptions,
): Promise<void> {
  const { databaseUrl, databaseListenUrl: listenUrl, dataDir, appSecret } = loadConfig(readEnvironment());
  const previousAppSecrets = await readPreviousAppSecrets(dataDir, secretFile);
  const logger = createLogger('warn');
  const { createdAt, undecryptableSecrets } = await restoreBackup(
    { databaseUrl, listenUrl, dataDir, appSecret, previousAppSecrets, replace, logger },
    file,
  );
  console.log(`Restored the backup of ${createdAt} into ${databaseUrl ? 'PostgreSQL' : dataDir}.`);
  if (undecryptableSecrets.length === 0) return;
  console.error(
    [
      'These secrets are encrypted under another APP_SECRET, and do not work:',
      ...undecryptableSecrets.map((description) => `  ${description}`),
      "Enter each provider's key again, and rotate the secret of each webhook and assistant.",
      'Or restore again with --replace --secret-file PATH, where PATH holds the previous APP_SECRET.',
    ].join('\n'),
  );
}
