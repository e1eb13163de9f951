import { randomUUID } from 'node:crypto';
import type { Database } from '../../db/database.ts';
import { buildLeaseClaim, buildUnleasedCondition } from '../../db/lease.ts';
import { sql } from '../../db/sql.ts';
import type { FileServices } from '../../files/files.ts';
import { ApiError, isTransientError } from '../../lib/errors.ts';
import type { Logger } from '../../lib/log.ts';
import { sanitizeForPostgres } from '../../lib/text.ts';
import type { Quotas } from '../../lib/viewer.ts';
import { ImportParseError } from '../formats/parse-error.ts';
import { ParserCrashError } from '../read/process/parser-process.ts';
import { importFile } from './import-file.ts';
import { ImportInterruptedError, ImportRun, NEW_EXPIRY, type Claim } from './run.ts';

export const IMPORT_JOB = 'import';
const LEASE_RENEWAL_INTERVAL_MS = 1000;
const MAX_ATTEMPTS = 5;

interface ImportServices extends FileServices {
  quotas: Quotas;
  logger: Logger;
}

/**
 * Leases the oldest import that has no live lease. A user's imports run one at a time, so that two cannot add
 * the same conversation. On the embedded database there is no other instance, so leases are ignored.
 */
async function claimNextImport(db: Database): Promise<Claim | undefined> {
  const [claim] = await db.query<Claim>(sql`
    UPDATE imports SET ${buildLeaseClaim(randomUUID(), NEW_EXPIRY)}, attempts = attempts + 1
    WHERE id = (
      SELECT id FROM imports i
      WHERE status = 'RUNNING' AND (${db.embedded} OR ${buildUnleasedCondition('i')})
        AND NOT EXISTS (
          SELECT FROM imports
          WHERE status = 'RUNNING' AND owner_id = i.owner_id AND id <> i.id AND (id < i.id OR lease_until > now()))
      ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED)
    RETURNING id, run_id, owner_id, file_id, time_zone, draft_id, attempts, handled, problems`);
  return claim;
}

/** Returns the message to store for a failed import. Rethrows `error` if the import should be retried. */
function getFailureMessage(error: unknown, { attempts }: Claim, logger: Logger): string {
  const isRetryable = isTransientError(error) && attempts < MAX_ATTEMPTS;
  if (error instanceof ImportInterruptedError || isRetryable) throw error;
  if (error instanceof ImportParseError || error instanceof ParserCrashError || error instanceof ApiError)
    return sanitizeForPostgres(error.message);
  logger.error({ err: error }, 'An import failed');
  return 'The import failed because of an internal error. The server log has the details.';
}

async function finishImport(
  { db, files }: ImportServices,
  run: ImportRun,
  error: string | null,
): Promise<void> {
  const { id, runId, fileId } = run.claim;
  await run.discardDraft();
  const { count } = await db.prisma.import.updateMany({
    where: { id, runId },
    data: {
      status: error ? 'FAILED' : 'DONE',
      error,
      endedAt: new Date(),
      runId: null,
      progress: error === null ? 1 : undefined,
    },
  });
  // The upload of a failed import is retained, because `startImport` can retry it.
  if (!error && count > 0) await files.release(fileId);
}

/** Runs one queued import until it ends or `stopSignal` aborts. Returns false if none is queued. */
export async function runNextImport(services: ImportServices, stopSignal: AbortSignal): Promise<boolean> {
  const { db, files, logger } = services;
  const claim = await claimNextImport(db);
  if (!claim) return false;
  const run = new ImportRun(db, files, services.quotas, claim, stopSignal);
  // A failed renewal is ignored, because the next write detects a lost lease.
  const renewalTimer = setInterval(() => void run.renewLease().catch(() => {}), LEASE_RENEWAL_INTERVAL_MS);
  try {
    const error =
      claim.attempts > MAX_ATTEMPTS
        ? `The server stopped ${MAX_ATTEMPTS} times at the same position in this file. It may have too little memory to import it.`
        : await importFile(run).then(
            () => null,
            (failure: unknown) => getFailureMessage(failure, claim, logger),
          );
    await finishImport(services, run, error);
  } catch (error) {
    if (!(error instanceof ImportInterruptedError)) throw error;
    await db.prisma.import.updateMany({
      where: { id: claim.id, runId: claim.runId },
      data: { runId: null, leaseUntil: null, attempts: { decrement: 1 } },
    });
  } finally {
    clearInterval(renewalTimer);
  }
  return true;
}
