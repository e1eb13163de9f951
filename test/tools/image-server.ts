import { Server } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { PNG_BASE64 } from '../support/model-outputs.ts';

const server = new Server({ name: 'images', version: '1' }, { capabilities: { tools: {} } });
server.setRequestHandler('tools/list', () => ({
  tools: [{ name: 'capture', inputSchema: { type: 'object' as const } }],
}));
server.setRequestHandler('tools/call', () => ({
  content: [
    { type: 'text', text: 'The screen:' },
    { type: 'image', mimeType: 'image/png', data: PNG_BASE64 },
  ],
}));
await server.connect(new StdioServerTransport());
