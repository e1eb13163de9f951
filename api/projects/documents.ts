// A project's document is attached to the only message of a conversation in the state DOCUMENT. It is therefore
// indexed, recalled, backed up and purged like any attachment, and no read of live conversations returns it.
import type { Database, Transaction } from '../db/database.ts';
import { toTreeLinks } from '../domain/conversation-tree.ts';
import { sql, type Sql } from '../db/sql.ts';
import { withDiskReserve } from '../db/with-disk-reserve.ts';
import type { StoredFile } from '../domain/stored-file.ts';
import type { FileServices } from '../files/files.ts';
import {
  beginDraft,
  buildConversation,
  computeTreeLayout,
  insertFullMessages,
  joinById,
  lockOwnedFiles,
  publishDocumentDraft,
} from '../history/index.ts';
import { createInputError, createNotFoundError, quoteValue } from '../lib/errors.ts';
import { createId, getEntityType } from '../lib/ids.ts';
import { assertAtMost, LIMITS } from '../lib/limits.ts';
import type { Owner } from '../lib/viewer.ts';
import { NO_QUOTAS, withQuotaChecks } from '../quotas/quotas.ts';
import { readDocumentText } from '../search/documents.ts';
import { discardDocuments, withLockedProject } from './projects.ts';
import { getProject, type Project } from './queries.ts';

/** `id` is the file's. */
export interface ProjectDocument extends StoredFile {
  projectId: string;
}

interface DocumentKey {
  projectId: string;
  fileId: string;
}

function selectDocuments(db: Database, condition: Sql): Promise<ProjectDocument[]> {
  return db.query<ProjectDocument>(sql`
    SELECT f.id, f.name, f.media_type, f.size, d.project_id
    FROM project_documents d ${joinById('files', 'f', 'd.file_id')} WHERE ${condition} ORDER BY d.message_id`);
}

/** Oldest first. */
export function listDocuments(db: Database, { id }: Pick<Project, 'id'>): Promise<ProjectDocument[]> {
  return selectDocuments(db, sql`d.project_id = ${id}`);
}

/** Returns the documents that are attached to `messageIds`. It does not check ownership. */
export function listDocumentsOfMessages(db: Database, messageIds: string[]): Promise<ProjectDocument[]> {
  return selectDocuments(db, sql`d.message_id = ANY (${messageIds}::uuid[])`);
}

async function assertHasText(services: FileServices, file: StoredFile): Promise<void> {
  assertAtMost(`The file ${quoteValue(file.name)}`, file.size, LIMITS.attachedPdfBytes, 'bytes');
  if ((await readDocumentText(services, file)).trim()) return;
  throw createInputError(
    `The file ${quoteValue(file.name)} has no readable text. Add a PDF or Word (.docx) document that has text, or a UTF-8 text file of at most ${LIMITS.attachedTextBytes.toLocaleString('en')} bytes.`,
    'fileId',
  );
}

/** The upload was counted against the storage quota, so no quota is checked. */
async function insertDocument(
  tx: Transaction,
  project: Project,
  { id: fileId, name, mediaType }: StoredFile,
): Promise<void> {
  const conversation = {
    ...buildConversation({ userId: project.ownerId }, {}),
    nextPosition: 2,
    messageCount: 1,
  };
  const message = {
    id: createId('Message'),
    role: 'USER' as const,
    createdAt: conversation.createdAt,
    parent: null,
    selected: 0,
    swipes: [{ parts: [{ type: 'file' as const, fileId, name, mediaType }] }],
  };
  const { segments, getLocation } = computeTreeLayout(toTreeLinks([message]));
  await lockOwnedFiles(tx, project.ownerId, [fileId]);
  await withQuotaChecks(tx, NO_QUOTAS, conversation, (quotaTx) => {
    beginDraft(quotaTx, conversation, segments);
    insertFullMessages(quotaTx, conversation.id, [message], [getLocation(0)]);
  });
  await publishDocumentDraft(tx, conversation.id);
  await tx.prisma.projectDocument.create({
    data: { projectId: project.id, fileId, conversationId: conversation.id, messageId: message.id },
  });
}

/** Does nothing if the project already has the file. */
export async function addDocument(
  services: FileServices,
  owner: Owner,
  { projectId, fileId }: DocumentKey,
): Promise<Project> {
  const { db, files } = services;
  await getProject(db, owner, projectId);
  const file = await files.get(owner.userId, fileId);
  await assertHasText(services, file);
  return withLockedProject(db, owner, projectId, async (tx, project) => {
    const documents = await tx.prisma.projectDocument.findMany({ where: { projectId } });
    if (documents.some((document) => document.fileId === fileId)) return project;
    assertAtMost('With this one, the project', documents.length + 1, LIMITS.documentsPerProject, 'documents');
    await insertDocument(tx, project, file);
    return project;
  });
}

export function removeDocument(
  db: Database,
  owner: Owner,
  { projectId, fileId }: DocumentKey,
): Promise<Project> {
  return withLockedProject(withDiskReserve(db), owner, projectId, async (tx, project) => {
    if (getEntityType(fileId) === 'File' && (await discardDocuments(tx, { projectId, fileId })) > 0)
      return project;
    throw createNotFoundError('document of this project', fileId);
  });
}
