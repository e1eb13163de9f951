import { once } from 'node:events';
import fs from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { VERSION } from '../../api/lib/package.ts';
import { createTempDirectory } from '../support/databases.ts';
import { runCommand, startTestServer } from '../support/server.ts';

/** Listens on a free port and closes every connection. Returns the port. */
async function occupyPort() {
  const server = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  return String((server.address() as AddressInfo).port);
}

function matchOneLineFailure(text: string) {
  return { code: 1, output: expect.stringMatching(new RegExp(`^.*${text}.*\\n$`)) };
}

test('--help and --version', async () => {
  expect(await runCommand(['--version'])).toEqual({ code: 0, output: `${VERSION}\n` });
  for (const args of [[], ['help'], ['--help']])
    expect(await runCommand(args)).toEqual({ code: 0, output: expect.stringContaining('reset-password') });
  expect(await runCommand(['export', '-h'])).toEqual({
    code: 0,
    output: expect.stringContaining('--format'),
  });
});

test.each([
  [['sevre'], "unknown command 'sevre'"],
  [['serve', '--port', '1'], "unknown option '--port'"],
  [['reset-password', 'a', 'b'], "too many arguments for 'reset-password'"],
  [['import'], "missing required argument 'FILE'"],
])('%j is a usage error', async (args, message) => {
  expect(await runCommand(args)).toEqual(matchOneLineFailure(message));
});

test('.env is read with a byte order mark and CRLF, and the environment overrides it', async () => {
  const cwd = createTempDirectory();
  fs.writeFileSync(`${cwd}/.env`, '\uFEFFADMIN_API_KEY="short"\r\n\r\n# A comment\r\nPORT=none\r\n');
  const result = await runCommand(['serve'], { PORT: '0' }, { cwd });
  expect(result).toEqual(matchOneLineFailure('ADMIN_API_KEY must be'));
  expect(result.output).not.toContain('PORT');
});

test.each([
  ['.env', 'utf16le', '\uFEFFPORT=none'],
  ['.env', 'latin1', 'PORT=né'],
  ['mcp.json', 'utf16le', '\uFEFF{'],
] as const)('%s in %s is rejected', async (name, encoding, content) => {
  const cwd = createTempDirectory();
  fs.writeFileSync(`${cwd}/${name}`, content, encoding);
  expect(await runCommand(['serve'], { MCP_CONFIG: 'mcp.json' }, { cwd })).toEqual(
    matchOneLineFailure(`${name} is not valid UTF-8`),
  );
});

test('a directory named .env is ignored, and a .env that cannot be read is reported', async () => {
  const cwd = createTempDirectory();
  fs.mkdirSync(`${cwd}/.env`);
  expect(await runCommand(['serve'], { PORT: 'none' }, { cwd })).toEqual(matchOneLineFailure('PORT must be'));
  fs.rmdirSync(`${cwd}/.env`);
  fs.symlinkSync('.env', `${cwd}/.env`);
  expect(await runCommand(['serve'], { PORT: 'none' }, { cwd })).toEqual(
    matchOneLineFailure('cannot be read'),
  );
});

test('~ in a path is the home directory', async () => {
  const HOME = createTempDirectory();
  expect(await runCommand(['serve'], { HOME, DATA_DIR: '~/kept', MCP_CONFIG: '~/tools.json' })).toEqual(
    matchOneLineFailure(`${HOME}/tools.json`),
  );
  expect(fs.readdirSync(`${HOME}/kept`)).toEqual(['app-secret']);
});

test.each(['export', 'reset-password'])('%s does not create a database', async (command) => {
  const result = await runCommand([command], {}, { input: 'a password for tests\n' });
  expect(result).toEqual(matchOneLineFailure('There is no database in'));
});

test('a port in use is reported before a database is created', async () => {
  const settings = { PORT: await occupyPort(), DATA_DIR: createTempDirectory() };
  expect(await runCommand(['serve'], settings)).toEqual(matchOneLineFailure('is in use'));
  expect(fs.readdirSync(settings.DATA_DIR)).toEqual(['app-secret']);
});

test('an unreachable database is reported without its password', async () => {
  const DATABASE_URL = `postgresql://user:hunter2@127.0.0.1:${await occupyPort()}/threadkeep`;
  const result = await runCommand(['serve'], { PORT: '0', DATABASE_URL, APP_SECRET: 'a'.repeat(32) });
  expect(result).toEqual(matchOneLineFailure('DATABASE_URL'));
  expect(result.output).not.toContain('hunter2');
});

test.runIf(process.platform === 'linux').each([
  { NODE_OPTIONS: undefined, expectedFlags: ['--max-semi-space-size=8'] },
  { NODE_OPTIONS: '--max-semi-space-size=32', expectedFlags: [] },
  { NODE_OPTIONS: '--inspect=127.0.0.1:0', expectedFlags: [] },
])('with NODE_OPTIONS=$NODE_OPTIONS, serve adds $expectedFlags', async ({ NODE_OPTIONS, expectedFlags }) => {
  const server = await startTestServer({ settings: { NODE_OPTIONS } });
  onTestFinished(() => server.stop());
  const args = fs.readFileSync(`/proc/${server.process.pid}/cmdline`, 'utf8').split('\0');
  expect(args.filter((arg) => arg.startsWith('--max-semi-space-size'))).toEqual(expectedFlags);
  expect((await server.kill('SIGTERM')).code).toBe(0);
});
