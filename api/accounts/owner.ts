import { createHmac } from 'node:crypto';
import type { Database } from '../db/database.ts';
import { sql } from '../db/sql.ts';
import { ApiError } from '../lib/errors.ts';
import { createId } from '../lib/ids.ts';
import { buildPasswordAccount, hashNewPassword } from './passwords.ts';
import { isSameSecret } from './secrets.ts';
import type { AuthSettings } from './settings.ts';
import { createEmailConflictError } from './users.ts';

export interface OwnerSetupInput {
  token: string;
  email: string;
  name?: string | null;
  password: string;
}

interface OwnerSetupContext {
  db: Database;
  config: Pick<AuthSettings, 'appSecret'>;
  accounts: { ownerId: string };
}

/**
 * Creates the owner if there is none, and returns their id. A unique index resolves races between
 * instances.
 */
export async function ensureOwner(db: Database): Promise<string> {
  await db.prisma.user.createMany({
    data: {
      id: createId('User'),
      name: 'Owner',
      email: 'owner@threadkeep.invalid',
      isAdmin: true,
      isOwner: true,
    },
    skipDuplicates: true,
  });
  // Prisma would bind the condition as a parameter, which does not match the partial index.
  const [owner] = await db.query<{ id: string }>(sql`SELECT id FROM users WHERE is_owner`);
  return owner!.id;
}

/**
 * Returns null once the owner has a password. The token derives from `appSecret`, so all instances agree on
 * it.
 */
export async function getSetupToken({ db, config, accounts }: OwnerSetupContext): Promise<string | null> {
  if ((await db.prisma.account.count({ where: { userId: accounts.ownerId } })) > 0) return null;
  return createHmac('sha256', config.appSecret).update(`setup ${accounts.ownerId}`).digest('base64url');
}

function createAlreadySetUpError(): ApiError {
  return new ApiError('CONFLICT', 'Set-up is already done. Sign in, or run `threadkeep reset-password`.');
}

export async function setUpOwner(
  context: OwnerSetupContext,
  { token, email, name, password }: OwnerSetupInput,
): Promise<void> {
  const expectedToken = await getSetupToken(context);
  if (!expectedToken) throw createAlreadySetUpError();
  if (!isSameSecret(token, expectedToken)) {
    throw new ApiError('FORBIDDEN', 'This set-up link is wrong. Open the one that the server printed.', {
      inputPath: 'token',
    });
  }
  const { ownerId } = context.accounts;
  const passwordHash = await hashNewPassword(password);
  await context.db.transaction(async (tx) => {
    if ((await tx.prisma.user.count({ where: { email, isOwner: false } })) > 0)
      throw createEmailConflictError(email);
    // Of concurrent requests, only the one that inserts the account continues.
    const { count } = await tx.prisma.account.createMany({
      data: buildPasswordAccount(ownerId, passwordHash),
      skipDuplicates: true,
    });
    if (count === 0) throw createAlreadySetUpError();
    await tx.prisma.user.updateMany({ where: { id: ownerId }, data: { email, name: name || undefined } });
  });
}
