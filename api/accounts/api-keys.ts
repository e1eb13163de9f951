import { randomBytes } from 'node:crypto';
import type { Database, Transaction } from '../db/database.ts';
import { sql } from '../db/sql.ts';
import type { ApiKey as ApiKeyModel } from '../generated/client.ts';
import {
  rejectSecretReplay,
  runIdempotently,
  type IdempotentInput,
  type SaveIdempotencyKey,
} from '../idempotency/idempotency.ts';
import { ApiError, createInputError, createNotFoundError } from '../lib/errors.ts';
import { createId, getEntityType } from '../lib/ids.ts';
import { assertAtMost, LIMITS } from '../lib/limits.ts';
import { validateRequiredName } from '../lib/validation.ts';
import { canManageUser, expandScopes, requireScope, type Scope, type Viewer } from '../lib/viewer.ts';
import { lockAndGetKeyAncestry, lockKeyAncestry } from './key-ancestry.ts';
import { hashSecret, KEY_PREFIX } from './key-authentication.ts';
import { withRevocation } from './revocations.ts';
import { getUser } from './users.ts';

export type ApiKey = Omit<ApiKeyModel, 'digest' | 'ancestorKeyIds' | 'scopes'> & { scopes: Scope[] };
type ApiKeyWithSecret = { apiKey: ApiKey; secret: string };

interface NewApiKey extends IdempotentInput {
  name: string;
  scopes: Scope[];
  userId?: string | null;
  expiresAt?: Date | null;
}

interface RevocationOptions {
  /** If false, the keys that descend from the revoked key are revoked too. */
  keepDescendants: boolean;
  /** Runs in the revoking transaction, under the ancestry lock, unless `keepDescendants` is true. */
  onCascade: (tx: Transaction, keyId: string) => Promise<void>;
}

const INTERNAL_FIELDS = { digest: true, ancestorKeyIds: true } as const;
const DISPLAYED_PREFIX_LENGTH = 9;

/** A key expires no later than the key or token that creates it. A session imposes no such limit. */
function resolveExpiry(viewer: Viewer, expiresAt: Date | null | undefined): Date | null {
  const maxExpiresAt = viewer.sessionId ? null : (viewer.expiresAt ?? null);
  if (!expiresAt) return maxExpiresAt;
  const receivedText = `received ${expiresAt.toISOString()}`;
  if (expiresAt <= new Date())
    throw createInputError(`expiresAt must be in the future; ${receivedText}.`, 'expiresAt');
  if (!maxExpiresAt || expiresAt <= maxExpiresAt) return expiresAt;
  throw new ApiError(
    'FORBIDDEN',
    `expiresAt must not be later than ${maxExpiresAt.toISOString()}, when the caller's credential expires; ${receivedText}.`,
    { inputPath: 'expiresAt' },
  );
}

export function createApiKey(db: Database, viewer: Viewer, input: NewApiKey): Promise<ApiKeyWithSecret> {
  return runIdempotently(db, viewer, {
    name: 'createApiKey',
    input,
    attempt: (saveKey) => insertApiKey(db, viewer, input, saveKey),
    loadStoredResult: rejectSecretReplay,
  });
}

async function insertApiKey(
  db: Database,
  viewer: Viewer,
  input: NewApiKey,
  saveKey: SaveIdempotencyKey,
): Promise<ApiKeyWithSecret> {
  const userId = input.userId ?? viewer.userId;
  if (userId !== viewer.userId) requireScope(viewer, 'ADMIN');
  if (input.scopes.length === 0) throw createInputError('scopes must have at least one scope.', 'scopes');
  for (const scope of input.scopes) requireScope(viewer, scope);
  const name = validateRequiredName('name', input.name);
  const expiresAt = resolveExpiry(viewer, input.expiresAt);
  const user = await getUser(db, viewer, userId);
  if (input.scopes.includes('ADMIN') && !user.isAdmin) {
    throw new ApiError('FORBIDDEN', "Only an administrator's key can have the ADMIN scope.", {
      inputPath: 'scopes',
    });
  }
  const secret = KEY_PREFIX + randomBytes(32).toString('base64url');
  return db.transaction(async (tx) => {
    const ancestorKeyIds = await lockAndGetKeyAncestry(tx, viewer);
    // The user's row lock serialises concurrent requests, so that `keyCount` is exact.
    tx.write(sql`SELECT FROM users WHERE id = ${userId} FOR NO KEY UPDATE`);
    const keyCount = await tx.prisma.apiKey.count({ where: { userId } });
    assertAtMost('With this key, the user', keyCount + 1, LIMITS.keysPerUser, 'keys');
    const apiKey = await tx.prisma.apiKey.create({
      data: {
        id: createId('ApiKey'),
        userId,
        name,
        digest: hashSecret(secret),
        prefix: secret.slice(0, DISPLAYED_PREFIX_LENGTH),
        scopes: expandScopes(input.scopes, user),
        expiresAt,
        ancestorKeyIds,
      },
      omit: INTERNAL_FIELDS,
    });
    saveKey(tx, [apiKey.id]);
    return { apiKey: apiKey as ApiKey, secret };
  });
}

export async function findApiKey(db: Database, viewer: Viewer, id: string): Promise<ApiKey | null> {
  if (getEntityType(id) !== 'ApiKey') return null;
  const key = await db.prisma.apiKey.findUnique({ where: { id }, omit: INTERNAL_FIELDS });
  return key && canManageUser(viewer, key.userId) ? (key as ApiKey) : null;
}

export async function listApiKeys(db: Database, viewer: Viewer, userId: string): Promise<ApiKey[]> {
  if (!canManageUser(viewer, userId)) throw createNotFoundError('user', userId);
  const keys = await db.prisma.apiKey.findMany({
    where: { userId },
    orderBy: { id: 'desc' },
    omit: INTERNAL_FIELDS,
  });
  return keys as ApiKey[];
}

export async function revokeApiKey(
  db: Database,
  viewer: Viewer,
  id: string,
  { keepDescendants, onCascade }: RevocationOptions,
): Promise<void> {
  const key = await findApiKey(db, viewer, id);
  if (!key) throw createNotFoundError('key', id);
  // The caller needs every scope of the key that it revokes.
  for (const scope of expandScopes(key.scopes, await getUser(db, viewer, key.userId)))
    requireScope(viewer, scope);
  // Otherwise the holder of a leaked key could create a key and detach it from the leaked one.
  if (keepDescendants && (await db.transaction((tx) => lockAndGetKeyAncestry(tx, viewer))).includes(id)) {
    throw new ApiError(
      'FORBIDDEN',
      'keepWhatItMade needs a sign-in, or a key that does not descend from the revoked key.',
      { inputPath: 'keepWhatItMade' },
    );
  }
  await withRevocation(db, async (tx) => {
    lockKeyAncestry(tx);
    await tx.prisma.apiKey.deleteMany({ where: { id } });
    if (keepDescendants) {
      tx.write(
        sql`UPDATE api_keys SET ancestor_key_ids = array_remove(ancestor_key_ids, ${id}::uuid) WHERE ${id} = ANY (ancestor_key_ids)`,
      );
      return;
    }
    await tx.prisma.apiKey.deleteMany({ where: { ancestorKeyIds: { has: id } } });
    await onCascade(tx, id);
  });
}
