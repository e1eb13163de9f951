import { readChildPage, type ChildRange } from '../db/child-pages.ts';
import type { Database, DatabaseClient } from '../db/database.ts';
import { empty, sql } from '../db/sql.ts';
import type { SourcePart } from '../domain/parts.ts';
import type { Message } from '../domain/records.ts';
import type { Share as ShareModel } from '../generated/client.ts';
import { IS_LIVE } from '../history/index.ts';
import { encodeCursor } from '../lib/cursors.ts';
import { createNotFoundError } from '../lib/errors.ts';
import { getEntityType } from '../lib/ids.ts';
import type { ForwardPageArgs, Page } from '../lib/paging.ts';
import type { Viewer } from '../lib/viewer.ts';

export const SHARE_FIELDS = {
  id: true,
  conversationId: true,
  token: true,
  title: true,
  messageCount: true,
  createdAt: true,
} as const;

/** A share that matches `IS_ACTIVE`. */
export interface Share extends Pick<ShareModel, keyof typeof SHARE_FIELDS> {
  conversationId: string;
  token: string;
}

/** The fields of a message that a share exposes. */
export type SharedMessage = Pick<Message, 'role' | 'name'> & {
  text: string;
  /** Omitted if the message has none. */
  sources?: Pick<SourcePart, 'url' | 'title'>[];
};

interface SharedPage extends Pick<Share, 'title' | 'messageCount' | 'createdAt'> {
  pageCount: number;
  messages: SharedMessage[];
}

/** `token` is null until the copy is complete. `conversationId` is null after a revocation or purge. */
const IS_ACTIVE = { token: { not: null }, conversationId: { not: null } } as const;
const PURGE_BATCH_SIZE = 20;

export async function findShare(db: Database, { userId }: Viewer, id: string): Promise<Share | null> {
  if (getEntityType(id) !== 'Share') return null;
  const share = await db.prisma.share.findFirst({
    where: { id, ownerId: userId, ...IS_ACTIVE },
    select: SHARE_FIELDS,
  });
  return share as Share | null;
}

export function encodeShareCursor({ id }: Share): string {
  return encodeCursor('share', id);
}

export async function listShares(
  db: Database,
  { userId }: Viewer,
  args: ForwardPageArgs,
  conversationId?: string,
): Promise<Page<Share>> {
  const range: ChildRange = {
    table: 'shares',
    parent: conversationId ? ['conversation_id', conversationId] : ['owner_id', userId],
    condition: sql`token IS NOT NULL AND conversation_id IS NOT NULL ${conversationId ? sql`AND owner_id = ${userId}` : empty}`,
    cursorKind: 'share',
  };
  return readChildPage(
    db,
    range,
    args,
    async ({ where, orderBy }) =>
      (await db.prisma.share.findMany({
        where: { ...where, ...IS_ACTIVE },
        orderBy,
        select: SHARE_FIELDS,
      })) as Share[],
  );
}

/** Disables the link immediately. `purgeShareBatch` deletes the copy later. */
export async function deactivateShare(db: DatabaseClient, id: string): Promise<void> {
  await db.prisma.share.updateMany({ where: { id }, data: { conversationId: null } });
}

export async function revokeShare(db: Database, viewer: Viewer, id: string): Promise<void> {
  if (!(await findShare(db, viewer, id))) throw createNotFoundError('share', id);
  await deactivateShare(db, id);
}

/**
 * Requires no credential but `token`. `pageNumber` starts at 1, and a page after the last has no messages.
 */
export async function readSharedPage(db: Database, token: string, pageNumber: number): Promise<SharedPage> {
  const [page] = await db.query<SharedPage>(sql`
    SELECT s.title, s.created_at, s.message_count, s.page_count,
      coalesce((SELECT messages FROM share_pages WHERE share_id = s.id AND number = ${pageNumber}), '[]') AS messages
    FROM shares s JOIN conversations c ON c.id = s.conversation_id JOIN users u ON u.id = s.owner_id
    WHERE token = ${token} AND ${IS_LIVE} AND NOT u.disabled`);
  if (!page) throw createNotFoundError('shared conversation');
  return page;
}

/** Deletes one batch of pages of an inactive or abandoned share. Returns false if there is no such share. */
export function purgeShareBatch(db: Database): Promise<boolean> {
  return db.transaction(async (tx) => {
    const [share] = await tx.query<{ id: string }>(sql`
      SELECT id FROM shares WHERE conversation_id IS NULL OR (token IS NULL AND created_at < now() - interval '1 hour')
      LIMIT 1 FOR UPDATE SKIP LOCKED`);
    if (!share) return false;
    const deletedRows = await tx.query(sql`
      DELETE FROM share_pages WHERE share_id = ${share.id} AND number = ANY (ARRAY(
        SELECT number FROM share_pages WHERE share_id = ${share.id} LIMIT ${PURGE_BATCH_SIZE}))
      RETURNING 1`);
    if (deletedRows.length < PURGE_BATCH_SIZE) await tx.prisma.share.deleteMany({ where: { id: share.id } });
    else await deactivateShare(tx, share.id);
    return true;
  });
}
