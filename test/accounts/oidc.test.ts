import { afterAll, expect, test } from 'vitest';
import { createApiClient } from '../support/api.ts';
import { expectTextVisible, getButton, isChromiumMissing, launchChromium } from '../support/browser.ts';
import { findFreePort } from '../support/postgres-cluster.ts';
import { getSessionCookie, startTestServer } from '../support/server.ts';
import { addUser } from '../support/users.ts';
import { startOidcProvider } from './oidc-provider.ts';

const provider = await startOidcProvider();
const port = await findFreePort();
const server = await startTestServer({
  settings: {
    ...provider.getServerSettings(port),
    OIDC_NAME: 'Example',
    OIDC_SIGN_UP_DOMAINS: 'staff.example',
  },
});
afterAll(() => server.stop().finally(provider.close));

async function runFlow(email: string, options?: object) {
  const { url, cookie } = await provider.followFlow(server.url, email, options);
  const api = createApiClient(server.url, { cookie });
  const data = await api
    .query('{ viewer { id name email isAdmin hasPassword hasOidcLink } }')
    .catch(() => null);
  return { api, url, error: url.searchParams.get('error'), viewer: data?.viewer ?? null };
}

test('an unavailable provider fails only its own sign-in, until it recovers', async () => {
  const response = await createApiClient(server.url).post('/auth/oidc/start', {});
  expect(await response.json()).toMatchObject({ code: 'PROVIDER_ERROR' });
  expect(await server.signIn()).toContain('session_token');
  provider.registerClient(`${server.url}/auth/oidc/callback`);
  expect((await runFlow('first@staff.example')).error).toBeNull();
});

test('a verified email of a listed domain signs up, and returns to the same account until it is disabled', async () => {
  const email = 'new@staff.example';
  const { viewer, url, api } = await runFlow(email, { returnPath: '/search?q=a' });
  expect(url.href).toBe(`${server.url}/search?q=a`);
  expect(viewer).toMatchObject({
    email,
    name: 'Single User',
    isAdmin: false,
    hasPassword: false,
    hasOidcLink: true,
  });
  expect((await runFlow(email)).viewer).toEqual(viewer);
  await expect(api.query('mutation { removeOidcLink { __typename } }')).rejects.toMatchObject({
    code: 'CONFLICT',
  });
  await server.api.mutate('updateUser', { userId: viewer.id, disabled: true });
  expect(await runFlow(email)).toMatchObject({ error: 'account_disabled', viewer: null });
});

test('an administrator gives a password to a user who has only an identity', async () => {
  const credentials = { email: 'recovered@staff.example', password: 'a password for tests' };
  const { viewer } = await runFlow(credentials.email);
  const ownerApi = createApiClient(server.url, { cookie: await server.signIn() });
  await ownerApi.mutate('setUserPassword', { userId: viewer.id, password: credentials.password });
  expect((await createApiClient(server.url).post('/auth/sign-in/email', credentials)).status).toBe(200);
});

test.each(['a@other.example', 'a@not-staff.example', 'unverified@staff.example'])(
  '%s cannot sign up',
  async (email) => {
    expect(await runFlow(email)).toMatchObject({ error: 'signup_disabled', viewer: null });
  },
);

test('a callback without the state cookie fails, and returnPath stays on the server', async () => {
  expect(await runFlow('a@staff.example', { dropsState: true })).toMatchObject({
    error: 'state_mismatch',
    viewer: null,
  });
  expect((await runFlow('a@staff.example', { returnPath: '.other.example' })).url.href).toBe(
    `${server.url}/`,
  );
});

test('an existing account is linked only from its own session, and can be unlinked', async () => {
  const email = 'existing@staff.example';
  const user = await addUser(server, { email });
  const response = await createApiClient(server.url).post('/auth/sign-in/email', {
    email,
    password: 'a password for tests',
  });
  const cookie = getSessionCookie(response);
  expect(await runFlow(email)).toMatchObject({ error: 'account_not_linked', viewer: null });
  expect((await user.api.post('/auth/oidc/start', { link: true })).status).toBe(401);
  expect((await runFlow('first@staff.example', { cookie, link: true })).error).toBe(
    'account_already_linked_to_different_user',
  );

  const { api } = await runFlow('personal@other.example', { cookie, link: true });
  expect((await api.post('/auth/oidc/start', { link: true })).status).toBe(409);
  const linkedSession = await runFlow('personal@other.example');
  expect(linkedSession.viewer).toMatchObject({ id: user.id, email, hasPassword: true });
  const unlink = 'mutation { removeOidcLink { user { hasOidcLink } } }';
  await expect(user.api.query(unlink)).rejects.toMatchObject({ code: 'FORBIDDEN' });
  expect((await api.query(unlink)).removeOidcLink.user.hasOidcLink).toBe(false);
  await expect(linkedSession.api.query('{ viewer { id } }')).rejects.toMatchObject({
    code: 'UNAUTHENTICATED',
  });
  expect((await runFlow('personal@other.example')).viewer).toBeNull();
});

test.skipIf(isChromiumMissing)('the web client shows a rejection, then signs in', async () => {
  await using browser = await launchChromium();
  const page = await browser.newPage({ locale: 'en-GB' });
  await page.goto(`${server.url}/settings/account`);
  provider.email = 'browser@other.example';
  await getButton(page, 'Sign in with Example').click();
  await expectTextVisible(page, 'This identity has no account here.');
  await page.context().clearCookies();
  provider.email = 'browser@staff.example';
  await getButton(page, 'Sign in with Example').click();
  await expectTextVisible(page, 'sign-in provider is linked');
  expect(await getButton(page, 'Change password').count()).toBe(0);
});
