import { createCompositeKeyLoader } from '../db/batch-loader.ts';
import { buildRowTable, type Columns } from '../db/columns.ts';
import type { Database } from '../db/database.ts';
import { sql } from '../db/sql.ts';
import { createSecretCipher, type SecretCipher } from '../lib/secret-cipher.ts';
import { expandScopes, type EndUserGrant, type Identity } from '../lib/viewer.ts';
import type { AuthSettings } from './settings.ts';

export const END_USER_TOKEN_PREFIX = 'tke_';
const END_USER_SCOPES = expandScopes(['GENERATE'], { isAdmin: false });

export interface EndUserClaims {
  endUserId: string;
  assistantId: string;
  /** The stored key that created the token. Revoking it revokes the token. */
  keyId?: string;
  /** Epoch milliseconds. */
  expiresAt: number;
}

const CLAIM_COLUMNS: Columns<EndUserClaims> = {
  key_index: ['int', (_claims, index) => index],
  end_user_id: ['uuid', (claims) => claims.endUserId],
  assistant_id: ['uuid', (claims) => claims.assistantId],
  key_id: ['uuid', (claims) => claims.keyId],
};

const loadGrant = createCompositeKeyLoader(async (db, keys: EndUserClaims[]) => {
  const rows = await db.query<EndUserGrant & { keyIndex: number }>(sql`
    SELECT key_index, assistant_id, grants.* FROM ${buildRowTable('claims', CLAIM_COLUMNS, keys)}, LATERAL (
      SELECT e.application_id, coalesce(e.requests_per_minute, l.requests_per_minute) AS requests_per_minute,
        l.total_requests_per_minute
      FROM end_users e JOIN users u ON u.id = e.application_id
        LEFT JOIN application_limits l ON l.application_id = e.application_id
      WHERE e.id = end_user_id AND e.external_id IS NOT NULL AND NOT e.disabled
        AND NOT u.disabled AND (u.is_application OR u.is_admin)
        AND (key_id IS NULL OR EXISTS (SELECT FROM api_keys WHERE id = key_id)) LIMIT 1) grants`);
  return rows.map(({ keyIndex, ...grant }) => [keys[keyIndex]!, grant]);
});

/** A token is its claims under authenticated encryption, so creating one stores nothing. */
export class EndUserTokens {
  readonly #db: Database;
  readonly #cipher: SecretCipher;

  constructor({ appSecret }: AuthSettings, db: Database) {
    this.#cipher = createSecretCipher(appSecret, 'threadkeep end-user tokens');
    this.#db = db;
  }

  createToken(claims: EndUserClaims): string {
    const ciphertext = Buffer.from(this.#cipher.encrypt(JSON.stringify(claims)), 'base64');
    return END_USER_TOKEN_PREFIX + ciphertext.toString('base64url');
  }

  /** Not cached, so that a change to one end user does not have to clear a cache of all. */
  async findIdentity(token: string): Promise<Identity | null> {
    const json = this.#cipher.tryDecrypt(token.slice(END_USER_TOKEN_PREFIX.length));
    if (json === undefined) return null;
    const claims = JSON.parse(json) as EndUserClaims;
    const endUser = claims.expiresAt > Date.now() && (await loadGrant(this.#db, claims));
    if (!endUser) return null;
    return {
      userId: claims.endUserId,
      endUser,
      scopes: END_USER_SCOPES,
      expiresAt: new Date(claims.expiresAt),
    };
  }
}
