import { v7 } from 'uuid';
import type { Database } from '../db/database.ts';
import type { Prisma } from '../generated/client.ts';
import { ApiError, createInputError, quoteValue } from '../lib/errors.ts';
import { requireScope, requireSignIn, type Viewer } from '../lib/viewer.ts';
import { WrongPasswordError, type RateLimiter } from '../rate-limit/rate-limiter.ts';
import { MAX_LOGIN_ATTEMPTS } from './login-rate-limit.ts';
import { withRevocation } from './revocations.ts';
import { getUser, JWT_PROVIDER_PREFIX, type User } from './users.ts';

/** The `providerId` under which better-auth looks up password hashes. */
const PASSWORD_PROVIDER = 'credential';
const MIN_PASSWORD_LENGTH = 8;
const MAX_PASSWORD_LENGTH = 128;
/** Matches an account that signs in with a browser. A JWT user has none, and nor does the owner before set-up. */
const IS_BROWSER_ACCOUNT = { NOT: { providerId: { startsWith: JWT_PROVIDER_PREFIX } } };

export function buildPasswordAccount(userId: string, passwordHash: string): Prisma.AccountCreateManyInput {
  return { id: v7(), userId, providerId: PASSWORD_PROVIDER, accountId: userId, password: passwordHash };
}

export async function hashNewPassword(password: string, inputPath = 'password'): Promise<string> {
  if (password.length < MIN_PASSWORD_LENGTH || password.length > MAX_PASSWORD_LENGTH)
    throw createInputError(
      `${inputPath} must have ${MIN_PASSWORD_LENGTH} to ${MAX_PASSWORD_LENGTH} characters.`,
      inputPath,
    );
  const { hashPassword } = await import('better-auth/crypto');
  return hashPassword(password);
}

export async function hasPassword(db: Database, userId: string): Promise<boolean> {
  return (await db.prisma.account.count({ where: { userId, providerId: PASSWORD_PROVIDER } })) > 0;
}

async function getPasswordHash(db: Database, userId: string): Promise<string> {
  const account = await db.prisma.account.findUnique({
    where: { userId_providerId: { userId, providerId: PASSWORD_PROVIDER } },
    select: { password: true },
  });
  if (!account?.password) throw new ApiError('CONFLICT', 'This user does not sign in with a password.');
  return account.password;
}

/** Stores `passwordHash` and deletes all of the user's sessions except `keptSessionId`. */
async function replacePassword(
  db: Database,
  userId: string,
  passwordHash: string,
  keptSessionId?: string,
): Promise<void> {
  await withRevocation(db, async (tx) => {
    await tx.prisma.account.upsert({
      where: { userId_providerId: { userId, providerId: PASSWORD_PROVIDER } },
      create: buildPasswordAccount(userId, passwordHash),
      update: { password: passwordHash },
    });
    await tx.prisma.session.deleteMany({ where: { userId, id: { not: keptSessionId } } });
  });
}

export async function changePassword(
  { db, rateLimiter }: { db: Database; rateLimiter: RateLimiter },
  viewer: Viewer,
  { currentPassword, newPassword }: { currentPassword: string; newPassword: string },
): Promise<User> {
  requireSignIn(viewer);
  const { userId, sessionId } = viewer;
  await rateLimiter.limitLoginAttempt(
    { [`password checks in ${sessionId}`]: MAX_LOGIN_ATTEMPTS },
    async () => {
      const { verifyPassword } = await import('better-auth/crypto');
      if (!(await verifyPassword({ hash: await getPasswordHash(db, userId), password: currentPassword })))
        throw new WrongPasswordError('BAD_USER_INPUT', 'The current password is wrong.', {
          inputPath: 'currentPassword',
        });
    },
  );
  await replacePassword(db, userId, await hashNewPassword(newPassword, 'newPassword'), sessionId);
  return getUser(db, viewer, userId);
}

export async function setUserPassword(
  db: Database,
  viewer: Viewer,
  { userId, password }: { userId: string; password: string },
): Promise<User> {
  requireScope(viewer, 'ADMIN');
  requireSignIn(viewer);
  const user = await getUser(db, viewer, userId);
  if (user.isOwner || userId === viewer.userId)
    throw new ApiError(
      'FORBIDDEN',
      "userId must not be the caller's or the owner's. Use changePassword for those.",
      { inputPath: 'userId' },
    );
  if ((await db.prisma.account.count({ where: { userId, ...IS_BROWSER_ACCOUNT } })) === 0)
    throw new ApiError('CONFLICT', 'A user that a JWT created cannot have a password.', {
      inputPath: 'userId',
    });
  await replacePassword(db, userId, await hashNewPassword(password));
  return user;
}

/**
 * Sets the password of the user with `email` (default: the owner), deletes their sessions and returns
 * their email.
 */
export async function resetPassword(db: Database, password: string, email?: string): Promise<string> {
  const account = await db.prisma.account.findFirst({
    where: {
      ...IS_BROWSER_ACCOUNT,
      user: email ? { email: email.toLowerCase() } : { isOwner: true },
    },
    select: { user: { select: { id: true, email: true } } },
  });
  if (!account) {
    const reason = email
      ? `No user with email ${quoteValue(email)} was found.`
      : 'The owner has no password yet. Open the set-up link that the server prints when it starts.';
    throw new ApiError('NOT_FOUND', reason);
  }
  await replacePassword(db, account.user.id, await hashNewPassword(password));
  return account.user.email;
}
