import { afterAll, beforeAll, expect, test } from 'vitest';
import { answerDiagnosticPrompt, DIAGNOSTIC_PROMPT } from '../support/diagnostics.ts';
import { runCommand, startTestServer, type TestServer } from '../support/server.ts';

let server: TestServer;
beforeAll(async () => void (server = await startTestServer()));
afterAll(() => server.stop());

test('passes a working model, beside a running server', async () => {
  server.model.on(DIAGNOSTIC_PROMPT, answerDiagnosticPrompt);
  const { code, output } = await runCommand(['doctor'], server.settings);
  expect(output.match(/^ok +[a-z]+/gm)).toHaveLength(5);
  expect([code, server.model.requests.length]).toEqual([0, 5]);
});

test('reports the cause of each failure', async () => {
  server.model.on(/^/, (reply) => {
    if (reply.body.tools) reply.fail(403, 'Tools need a paid plan\u001b[2J');
    else if (reply.body.reasoning_effort) reply.fail(400, 'Unknown parameter: reasoning_effort');
    else reply.event({ choices: [{ delta: { content: 'Lisbon' }, finish_reason: 'stop' }] }).end();
  });
  const { code, output } = await runCommand(['doctor', 'openai/other'], server.settings);
  expect(output.trim().split('\n')).toEqual([
    'Checking openai/other',
    expect.stringMatching(/^warning +streaming +.*one chunk/),
    expect.stringMatching(/^failed +usage +.*no input or output token count/),
    expect.stringMatching(/^failed +tools +.*403: Tools need a paid plan \[2J$/),
    expect.stringMatching(/^skipped +reasoning/),
    expect.stringMatching(/^failed +structured output +.*"Lisbon"/),
    'Failed checks: usage, tools, structured output.',
  ]);
  expect(code).toBe(1);
});

test('works before the first start, stops after a rejected key, and does not print the key', async () => {
  const apiKey = 'secret-key-0123456789';
  server.model.on(/^/, (reply) => reply.fail(401, `Invalid key ${apiKey}`));
  server.model.requests = [];
  const { code, output } = await runCommand(['doctor'], {
    OPENAI_BASE_URL: server.model.url,
    OPENAI_API_KEY: apiKey,
  });
  expect(output).toMatch(/^failed +streaming +openai answered 401: Invalid key \[key\]$/m);
  expect([code, server.model.requests.length]).toEqual([1, 1]);
});
