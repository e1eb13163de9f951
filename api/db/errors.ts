import pg from 'pg';
import { ApiError, createInputError } from '../lib/errors.ts';

// https://www.postgresql.org/docs/current/errcodes-appendix.html
const UNAVAILABLE_SQLSTATE = /^(08|53|57P|58|25P03|25006)/;
const NUL_CHARACTER_SQLSTATE = /^(22021|22P05)$/;

export class DiskFullError extends ApiError {
  constructor(cause: unknown) {
    super('INTERNAL', "The database's disk is full, so nothing more can be stored.", { cause });
  }
}

export function createUnavailableError(cause: unknown): ApiError {
  // The embedded database stops with this message if it cannot write its write-ahead log.
  if (cause instanceof Error && cause.message.includes('No space left on device'))
    return new DiskFullError(cause);
  return new ApiError('INTERNAL', 'The database is unavailable. Try again shortly.', { cause });
}

/** Returns an `ApiError` for a PostgreSQL error that the caller can act on. Any other error is a bug. */
export function translateSqlState(code: string, detail: string, cause: unknown): ApiError | undefined {
  if (code === '53100') return new DiskFullError(cause);
  if (UNAVAILABLE_SQLSTATE.test(code)) return createUnavailableError(cause);
  if (NUL_CHARACTER_SQLSTATE.test(code)) return createInputError('Text cannot contain the character U+0000.');
  if (code === '22P02' && detail.includes('surrogate')) {
    return createInputError('Text cannot contain an unpaired surrogate.');
  }
  if (code === '54001') return createInputError('A value is nested too deeply to be stored.');
  return undefined;
}

/** Translates an error from `pg`. One that PostgreSQL did not send is a connection error. */
export function translateDriverError(error: unknown): Error {
  if (!(error instanceof pg.DatabaseError)) return createUnavailableError(error);
  return translateSqlState(error.code ?? '', error.detail ?? '', error) ?? error;
}

/** Prisma reports a driver error either directly or in the `meta` of one of its own. */
interface PrismaError {
  cause?: { originalCode?: string };
  meta?: { driverAdapterError?: PrismaError };
}

/** Returns PostgreSQL's error code, whether the statement came from `pg` or from Prisma. */
export function getSqlState(error: unknown): string | undefined {
  if (error instanceof pg.DatabaseError) return error.code;
  const prismaError = error as PrismaError | undefined;
  return (prismaError?.meta?.driverAdapterError ?? prismaError)?.cause?.originalCode;
}

export function hasSqlState(error: unknown, code: string): boolean {
  return getSqlState(error) === code;
}
