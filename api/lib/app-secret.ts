import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { OperatorError } from './errors.ts';

export function getAppSecretPath(dataDir: string): string {
  return path.join(dataDir, 'app-secret');
}

/** Returns the secret stored in `dataDir`, and creates it on first use. */
export function loadAppSecret(dataDir: string): string {
  const file = getAppSecretPath(dataDir);
  try {
    if (!fs.existsSync(file)) createSecret(file);
    return fs.readFileSync(file, 'utf8').trim();
  } catch (error) {
    throw new OperatorError(
      `Set DATA_DIR to a directory that you can write to (${(error as Error).message}).`,
    );
  }
}

/**
 * Creates `file` atomically: writes a temporary file and hard-links it. `link()` fails if another process
 * created `file` first.
 */
function createSecret(file: string): void {
  const temporaryPath = `${file}.${process.pid}`;
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  fs.writeFileSync(temporaryPath, randomBytes(32).toString('hex'), { mode: 0o600, flush: true });
  try {
    fs.linkSync(temporaryPath, file);
  } catch (error) {
    if (!fs.existsSync(file)) throw error;
  } finally {
    fs.rmSync(temporaryPath);
  }
}
