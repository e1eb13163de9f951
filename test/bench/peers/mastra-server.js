// A Mastra application with one agent and the default memory. It runs beside the peers' node_modules.
import { serve } from '@hono/node-server';
import { Agent } from '@mastra/core/agent';
import { Mastra } from '@mastra/core/mastra';
import { MastraServer } from '@mastra/hono';
import { Memory } from '@mastra/memory';
import { PostgresStore } from '@mastra/pg';
import { Hono } from 'hono';

const { AGENT_ID, DATABASE_URL, MODEL_URL, PORT } = process.env;

const agent = new Agent({
  id: AGENT_ID,
  name: AGENT_ID,
  instructions: 'Answer the user.',
  model: { providerId: 'bench', modelId: 'scripted', url: MODEL_URL, apiKey: 'unused' },
  memory: new Memory(),
});
const storage = new PostgresStore({ id: 'bench', connectionString: DATABASE_URL });
const app = new Hono();
await new MastraServer({ app, mastra: new Mastra({ agents: { [AGENT_ID]: agent }, storage }) }).init();
serve({ fetch: app.fetch, hostname: '127.0.0.1', port: Number(PORT) });
