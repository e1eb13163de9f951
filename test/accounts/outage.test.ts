import { expect, onTestFinished, test } from 'vitest';
import { MAX_LOGIN_ATTEMPTS } from '../../api/accounts/login-rate-limit.ts';
import { waitUntil } from '../support/api.ts';
import { apiErrorMatching } from '../support/chat.ts';
import { hasPostgres, startPostgresCluster } from '../support/databases.ts';
import { startTestServer } from '../support/server.ts';
import { addUser, PASSWORD } from '../support/users.ts';

test.skipIf(!hasPostgres)('a database outage does not count as a wrong password', async () => {
  const cluster = await startPostgresCluster();
  const server = await startTestServer({ settings: { DATABASE_URL: cluster.url } });
  onTestFinished(() => server.stop());
  const user = await addUser(server);
  const browser = await user.signIn();
  // Caches the session, so that `changePassword` reaches the password check during the outage.
  await browser.query('{ viewer { id } }');
  const changePassword = () =>
    browser.mutate('changePassword', { currentPassword: PASSWORD, newPassword: PASSWORD });

  await cluster.stop();
  for (let attemptCount = 0; attemptCount <= MAX_LOGIN_ATTEMPTS; attemptCount++) {
    const response = await user.trySignIn();
    expect([response.status, await response.text()]).toEqual([500, expect.stringMatching(/unavailable/)]);
    await expect(changePassword()).rejects.toMatchObject(apiErrorMatching('INTERNAL'));
  }

  await cluster.start();
  await waitUntil(async () => (await server.api.fetch('/healthz')).ok);
  expect((await user.trySignIn()).status).toBe(200);
  await changePassword();
});
