import { afterAll, beforeAll, expect, test } from 'vitest';
import { createApiClient } from '../support/api.ts';
import { startTestServer, type TestServer } from '../support/server.ts';

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer();
});
afterAll(() => server.stop());

test.each([
  [{ contextTokenBudget: 5 }, 'contextTokenBudget: must be at least 256; received 5.'],
  [{ sampling: { temperature: 2.5 } }, 'sampling.temperature: must be at most 2; received 2.5.'],
  [{ sampling: { stop: [''] } }, 'sampling.stop.0: must have at least 1 character; received 0.'],
  [{ sampling: { stop: Array(17).fill('x') } }, 'sampling.stop: must have at most 16 items; received 17.'],
])('the error for %j names the field, the limit and the value', async (input, message) => {
  await expect(server.api.mutate('createConversation', input)).rejects.toMatchObject({
    code: 'BAD_USER_INPUT',
    message,
  });
});

test.each([
  [{ email: 'someone', password: 'x' }, 'email: must be an email address.'],
  [{ email: 'someone@example.com' }, 'password: is required.'],
  [{ email: 'someone@example.com', password: 1 }, 'password: must be a string.'],
  [[], 'The request: must be an object.'],
])('the sign-in error for %j names the constraint', async (body, message) => {
  const response = await createApiClient(server.url).post('/auth/sign-in/email', body);
  expect(await response.json()).toEqual({ code: 'BAD_USER_INPUT', message });
});
