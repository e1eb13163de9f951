// An MCP server whose tool has exactly one valid input, so that llama.cpp's grammar determines the whole call.
import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

serveStdio(() => {
  const server = new McpServer({ name: 'math', version: '1' });
  server.registerTool('double', { inputSchema: z.strictObject({ value: z.literal(21) }) }, ({ value }) => ({
    content: [{ type: 'text', text: String(2 * value) }],
  }));
  return server;
});
