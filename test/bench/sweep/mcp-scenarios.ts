// Scenarios for the MCP server.
import { callMcpTool } from '../client.ts';
import { generateText, WORDS } from '../workload.ts';
import type { Chat } from './account.ts';
import { toMcpSubject } from './coverage.ts';
import type { Probe, Scenario } from './probe.ts';

function timeMcpTool({ timeOperation, server }: Probe, name: string, input: object, detail?: string) {
  return timeOperation([toMcpSubject(name), 'POST /mcp'], () => callMcpTool(server.url, name, input), detail);
}

async function callAccountTools(probe: Probe) {
  await timeMcpTool(probe, 'list_conversations', {});
  await timeMcpTool(probe, 'search_history', { query: WORDS.common, limit: 4 });
  await timeMcpTool(probe, 'save_conversation', { messages: [{ role: 'USER', text: generateText(300) }] });
  await probe.timeOperation('GET /mcp', async () => (await probe.server.api.fetch('/mcp')).text());
}

export async function readChatOverMcp(probe: Probe, { id: conversationId, replyId }: Chat) {
  await timeMcpTool(probe, 'read_messages', { conversationId }, 'newest');
  await timeMcpTool(probe, 'read_messages', { conversationId, around: replyId }, 'around one');
  const query = 'query ($replyId: ID!) { node(id: $replyId) { ... on Message { selectedSwipe { id } } } }';
  const { node } = await probe.run(query, { replyId });
  await timeMcpTool(probe, 'read_message_text', { swipeId: node.selectedSwipe.id });
}

export const MCP_SCENARIO: Scenario = { execute: callAccountTools };
