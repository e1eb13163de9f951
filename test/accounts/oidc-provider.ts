import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
// @ts-expect-error -- the package has no type declarations
import Provider from 'oidc-provider';
import type { Data } from '../support/api.ts';

const OIDC_CLIENT = { id: 'threadkeep', secret: 'a secret: with reserved+characters' };

/**
 * Starts a real OpenID Connect provider. Every authorization signs in as `provider.email`, which is also the
 * subject, and is verified unless it starts with "unverified".
 */
export async function startOidcProvider() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  const provider = {
    issuer,
    email: '',
    /** PUBLIC_URL needs the server's `port` before it starts. */
    getServerSettings: (port: number) => ({
      PORT: String(port),
      PUBLIC_URL: `http://127.0.0.1:${port}`,
      OIDC_ISSUER: issuer,
      OIDC_CLIENT_ID: OIDC_CLIENT.id,
      OIDC_CLIENT_SECRET: OIDC_CLIENT.secret,
    }),
    /**
     * Follows the flow as a browser with `cookie` would, and returns its final URL and cookies. With `dropsState`,
     * the callback comes from another browser.
     */
    async followFlow(
      serverUrl: string,
      email: string,
      { cookie = '', dropsState = false, ...body }: Data = {},
    ) {
      provider.email = email;
      const cookies = new Map<string, string>(cookie ? [[cookie.split('=')[0], cookie]] : []);
      const getCookieHeader = () => [...cookies.values()].join('; ');
      async function sendRequest(url: URL, init?: RequestInit) {
        if (dropsState && url.pathname.endsWith('/callback')) cookies.clear();
        const headers = { cookie: getCookieHeader(), 'content-type': 'application/json' };
        const response = await fetch(url, { ...init, headers, redirect: 'manual' });
        for (const header of response.headers.getSetCookie())
          cookies.set(header.split('=')[0]!, header.split(';')[0]!);
        return response;
      }
      const start = await sendRequest(new URL('/auth/oidc/start', serverUrl), {
        method: 'POST',
        body: JSON.stringify(body),
      });
      let url = new URL(((await start.json()) as Data).url);
      while (url.origin === issuer || url.pathname.startsWith('/auth/'))
        url = new URL((await sendRequest(url)).headers.get('location')!, url);
      return { url, cookie: getCookieHeader() };
    },
    /** Until this is called, the provider responds with 503. */
    registerClient(redirectUri: string) {
      const oidc = new Provider(issuer, {
        clients: [
          { client_id: OIDC_CLIENT.id, client_secret: OIDC_CLIENT.secret, redirect_uris: [redirectUri] },
        ],
        claims: { email: ['email', 'email_verified'], profile: ['name'] },
        features: { devInteractions: { enabled: false } },
        pkce: { required: () => true },
        findAccount: (_context: unknown, sub: string) => ({
          accountId: sub,
          claims: () => ({
            sub,
            email: sub,
            email_verified: !sub.startsWith('unverified'),
            name: 'Single User',
          }),
        }),
      });
      const handleRequest = oidc.callback();
      async function routeRequest(request: IncomingMessage, response: ServerResponse) {
        if (!request.url!.startsWith('/interaction/')) return handleRequest(request, response);
        const grant = new oidc.Grant({ accountId: provider.email, clientId: OIDC_CLIENT.id });
        grant.addOIDCScope('openid email profile');
        const result = { login: { accountId: provider.email }, consent: { grantId: await grant.save() } };
        return oidc.interactionFinished(request, response, result);
      }
      server
        .removeAllListeners('request')
        .on('request', (request, response) => void routeRequest(request, response));
    },
    close: () => server.close().closeAllConnections(),
  };
  server.on('request', (_request, response) => response.writeHead(503).end());
  return provider;
}

export type OidcProvider = Awaited<ReturnType<typeof startOidcProvider>>;
