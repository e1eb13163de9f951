import { readFileSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { OperatorError } from './errors.ts';

export type Environment = Record<string, string | undefined>;

/** Throws `OperatorError` if `file` is not UTF-8. A byte order mark is dropped. */
export function readSettingsFile(file: string): string {
  const bytes = readFileSync(file);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new OperatorError(`${file} is not valid UTF-8. Save it as UTF-8.`);
  }
}

function readDotEnv(): string {
  try {
    return readSettingsFile('.env');
  } catch (error) {
    if (error instanceof OperatorError) throw error;
    const { code } = error as NodeJS.ErrnoException;
    // A directory named `.env` is usually a Python virtual environment.
    if (code === 'ENOENT' || code === 'EISDIR') return '';
    throw new OperatorError(`.env cannot be read (${code}). Let this user read it, or remove it.`);
  }
}

/** The settings in the `.env` file of the working directory, including those that the environment overrides. */
export function readDotEnvSettings(): Environment {
  return parseEnv(readDotEnv());
}

/** Returns the process environment merged over the working directory's `.env` file. */
export function readEnvironment(): Environment {
  return { ...readDotEnvSettings(), ...process.env };
}
