import { validate } from 'uuid';
import type { Database } from '../db/database.ts';
import { sql } from '../db/sql.ts';
import type { Session } from '../generated/client.ts';
import { createNotFoundError } from '../lib/errors.ts';
import { LIMITS } from '../lib/limits.ts';
import { canManageUser, isAdministrator, requireSignIn, type Viewer } from '../lib/viewer.ts';
import { withRevocation } from './revocations.ts';

export type SignIn = Pick<Session, 'id' | 'userAgent' | 'ipAddress' | 'createdAt' | 'expiresAt'>;

const DELETE_BATCH_SIZE = 500;

/**
 * A leaked key must not reveal the user's IP addresses, or end the session from which they would revoke it.
 */
function requireSignInOrAdministrator(viewer: Viewer): void {
  if (!isAdministrator(viewer)) requireSignIn(viewer);
}

export async function listSignIns(db: Database, viewer: Viewer, userId: string): Promise<SignIn[]> {
  requireSignInOrAdministrator(viewer);
  if (!canManageUser(viewer, userId)) throw createNotFoundError('user', userId);
  return db.prisma.session.findMany({
    where: { userId, expiresAt: { gt: new Date() } },
    select: { id: true, userAgent: true, ipAddress: true, createdAt: true, expiresAt: true },
    orderBy: { id: 'desc' },
    take: LIMITS.pageSize,
  });
}

export async function endSignIn(db: Database, viewer: Viewer, id: string): Promise<void> {
  requireSignInOrAdministrator(viewer);
  const session = validate(id)
    ? await db.prisma.session.findUnique({ where: { id }, select: { userId: true } })
    : null;
  if (!session || !canManageUser(viewer, session.userId)) throw createNotFoundError('sign-in', id);
  await withRevocation(db, (tx) => tx.prisma.session.deleteMany({ where: { id } }));
}

/** Deletes one batch of expired sessions. Returns true if more may remain. */
export async function deleteExpiredSignIns(db: Database): Promise<boolean> {
  const deletedRows = await db.query(sql`
    DELETE FROM sessions WHERE id = ANY (ARRAY(
      SELECT id FROM sessions WHERE expires_at < now() LIMIT ${DELETE_BATCH_SIZE}))
    RETURNING 1`);
  return deletedRows.length > 0;
}
