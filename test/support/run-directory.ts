import { chmodSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stopCluster } from './postgres-cluster.ts';

function createRunDirectory() {
  const directory = mkdtempSync(join(tmpdir(), 'threadkeep-test-'));
  // Under root, clusters run as another user, who needs permission to traverse this directory.
  chmodSync(directory, 0o711);
  process.env.THREADKEEP_TEST_DIRECTORY = directory;
  process.once('exit', () => {
    for (const name of readdirSync(directory))
      if (name.startsWith('cluster')) stopCluster(join(directory, name));
    rmSync(directory, { recursive: true, force: true, maxRetries: 3 });
  });
  return directory;
}

/**
 * The parent of a test run's data directories and clusters. It is deleted when the process that created it
 * exits.
 */
export function getRunDirectory() {
  return process.env.THREADKEEP_TEST_DIRECTORY ?? createRunDirectory();
}

/** Vitest's global setup: creates the directory in the main process, so that all workers share it. */
export function setup() {
  getRunDirectory();
}
