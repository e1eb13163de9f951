import { chmod, mkdir, open, stat } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { OperatorError } from '../../lib/errors.ts';

export class DataDirLockedError extends OperatorError {
  constructor(dataDir: string) {
    super(`Another Threadkeep process is using ${dataDir}. Stop it, or set DATA_DIR to another directory.`);
  }
}

const STICKY_BIT = 0o1000;

async function createPrivateDirectory(directory: string): Promise<void> {
  await mkdir(directory, { recursive: true, mode: 0o700 });
  // Changing the mode of a directory such as /tmp would lock other programs out.
  if ((await stat(directory)).mode & STICKY_BIT) throw new Error('it is shared between users');
  await chmod(directory, 0o700);
}

/**
 * Takes an OS file lock, which is released when the process exits for any reason, so it is never stale.
 * Returns a function that releases it.
 */
export async function lockDataDir(dataDir: string): Promise<() => Promise<void>> {
  // A native addon without types, which a deployment on a PostgreSQL server never loads.
  const { tryLock }: { tryLock: (fd: number) => boolean } = createRequire(import.meta.url)(
    'fs-native-extensions',
  );
  const file = await createPrivateDirectory(dataDir)
    .then(() => open(join(dataDir, 'lock'), 'a', 0o600))
    .catch((error: NodeJS.ErrnoException) => {
      const reason = error.code ?? error.message;
      throw new OperatorError(`Cannot use ${dataDir} (${reason}). Set DATA_DIR to a dedicated directory.`);
    });
  if (!tryLock(file.fd)) {
    await file.close();
    throw new DataDirLockedError(dataDir);
  }
  return () => file.close();
}
