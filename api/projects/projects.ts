import type { Database, Transaction } from '../db/database.ts';
import { sql } from '../db/sql.ts';
import { withDiskReserve } from '../db/with-disk-reserve.ts';
import type { ProjectModel } from '../generated/models.ts';
import { clearWorkspace, markDocumentsForPurge } from '../history/index.ts';
import { runIdempotently, type IdempotentInput } from '../idempotency/idempotency.ts';
import { ApiError, createNotFoundError, quoteValue } from '../lib/errors.ts';
import { createId } from '../lib/ids.ts';
import { assertInputAtMost, LIMITS } from '../lib/limits.ts';
import { validateLongText, validateRequiredName } from '../lib/validation.ts';
import type { Owner, Writer } from '../lib/viewer.ts';
import { enforceQuotas } from '../quotas/quotas.ts';
import { signalProjectChange } from './changes.ts';
import { assertTextFitsQuota, validateInstructions } from './instructions.ts';
import { buildWorkspaceDigest, findProject, getProject, PROJECT_FIELDS, type Project } from './queries.ts';

export interface ProjectInput {
  name: string;
  workspace?: string | null;
  instructions?: string | null;
}

function validateProjectName(name: string | null): string {
  assertInputAtMost('name', Array.from(name ?? '').length, LIMITS.projectNameLength, 'characters');
  return validateRequiredName('name', name);
}

/** Without `input.workspace`, the workspace is the name or, if another project has that, the name and the id. */
export function createProject(
  db: Database,
  writer: Writer,
  input: ProjectInput & IdempotentInput,
): Promise<Project> {
  const { userId: ownerId } = writer;
  const id = createId('Project');
  const name = validateProjectName(input.name);
  const workspace = validateLongText('workspace', input.workspace, LIMITS.keyBytes);
  const instructions = validateInstructions(input.instructions) ?? null;

  async function insertProject(tx: Transaction): Promise<Project> {
    for (const candidate of workspace ? [workspace] : [name, `${name} ${id}`]) {
      const [project] = await tx.query<Project>(sql`
        INSERT INTO projects (id, owner_id, workspace, digest, name, instructions)
        VALUES (${id}, ${ownerId}, ${candidate}, ${buildWorkspaceDigest(ownerId, candidate)}, ${name}, ${instructions})
        ON CONFLICT (digest) DO NOTHING RETURNING id, owner_id, workspace, name, created_at`);
      if (project) return project;
    }
    throw new ApiError('CONFLICT', `Another project has the workspace ${quoteValue(input.workspace!)}.`, {
      inputPath: 'workspace',
    });
  }

  return runIdempotently(db, writer, {
    name: 'createProject',
    input,
    attempt: (saveKey) =>
      db.transaction(async (tx) => {
        const project = await insertProject(tx);
        saveKey(tx, [id]);
        // The quota lock is last, as in a conversation's transaction, whose trigger can insert the same project.
        await enforceQuotas(tx, writer.quotas, { id, ownerId, endUserId: null }, ['storage']);
        signalProjectChange(tx, ownerId);
        return project;
      }),
    loadStoredResult: ([storedId]) => findProject(db, writer, storedId!),
  });
}

/** Runs `work` while holding the row lock of `owner`'s project `id`, and signals the change. */
export async function withLockedProject<Result>(
  db: Database,
  owner: Owner,
  id: string,
  work: (tx: Transaction, project: ProjectModel) => Promise<Result>,
): Promise<Result> {
  await getProject(db, owner, id);
  return db.transaction(async (tx) => {
    tx.write(sql`SELECT FROM projects WHERE id = ${id} FOR NO KEY UPDATE`);
    const project = await tx.prisma.project.findUnique({ where: { id } });
    if (!project) throw createNotFoundError('project', id);
    signalProjectChange(tx, owner.userId);
    return work(tx, project);
  });
}

/** An omitted field is unchanged. */
export function updateProject(
  db: Database,
  writer: Writer,
  input: { projectId: string; name?: string | null; instructions?: string | null },
): Promise<Project> {
  const data = {
    name: input.name === undefined ? undefined : validateProjectName(input.name),
    instructions: validateInstructions(input.instructions),
  };
  return withLockedProject(db, writer, input.projectId, async (tx, { id, instructions }) => {
    await assertTextFitsQuota(tx, writer, data.instructions, instructions);
    return tx.prisma.project.update({ where: { id }, data, select: PROJECT_FIELDS });
  });
}

/** Keeps the conversations, and marks the documents for purge. The project is deleted last, so a retry resumes. */
export async function deleteProject(database: Database, owner: Owner, id: string): Promise<void> {
  const db = withDiskReserve(database);
  const { workspace } = await getProject(db, owner, id);
  await clearWorkspace(db, owner.userId, workspace);
  await withLockedProject(db, owner, id, async (tx) => {
    await discardDocuments(tx, { projectId: id });
    await tx.prisma.project.delete({ where: { id } });
  });
}

/** Makes the matching documents inaccessible, and returns their number. `purgeConversationBatch` deletes them. */
export async function discardDocuments(
  tx: Transaction,
  where: { projectId: string; fileId?: string },
): Promise<number> {
  const documents = await tx.prisma.projectDocument.findMany({ where });
  await markDocumentsForPurge(
    tx,
    documents.map(({ conversationId }) => conversationId),
  );
  return (await tx.prisma.projectDocument.deleteMany({ where })).count;
}
