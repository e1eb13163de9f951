import { createHash } from 'node:crypto';
import type { Auth } from 'better-auth/types';
import type { Database } from '../db/database.ts';
import { ApiError } from '../lib/errors.ts';
import { requireSignIn, type Viewer } from '../lib/viewer.ts';
import { hasPassword } from './passwords.ts';
import { withRevocation } from './revocations.ts';
import type { ClientInfo, Sessions } from './sessions.ts';
import type { AuthSettings, OidcSettings } from './settings.ts';

const SESSION_TOKEN = /threadkeep\.session_token=([^.;]+)/;

/** The browser's next URL, and the Set-Cookie values to send with it. */
export interface Redirect {
  url: string;
  cookies: string[];
}

/** Sign-in through an OpenID Connect provider, with the authorization code flow and PKCE. */
export class OidcSignIn {
  readonly #settings: AuthSettings;
  readonly #oidc: OidcSettings;
  readonly #db: Database;
  readonly #sessions: Sessions;
  /** Derived from the issuer, because a subject is unique only within its issuer. */
  readonly #providerId: string;
  #auth?: Promise<Auth>;

  constructor(settings: AuthSettings, oidc: OidcSettings, db: Database, sessions: Sessions) {
    this.#settings = settings;
    this.#oidc = oidc;
    this.#db = db;
    this.#sessions = sessions;
    this.#providerId = `oidc-${createHash('sha256').update(oidc.issuer).digest('hex').slice(0, 32)}`;
  }

  /** Returns the provider's authorization URL. With `link`, the identity is added to the user of `cookie`. */
  async start({ returnPath, link }: { returnPath: string; link: boolean }, cookie = ''): Promise<Redirect> {
    if (link) await this.#assertLinkable(cookie);
    const { api } = await this.#loadAuth();
    const callbackURL = this.#settings.publicUrl + returnPath;
    const request = {
      body: { provider: this.#providerId, callbackURL, errorCallbackURL: callbackURL },
      headers: new Headers({ cookie }),
      asResponse: true,
    } as const;
    const response = await (link ? api.linkSocialAccount(request) : api.signInSocial(request));
    if (!response.ok)
      throw new ApiError(
        'PROVIDER_ERROR',
        'The sign-in provider at OIDC_ISSUER is unreachable, or its discovery document is invalid.',
      );
    const { url } = (await response.json()) as { url: string };
    return { url, cookies: response.headers.getSetCookie() };
  }

  /** Handles the provider's redirect. After a failure, the returned URL has a code in its `error` parameter. */
  async finish(query: URLSearchParams, client: ClientInfo, cookie = ''): Promise<Redirect> {
    const { api } = await this.#loadAuth();
    const { headers, status } = await api.callbackOAuth({
      method: 'GET',
      params: { id: this.#providerId },
      query: Object.fromEntries(query),
      headers: new Headers({ cookie }),
      asResponse: true,
    });
    const url = headers.get('location');
    if (!url) throw new Error(`better-auth responded with status ${status}`);
    const cookies = headers.getSetCookie();
    const token = SESSION_TOKEN.exec(cookies.join(';'))?.[1];
    if (token && !(await this.#sessions.confirmSession(token, client)))
      return { url: `${this.#settings.publicUrl}/?error=account_disabled`, cookies: [] };
    return { url, cookies };
  }

  async isLinked(userId: string): Promise<boolean> {
    return (await this.#db.prisma.account.count({ where: { userId, providerId: this.#providerId } })) > 0;
  }

  /** Also ends the viewer's other sessions, which the identity may have started. */
  async unlink(viewer: Viewer): Promise<void> {
    requireSignIn(viewer);
    const { userId, sessionId } = viewer;
    if (!(await hasPassword(this.#db, userId)))
      throw new ApiError(
        'CONFLICT',
        "The identity cannot be unlinked: it is the user's only way to sign in.",
      );
    await withRevocation(this.#db, async (tx) => {
      await tx.prisma.account.deleteMany({ where: { userId, providerId: this.#providerId } });
      await tx.prisma.session.deleteMany({ where: { userId, id: { not: sessionId } } });
    });
  }

  async #assertLinkable(cookie: string): Promise<void> {
    const identity = await this.#sessions.findIdentity(cookie);
    if (!identity) throw new ApiError('UNAUTHENTICATED', 'Linking an identity needs a sign-in.');
    if (await this.isLinked(identity.userId))
      throw new ApiError('CONFLICT', 'The user already has a linked identity. Call removeOidcLink first.');
  }

  #loadAuth(): Promise<Auth> {
    this.#auth ??= import('./oidc-auth.ts').then(({ createOidcAuth }) =>
      createOidcAuth(this.#settings, this.#oidc, this.#providerId, this.#db),
    );
    return this.#auth;
  }
}

export function requireOidc({ oidc }: { oidc?: OidcSignIn }): OidcSignIn {
  if (!oidc) throw new ApiError('NOT_FOUND', 'OpenID Connect is not configured. Set OIDC_ISSUER.');
  return oidc;
}
