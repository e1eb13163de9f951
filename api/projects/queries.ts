import { createBatchLoader, createCompositeKeyLoader } from '../db/batch-loader.ts';
import { readChildPage } from '../db/child-pages.ts';
import type { Database } from '../db/database.ts';
import { sql, type Sql } from '../db/sql.ts';
import type { Conversation } from '../domain/records.ts';
import type { ProjectModel } from '../generated/models.ts';
import { encodeCursor } from '../lib/cursors.ts';
import { createNotFoundError } from '../lib/errors.ts';
import { getEntityType } from '../lib/ids.ts';
import type { ForwardPageArgs, Page } from '../lib/paging.ts';
import type { Owner } from '../lib/viewer.ts';

/** The small columns. `readInstructions` reads the large one. */
export const PROJECT_FIELDS = {
  id: true,
  ownerId: true,
  workspace: true,
  name: true,
  createdAt: true,
} as const;

export type Project = Pick<ProjectModel, keyof typeof PROJECT_FIELDS>;

/** Returns SQL for the `digest` of a project, and of the `conversation_terms` of its conversations. */
export function buildWorkspaceDigest(ownerId: string | Sql, workspace: string | Sql | null): Sql {
  return sql`hash_term(${ownerId}, jsonb_build_array('workspace', ${workspace}::text))`;
}

const loadProject = createBatchLoader(async (db, ids) => {
  const projects = await db.prisma.project.findMany({ where: { id: { in: ids } }, select: PROJECT_FIELDS });
  return projects.map((project) => [project.id, project] as const);
});

const loadProjectId = createCompositeKeyLoader(async (db, keys: { ownerId: string; workspace: string }[]) => {
  const rows = await db.query<{ number: number; id: string }>(sql`
    SELECT number, found.id
    FROM unnest(${keys.map(({ ownerId }) => ownerId)}::uuid[], ${keys.map(({ workspace }) => workspace)}::text[])
      WITH ORDINALITY keys (owner_id, workspace, number),
      LATERAL (SELECT id FROM projects WHERE digest = ${buildWorkspaceDigest(sql`keys.owner_id`, sql`keys.workspace`)} LIMIT 1) found`);
  return rows.map(({ number, id }) => [keys[number - 1]!, id] as const);
});

export async function findProject(db: Database, { userId }: Owner, id: string): Promise<Project | null> {
  const project = getEntityType(id) === 'Project' ? await loadProject(db, id) : undefined;
  return project?.ownerId === userId ? project : null;
}

export async function getProject(db: Database, owner: Owner, id: string): Promise<Project> {
  const project = await findProject(db, owner, id);
  if (!project) throw createNotFoundError('project', id);
  return project;
}

export async function findProjectByWorkspace(
  db: Database,
  owner: Owner,
  workspace: string,
): Promise<Project | null> {
  const id = await loadProjectId(db, { ownerId: owner.userId, workspace });
  return id ? findProject(db, owner, id) : null;
}

/** An end user's conversation is in no project, because projects belong to the application. */
export async function findConversationProject(
  db: Database,
  { ownerId, endUserId, workspace }: Conversation,
): Promise<Project | null> {
  return workspace === null || endUserId ? null : findProjectByWorkspace(db, { userId: ownerId }, workspace);
}

export async function readInstructions(db: Database, { id }: Project): Promise<string | null> {
  const project = await db.prisma.project.findUnique({ where: { id }, select: { instructions: true } });
  return project?.instructions ?? null;
}

export function encodeProjectCursor({ id }: Project): string {
  return encodeCursor('project', id);
}

/** Newest first. */
export async function listProjects(
  db: Database,
  { userId }: Owner,
  args: ForwardPageArgs,
): Promise<Page<Project>> {
  return readChildPage(
    db,
    { table: 'projects', parent: ['owner_id', userId], cursorKind: 'project' },
    args,
    (query) => db.prisma.project.findMany({ ...query, select: PROJECT_FIELDS }),
  );
}
