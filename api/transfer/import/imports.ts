// Starts imports and reads their reports.
import { readChildPage } from '../../db/child-pages.ts';
import type { Database, Transaction } from '../../db/database.ts';
import { sql } from '../../db/sql.ts';
import type { Conversation } from '../../domain/records.ts';
import type { Prisma } from '../../generated/client.ts';
import { CONVERSATION_COLUMNS, IS_LIVE, joinById } from '../../history/index.ts';
import { runIdempotently } from '../../idempotency/idempotency.ts';
import { decodeNumberCursor } from '../../lib/cursors.ts';
import { createInputError, createNotFoundError, quoteValue } from '../../lib/errors.ts';
import { createId, getEntityType } from '../../lib/ids.ts';
import { resolvePageSize, toForwardPage, type ForwardPageArgs, type Page } from '../../lib/paging.ts';
import type { Owner } from '../../lib/viewer.ts';
import { IMPORT_JOB } from './importer.ts';

const IMPORT_FIELDS = {
  id: true,
  fileName: true,
  status: true,
  error: true,
  progress: true,
  added: true,
  updated: true,
  unchanged: true,
  skipped: true,
  characters: true,
  lorebooks: true,
  problems: true,
  createdAt: true,
  endedAt: true,
} satisfies Prisma.ImportSelect;
const PROBLEM_FIELDS = { number: true, location: true, message: true } satisfies Prisma.ImportProblemSelect;

export type Import = Prisma.ImportGetPayload<{ select: typeof IMPORT_FIELDS }>;
export type ImportProblem = Prisma.ImportProblemGetPayload<{ select: typeof PROBLEM_FIELDS }>;

/** `number` is the conversation's position in the imported file. */
type ImportedConversation = Conversation & { number: number };

function decodeAfterNumber({ after }: ForwardPageArgs): number {
  return after == null ? 0 : decodeNumberCursor('import', after);
}

async function findOrInsertImport(
  tx: Transaction,
  { userId }: Owner,
  fileId: string,
  timeZone: string,
): Promise<Import> {
  // The row lock serializes concurrent requests for one file.
  const [file] = await tx.query<{ name: string }>(sql`
    SELECT name FROM files WHERE id = ${fileId} AND owner_id = ${userId} AND size IS NOT NULL FOR UPDATE`);
  const existingImport = await tx.prisma.import.findFirst({
    where: { fileId, ownerId: userId, status: { not: 'FAILED' } },
    select: IMPORT_FIELDS,
  });
  if (existingImport) return existingImport;
  if (!file) throw createNotFoundError('file', fileId);
  return await tx.prisma.import.create({
    data: { id: createId('Import'), ownerId: userId, fileId, fileName: file.name, timeZone },
    select: IMPORT_FIELDS,
  });
}

export function assertTimeZone(timeZone: string): void {
  try {
    Temporal.Now.zonedDateTimeISO(timeZone);
  } catch {
    throw createInputError(
      `timeZone must be an IANA time zone, such as "Europe/Paris", but is ${quoteValue(timeZone)}.`,
      'timeZone',
    );
  }
}

/**
 * Queues an import of `fileId`. Returns the existing import of that file instead, unless it failed. Times
 * without a zone are read in `timeZone`.
 */
export async function startImport(
  { db, scheduler }: { db: Database; scheduler: { runNow(jobName: string): void } },
  owner: Owner,
  fileId: string,
  { idempotencyKey, timeZone }: { idempotencyKey?: string | null; timeZone?: string | null } = {},
): Promise<Import> {
  if (timeZone != null) assertTimeZone(timeZone);
  if (getEntityType(fileId) !== 'File') throw createNotFoundError('file', fileId);
  const input = { fileId, idempotencyKey, timeZone };
  const startedImport = await runIdempotently(db, owner, {
    name: 'startImport',
    input,
    attempt: (saveKey) =>
      db.transaction(async (tx) => {
        const job = await findOrInsertImport(tx, owner, fileId, timeZone ?? 'UTC');
        saveKey(tx, [job.id]);
        return job;
      }),
    loadStoredResult: ([id]) => findImport(db, owner, id!),
  });
  scheduler.runNow(IMPORT_JOB);
  return startedImport;
}

export async function findImport(db: Database, { userId }: Owner, id: string): Promise<Import | null> {
  if (getEntityType(id) !== 'Import') return null;
  return db.prisma.import.findUnique({ where: { id, ownerId: userId }, select: IMPORT_FIELDS });
}

/** Lists the user's imports, newest first. */
export async function listImports(
  db: Database,
  { userId }: Owner,
  args: ForwardPageArgs,
): Promise<Page<Import>> {
  return readChildPage(
    db,
    { table: 'imports', parent: ['owner_id', userId], cursorKind: 'import' },
    args,
    (query) => db.prisma.import.findMany({ ...query, select: IMPORT_FIELDS }),
  );
}

export async function listImportedConversations(
  db: Database,
  { id }: Import,
  args: ForwardPageArgs,
): Promise<Page<ImportedConversation>> {
  const rows = await db.query<ImportedConversation>(sql`
    SELECT i.number, ${CONVERSATION_COLUMNS} FROM import_conversations i ${joinById('conversations', 'c', 'i.conversation_id')}
    WHERE import_id = ${id} AND number > ${decodeAfterNumber(args)} AND ${IS_LIVE} ORDER BY number LIMIT ${resolvePageSize(args.first) + 1}`);
  return toForwardPage(rows, args);
}

export async function listImportProblems(
  db: Database,
  { id }: Import,
  args: ForwardPageArgs,
): Promise<Page<ImportProblem>> {
  const rows = await db.prisma.importProblem.findMany({
    where: {
      importId: id,
      number: { gt: decodeAfterNumber(args) },
      OR: [{ conversationId: null }, { conversation: { state: 'LIVE' } }],
    },
    select: PROBLEM_FIELDS,
    orderBy: { number: 'asc' },
    take: resolvePageSize(args.first) + 1,
  });
  return toForwardPage(rows, args);
}
