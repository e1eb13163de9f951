import { createApiClient, type ApiClient } from './api.ts';
import { createChatClient } from './chat.ts';
import { getSessionCookie, type TestServer } from './server.ts';

export const PASSWORD = 'a password for tests';

export async function createKey(
  server: TestServer,
  creator: ApiClient,
  scopes: string[],
  input: object = {},
) {
  const selection = 'secret apiKey { id scopes expiresAt }';
  const { secret, apiKey } = await creator.mutate(
    'createApiKey',
    { name: 'test', scopes, ...input },
    selection,
  );
  return { ...apiKey, secret, api: createApiClient(server.url, { key: secret }) } as {
    id: string;
    scopes: string[];
    expiresAt: string | null;
    secret: string;
    api: ApiClient;
  };
}

/** A new user, whose `api` and `chat` use a key with the GENERATE scope. */
export async function addUser(server: TestServer, input: object = {}) {
  const email = `${crypto.randomUUID()}@example.com`;
  const fields = { email, name: 'Someone', password: PASSWORD, ...input };
  const id: string = (await server.api.mutate('createUser', fields, 'user { id }')).user.id;
  const key = await createKey(server, server.api, ['GENERATE'], { userId: id });
  const trySignIn = (password = PASSWORD, headers?: Record<string, string>) =>
    createApiClient(server.url).post('/auth/sign-in/email', { email, password }, headers);
  const signIn = async () => createApiClient(server.url, { cookie: getSessionCookie(await trySignIn()) });
  return { id, email, key, api: key.api, chat: createChatClient(() => key), trySignIn, signIn };
}

export type TestUser = Awaited<ReturnType<typeof addUser>>;
