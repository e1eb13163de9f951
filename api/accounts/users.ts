import type { Database } from '../db/database.ts';
import type { User as UserModel } from '../generated/client.ts';
import { decodeIdCursor, encodeCursor } from '../lib/cursors.ts';
import { ApiError, createNotFoundError, quoteValue } from '../lib/errors.ts';
import { getEntityType } from '../lib/ids.ts';
import { resolvePageSize, toForwardPage, type ForwardPageArgs, type Page } from '../lib/paging.ts';
import { canManageUser, requireScope, type Viewer } from '../lib/viewer.ts';

export const USER_FIELDS = {
  id: true,
  name: true,
  email: true,
  isAdmin: true,
  isOwner: true,
  isApplication: true,
  disabled: true,
  createdAt: true,
} as const;

/** The issuer follows it in `accounts.provider_id`. */
export const JWT_PROVIDER_PREFIX = 'jwt ';

export type User = Pick<UserModel, keyof typeof USER_FIELDS>;

export function createEmailConflictError(email: string): ApiError {
  return new ApiError('CONFLICT', `A user with the email ${quoteValue(email)} already exists.`, {
    inputPath: 'email',
  });
}

export async function findUser(db: Database, viewer: Viewer, id: string): Promise<User | null> {
  if (getEntityType(id) !== 'User' || !canManageUser(viewer, id)) return null;
  return db.prisma.user.findFirst({ where: { id, deleted: false }, select: USER_FIELDS });
}

export async function getUser(db: Database, viewer: Viewer, id: string): Promise<User> {
  const user = await findUser(db, viewer, id);
  if (!user) throw createNotFoundError('user', id);
  return user;
}

/** Returns the `sub` claim of a user that a JWT created, or null for any other user. */
export async function findJwtSubject(db: Database, { id }: User): Promise<string | null> {
  const account = await db.prisma.account.findFirst({
    where: { userId: id, providerId: { startsWith: JWT_PROVIDER_PREFIX } },
    select: { accountId: true },
  });
  return account?.accountId ?? null;
}

export function encodeUserCursor({ id }: User): string {
  return encodeCursor('user', id);
}

export async function listUsers(db: Database, viewer: Viewer, args: ForwardPageArgs): Promise<Page<User>> {
  requireScope(viewer, 'ADMIN');
  const users = await db.prisma.user.findMany({
    where: { deleted: false, id: args.after ? { gt: decodeIdCursor('user', args.after) } : undefined },
    select: USER_FIELDS,
    orderBy: { id: 'asc' },
    take: resolvePageSize(args.first) + 1,
  });
  return toForwardPage(users, args);
}
