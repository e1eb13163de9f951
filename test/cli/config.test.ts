import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { loadConfig, SETTINGS } from '../../api/config.ts';

const root = fs.mkdtempSync(path.join(os.tmpdir(), 'threadkeep-config-'));
const DATA_DIR = path.join(root, 'data');
afterAll(() => fs.rmSync(root, { recursive: true }));

test('with nothing set, it listens on loopback and keeps one private secret', () => {
  const config = loadConfig({ DATA_DIR, PORT: '', ADMIN_API_KEY: ' ' });
  expect(config).toMatchObject({ host: '127.0.0.1', port: 4000, adminApiKey: undefined });
  expect(loadConfig({ DATA_DIR }).appSecret).toBe(config.appSecret);
  expect(fs.statSync(path.join(DATA_DIR, 'app-secret')).mode & 0o777).toBe(0o600);
});

test('settings are normalised for case, whitespace and trailing separators', () => {
  const config = loadConfig({
    DATA_DIR,
    PUBLIC_URL: 'https://Chat.Example.com/',
    ALLOWED_HOSTS: 'NAS.local, app,',
    LOG_LEVEL: 'WARN',
  });
  expect(config).toMatchObject({
    publicUrl: 'https://chat.example.com',
    allowedHosts: ['nas.local', 'app'],
    logLevel: 'warn',
  });
});

test.each([
  [{ PORT: 'eighty' }, 'PORT must be a number from 0 to 65535.'],
  [{ ADMIN_API_KEY: 'short' }, 'ADMIN_API_KEY must be at least 32 characters'],
  [{ PUBLIC_URL: 'chat.example.com' }, 'PUBLIC_URL must be an address that starts with http'],
  [{ PUBLIC_URL: 'https://example.com/chat' }, 'PUBLIC_URL must be an address with no path.'],
  [{ ALLOWED_HOSTS: 'http://nas.local' }, 'ALLOWED_HOSTS must be host names'],
  [{ DEFAULT_MODEL: 'gpt-5' }, 'DEFAULT_MODEL must be provider/model'],
  [{ DATABASE_URL: 'postgresql://localhost/threadkeep' }, 'DATABASE_URL needs APP_SECRET'],
  [
    { DATA_DIR: path.join(import.meta.filename, 'data') },
    'Set DATA_DIR to a directory that you can write to',
  ],
])('%o is rejected in one line', (settings, message) => {
  expect(() => loadConfig({ DATA_DIR, ...settings })).toThrow(message);
});

test('the manual lists every setting', () => {
  const manual = fs.readFileSync(new URL('../../docs/settings.md', import.meta.url), 'utf8');
  expect(Object.keys(SETTINGS.shape).filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
});
