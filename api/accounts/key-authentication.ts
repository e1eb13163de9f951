import { hash } from 'node:crypto';
import { createBatchLoader } from '../db/batch-loader.ts';
import type { Database } from '../db/database.ts';
import { sql } from '../db/sql.ts';
import { expandScopes, type Identity, type Scope } from '../lib/viewer.ts';

export const KEY_PREFIX = 'tk_';

interface KeyRow {
  id: string;
  digest: string;
  userId: string;
  isAdmin: boolean;
  scopes: Scope[];
  expiresAt: Date | null;
}

export function hashSecret(secret: string): string {
  return hash('sha256', secret, 'base64url');
}

// Runs only on a cache miss, so `last_used_at` is updated about once a minute.
const loadKeyByDigest = createBatchLoader<KeyRow>(async (db, digests) => {
  const keys = await db.query<KeyRow>(sql`
    WITH valid AS (
      SELECT k.id, digest, user_id, is_admin, scopes, expires_at FROM api_keys k JOIN users u ON u.id = user_id
      WHERE digest = ANY (${digests}::text[]) AND NOT disabled AND (expires_at IS NULL OR expires_at > now())
    ), touched AS (
      UPDATE api_keys SET last_used_at = now() WHERE id IN (
        SELECT id FROM api_keys WHERE id IN (SELECT id FROM valid)
          AND (last_used_at IS NULL OR last_used_at < now() - interval '50 seconds')
        FOR NO KEY UPDATE SKIP LOCKED)
    ) SELECT * FROM valid`);
  return keys.map((key) => [key.digest, key] as const);
});

export async function authenticateApiKey(db: Database, secret: string): Promise<Identity | null> {
  const key = await loadKeyByDigest(db, hashSecret(secret));
  if (!key) return null;
  const { id: keyId, userId, expiresAt } = key;
  return { userId, keyId, scopes: expandScopes(key.scopes, key), expiresAt };
}
