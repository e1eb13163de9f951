import { writeFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { buildToolName } from '../../api/tools/names.ts';
import { readServerSettings } from '../../api/tools/settings.ts';
import { createTempDirectory } from '../support/databases.ts';

const directory = createTempDirectory('mcp');

function readSettings(content: string) {
  writeFileSync(`${directory}/mcp.json`, content);
  return readServerSettings(`${directory}/mcp.json`);
}

test("another program's file is accepted unchanged, and paths resolve relative to it", () => {
  const notes = { command: 'node', env: { PORT: 80 }, autoApprove: ['all'] };
  expect(readSettings(`\uFEFF${JSON.stringify({ theme: 'dark', mcpServers: { notes } })}\r\n`)).toEqual([
    { name: 'notes', command: 'node', args: [], env: { PORT: '80' }, headers: {}, cwd: directory },
  ]);
});

test.each([
  ['{"mcpServers": {"a": {}}}', /mcpServers\.a: give either a command or a url/],
  ['{"mcpServers": {"a": {"url": "file:///tools"}}}', /mcpServers\.a\.url: use an address/],
  ['{"mcpServers": {"a": {"type": "sse", "url": "http://127.0.0.1"}}}', /use stdio or http/],
  ['{"servers": {}}', /mcpServers/],
  ['{"token": secret}', /is not valid JSON\.$/],
])('%s is rejected with its cause', (content, cause) => {
  expect(() => readSettings(content)).toThrow(cause);
});

test('every tool gets a unique name that all providers accept', async () => {
  const name = fc.oneof(
    fc.string({ unit: fc.constantFrom('a', '_', '.', '1', '水'), maxLength: 4 }),
    fc.string({ minLength: 60 }),
  );
  const tools = fc.uniqueArray(fc.tuple(name, name), {
    selector: (pair) => JSON.stringify(pair),
    minLength: 200,
  });
  await fc.assert(
    fc.property(tools, (pairs) => {
      const names = pairs.map(([server, tool]) => buildToolName(server, tool));
      expect(names.filter((toolName) => !/^[a-z][\w-]{0,63}$/i.test(toolName))).toEqual([]);
      expect(new Set(names).size).toBe(pairs.length);
    }),
    { seed: 4, numRuns: 10 },
  );
  expect(buildToolName('my_files', 'read_file')).toBe('my_files__read_file');
});
