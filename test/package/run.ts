// Installs the packed tarball in an empty directory, and checks that its command serves the web client and
// answers a message. The test suite cannot detect a file or dependency that is missing only from the tarball.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { resolvePackagePath } from '../../api/lib/package.ts';
import { createChatClient } from '../support/chat.ts';
import { runProgram } from '../support/client-project.ts';
import { createTempDirectory } from '../support/databases.ts';
import { startTestServer } from '../support/server.ts';

const cwd = createTempDirectory('package');
const packResult = await runProgram(
  'npm',
  ['pack', resolvePackagePath('.'), '--ignore-scripts', '--silent'],
  { cwd },
);
const tarballPath = join(cwd, packResult.stdout.trim());
await runProgram(
  'npm',
  ['install', tarballPath, '--prefix', cwd, '--prefer-offline', '--no-audit', '--no-fund'],
  { cwd },
);

const server = await startTestServer({
  cliPath: join(cwd, 'node_modules/.bin/threadkeep'),
  // An empty directory makes the server run the tarball's migrations.
  settings: { DATA_DIR: createTempDirectory() },
});
const chat = createChatClient(() => server);
const { status, text } = await chat.waitUntilEnded((await chat.send('Hello')).id);
assert.deepEqual({ status, text }, { status: 'COMPLETE', text: 'You said: Hello' });

const html = await (await fetch(server.url)).text();
const scriptPath = /<script[^>]* src="([^"]+)"/.exec(html)?.[1];
assert.ok(scriptPath, `The home page has no script: ${html}`);
assert.match((await fetch(new URL(scriptPath, server.url))).headers.get('content-type')!, /javascript/);

await server.stop();
console.log('The packed tarball installs, serves the web client and answers a message.');
