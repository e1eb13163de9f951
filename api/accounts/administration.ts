import { z } from 'zod';
import type { Database } from '../db/database.ts';
import {
  runIdempotently,
  type IdempotentInput,
  type SaveIdempotencyKey,
} from '../idempotency/idempotency.ts';
import { ApiError, createInputError, quoteValue } from '../lib/errors.ts';
import { createId } from '../lib/ids.ts';
import { validateRequiredName } from '../lib/validation.ts';
import { requireScope, type Viewer } from '../lib/viewer.ts';
import { buildPasswordAccount, hashNewPassword } from './passwords.ts';
import { withRevocation } from './revocations.ts';
import { createEmailConflictError, getUser, USER_FIELDS, type User } from './users.ts';

interface NewUser extends IdempotentInput {
  email: string;
  name: string;
  password: string;
  isAdmin?: boolean | null;
  isApplication?: boolean | null;
}

export const EMAIL_SCHEMA = z.string().trim().toLowerCase().pipe(z.email().max(254));

export async function createUser(db: Database, viewer: Viewer, input: NewUser): Promise<User> {
  requireScope(viewer, 'ADMIN');
  const { password: _password, ...fingerprintedInput } = input;
  return runIdempotently(db, viewer, {
    name: 'createUser',
    input: fingerprintedInput,
    attempt: (saveKey) => insertUser(db, input, saveKey),
    loadStoredResult: ([id]) => getUser(db, viewer, id!),
  });
}

async function insertUser(db: Database, input: NewUser, saveKey: SaveIdempotencyKey): Promise<User> {
  const email = EMAIL_SCHEMA.safeParse(input.email).data;
  if (!email)
    throw createInputError(`email must be an email address; received ${quoteValue(input.email)}.`, 'email');
  const name = validateRequiredName('name', input.name);
  const passwordHash = await hashNewPassword(input.password);
  return db.transaction(async (tx) => {
    const [user] = await tx.prisma.user.createManyAndReturn({
      data: {
        id: createId('User'),
        name,
        email,
        isAdmin: input.isAdmin ?? false,
        isApplication: input.isApplication ?? false,
      },
      skipDuplicates: true,
      select: USER_FIELDS,
    });
    if (!user) throw createEmailConflictError(email);
    await tx.prisma.account.createMany({ data: buildPasswordAccount(user.id, passwordHash) });
    saveKey(tx, [user.id]);
    return user;
  });
}

/** The owner is always an enabled administrator, so no race can leave the server without one. */
function assertNotOwner(user: User): void {
  if (user.isOwner) throw new ApiError('CONFLICT', 'The owner cannot be disabled, demoted or deleted.');
}

export async function updateUser(
  db: Database,
  viewer: Viewer,
  input: {
    userId: string;
    name?: string | null;
    isAdmin?: boolean | null;
    isApplication?: boolean | null;
    disabled?: boolean | null;
  },
): Promise<User> {
  requireScope(viewer, 'ADMIN');
  const { userId, isAdmin, isApplication, disabled } = input;
  const user = await getUser(db, viewer, userId);
  const name = input.name == null ? undefined : validateRequiredName('name', input.name);
  if (isAdmin === false || disabled) assertNotOwner(user);
  await withRevocation(db, async (tx) => {
    await tx.prisma.user.updateMany({
      where: { id: userId, deleted: false },
      data: {
        name,
        isAdmin: isAdmin ?? undefined,
        isApplication: isApplication ?? undefined,
        disabled: disabled ?? undefined,
      },
    });
    if (disabled) await tx.prisma.session.deleteMany({ where: { userId } });
  });
  return getUser(db, viewer, userId);
}

/** Marks the user as deleted and frees their email address. `purgeUserBatch` deletes their data later. */
export async function deleteUser(db: Database, viewer: Viewer, userId: string): Promise<void> {
  requireScope(viewer, 'ADMIN');
  assertNotOwner(await getUser(db, viewer, userId));
  await withRevocation(db, (tx) =>
    tx.prisma.user.updateMany({
      where: { id: userId },
      data: { deleted: true, disabled: true, name: '', email: `${userId}@deleted.invalid` },
    }),
  );
}
