import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { expect, onTestFinished, test } from 'vitest';
import { resolvePackagePath } from '../../api/lib/package.ts';
import { connectToMcpServer } from '../../api/tools/connect.ts';
import { createTempDirectory } from '../support/databases.ts';
import { createMcpServer } from './mcp-server.ts';

const journal = `${createTempDirectory('mcp')}/journal`;

async function connectAndAdd(settings: object) {
  const client = await connectToMcpServer(
    { name: 'test', ...settings },
    () => {},
    new AbortController().signal,
  );
  onTestFinished(() => client.close());
  await client.listTools();
  const { content } = await client.callTool({ name: 'add', arguments: { a: 2, b: 3 } });
  return { version: client.getNegotiatedProtocolVersion(), sum: content[0].text };
}

test.each([
  ['modern-stdio-server.ts', /^2026-07-28$/],
  ['stdio-server.ts', /^2025-/],
])('%s connects with protocol %s', async (file, expectedVersion) => {
  const args = [resolvePackagePath(`test/tools/${file}`)];
  const result = await connectAndAdd({ command: process.execPath, args, env: { JOURNAL: journal } });
  expect(result).toEqual({ version: expect.stringMatching(expectedVersion), sum: '5' });
});

test('an HTTP server that speaks only protocol 2026-07-28 connects', async () => {
  const handler = createMcpHandler(() => createMcpServer(journal), { legacy: 'reject' });
  async function handleRequest(request: IncomingMessage, response: ServerResponse) {
    const { method, headers } = request;
    const body = (await readText(request)) || undefined;
    const result = await handler.fetch(new Request(url, { method, headers, body }));
    response.writeHead(result.status, Object.fromEntries(result.headers)).end(await result.text());
  }
  const server = createServer((request, response) => void handleRequest(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}/mcp`;
  expect(await connectAndAdd({ url })).toEqual({ version: '2026-07-28', sum: '5' });
});
