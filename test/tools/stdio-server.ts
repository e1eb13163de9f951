import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { createMcpServer } from './mcp-server.ts';

await createMcpServer(process.env.JOURNAL!).connect(new StdioServerTransport());
