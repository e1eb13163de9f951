import fs from 'node:fs';
import path from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { createApiClient, waitUntil } from '../support/api.ts';
import { createPostgresDatabase, hasPostgres } from '../support/databases.ts';
import { getSessionCookie, OWNER, runCommand, startTestServer, type TestServer } from '../support/server.ts';

const VIEWER = '{ viewer { id name email isAdmin } }';
const UNAUTHENTICATED = { code: 'UNAUTHENTICATED' };

/** Opens a subscription that stays open until its socket is closed. */
async function openSubscription(server: TestServer, cookie: string) {
  const text = crypto.randomUUID();
  const modelRequest = server.model.hold(text);
  const { reply } = await server.api.mutate('sendMessage', { text }, 'reply { id }');
  const query = `subscription { replyStream(swipeId: "${reply.id}") { cursor } }`;
  const feed = createApiClient(server.url, { cookie }).subscribe(query);
  (await modelRequest).text('hello');
  await waitUntil(() => feed.events.length > 0);
  return feed;
}

describe('a new server', async () => {
  const server = await startTestServer();
  afterAll(() => server.stop());
  const anonymousApi = createApiClient(server.url);
  const setUp = (overrides = {}) =>
    anonymousApi.post('/auth/setup', { ...OWNER, token: server.setupToken, ...overrides });
  const signIn = (overrides = {}) => anonymousApi.post('/auth/sign-in/email', { ...OWNER, ...overrides });
  const getStatus = async () => (await anonymousApi.fetch('/auth/status')).json();
  const resetPassword = (input: string, ...args: string[]) =>
    runCommand(['reset-password', ...args], server.settings, { input });

  test('set-up and sign-in fail without the set-up token', async () => {
    expect((await setUp({ token: 'wrong token' })).status).toBe(403);
    expect((await anonymousApi.post('/auth/sign-up/email', OWNER)).status).toBe(404);
    expect((await signIn()).status).toBe(401);
    expect(await (await setUp({ password: 'short' })).json()).toMatchObject({
      message: expect.stringContaining('8 to 128'),
    });
    expect((await setUp({ email: 'not an address' })).status).toBe(400);
    expect(await getStatus()).toEqual({ needsSetup: true });
  });

  test('the set-up token works once, and signs in the user that ADMIN_API_KEY acts as', async () => {
    const { viewer } = await server.api.query(VIEWER);
    const form = { email: ' Owner@Example.com ', name: 'Keeper' };
    const [accepted, rejected] = (await Promise.all([setUp(form), setUp(form)])).sort(
      (a, b) => a.status - b.status,
    );
    expect([accepted!.status, rejected!.status]).toEqual([200, 409]);
    expect(accepted!.headers.get('set-cookie')).toMatch(/HttpOnly; SameSite=Lax/);
    expect(
      await createApiClient(server.url, { cookie: `theme=dark; ${getSessionCookie(accepted!)}` }).query(
        VIEWER,
      ),
    ).toEqual({
      viewer: { id: viewer.id, name: 'Keeper', email: OWNER.email, isAdmin: true },
    });
    expect(await getStatus()).toEqual({ needsSetup: false });
  });

  test('a wrong password, cookie or key is rejected', async () => {
    expect((await signIn({ password: 'not the password' })).status).toBe(401);
    const cookie = await server.signIn();
    await expect(
      createApiClient(server.url, { cookie: cookie.replace('=', '=x') }).query(VIEWER),
    ).rejects.toMatchObject(UNAUTHENTICATED);
    await expect(createApiClient(server.url, { cookie, key: 'wrong' }).query(VIEWER)).rejects.toMatchObject(
      UNAUTHENTICATED,
    );
  });

  test("signing out ends that browser's subscriptions, and no other's", async () => {
    const [revokedCookie, validCookie] = [await server.signIn(), await server.signIn()];
    const [closed, open] = [
      await openSubscription(server, revokedCookie),
      await openSubscription(server, validCookie),
    ];
    const browser = createApiClient(server.url, { cookie: revokedCookie });
    const events = await browser.fetch('/graphql?query=subscription{events{kind}}', {
      headers: { accept: 'text/event-stream' },
    });
    const eventsEnd = events.text().catch(() => 'aborted');
    expect((await browser.post('/auth/sign-out', {})).headers.get('set-cookie')).toContain('Max-Age=0');
    await expect(browser.query(VIEWER)).rejects.toMatchObject(UNAUTHENTICATED);
    expect((await closed.done).error?.code).toBe(4403);
    expect(await eventsEnd).toContain('UNAUTHENTICATED');
    await createApiClient(server.url, { cookie: validCookie }).query(VIEWER);
    expect(open.ended).toBe(false);
  });

  test('reset-password works through the running server, whose control endpoint requires a token', async () => {
    const file = path.join(server.settings.DATA_DIR!, 'control.json');
    expect(fs.statSync(file).mode & 0o777).toBe(0o600);
    expect((await fetch(JSON.parse(fs.readFileSync(file, 'utf8')).url, { method: 'POST' })).status).toBe(401);
    const feed = await openSubscription(server, await server.signIn());
    expect(await resetPassword('long enough', 'nobody@example.com')).toEqual({
      code: 1,
      output: 'No user with email "nobody@example.com" was found.\n',
    });
    expect(await resetPassword('the second password\r\n')).toMatchObject({
      code: 0,
      output: expect.stringContaining(OWNER.email),
    });
    expect((await feed.done).error?.code).toBe(4403);
    expect((await signIn()).status).toBe(401);
    expect((await signIn({ password: 'the second password' })).status).toBe(200);
  });

  test('reset-password works after the server was killed, and no link is printed again', async () => {
    await server.kill();
    expect((await resetPassword('the third password', 'OWNER@example.com')).code).toBe(0);
    await server.start();
    expect(server.setupToken).toBeUndefined();
    expect((await signIn({ password: 'the third password' })).status).toBe(200);
  });
});

test.skipIf(!hasPostgres)(
  'instances that start together share the owner, the set-up token and sign-outs',
  async (context) => {
    const settings = { DATABASE_URL: await createPostgresDatabase(), PUBLIC_URL: 'https://chat.example' };
    const [a, b] = await Promise.all([startTestServer({ settings }), startTestServer({ settings })]);
    for (const server of [a, b]) context.onTestFinished(() => server.stop());
    expect(await a.api.query(VIEWER)).toEqual(await b.api.query(VIEWER));

    const response = await createApiClient(b.url).post('/auth/setup', { ...OWNER, token: a.setupToken });
    expect(response.headers.get('set-cookie')).toContain('; Secure');
    const cookie = getSessionCookie(response);
    const feed = await openSubscription(a, cookie);
    await createApiClient(b.url, { cookie }).post('/auth/sign-out', {});
    expect((await feed.done).error?.code).toBe(4403);
  },
);
