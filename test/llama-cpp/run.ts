// Runs Threadkeep against a real llama.cpp server, on its OpenAI and Anthropic protocols.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { program } from 'commander';
import { waitUntil } from '../support/api.ts';
import { createTempDirectory } from '../support/databases.ts';
import { startTestServer } from '../support/server.ts';
import { MODEL_ALIAS, startLlamaServer } from './llama-server.ts';
import { SCENARIOS } from './scenarios.ts';

program
  .name('npm run test:llama --')
  .argument('<GGUF_FILE>', 'The model to load')
  .option('--server <PATH>', 'The llama-server executable', 'llama-server')
  .parse();
// The process's exit handlers stop the servers and delete their data.
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));

const llama = await startLlamaServer(program.opts().server, program.args[0]);
const mcpConfigFile = join(createTempDirectory('mcp'), 'mcp.json');
const math = { command: process.execPath, args: [join(import.meta.dirname, 'tool-server.ts')] };
writeFileSync(mcpConfigFile, JSON.stringify({ mcpServers: { math } }));
const server = await startTestServer({
  settings: { OPENAI_BASE_URL: llama.url, ANTHROPIC_BASE_URL: llama.url, MCP_CONFIG: mcpConfigFile },
});
await waitUntil(async () => (await server.api.query('{ tools { name } }')).tools.length > 0);

for (const provider of ['openai', 'anthropic']) {
  for (const [name, runScenario] of Object.entries(SCENARIOS)) {
    try {
      await runScenario({ api: server.api, llama, model: `${provider}/${MODEL_ALIAS}` });
      console.log(`ok      ${provider}: ${name}`);
    } catch (error) {
      console.log(`failed  ${provider}: ${name}: ${(error as Error).message}`);
      process.exitCode = 1;
    }
  }
}
await server.kill('SIGTERM');
process.exit();
