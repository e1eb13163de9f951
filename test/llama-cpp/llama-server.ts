import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { waitUntil } from '../support/api.ts';

export const MODEL_ALIAS = 'local';
export const CONTEXT_WINDOW = 2048;
const START_TIMEOUT_MS = 300_000;

export interface LlamaServer {
  url: string;
  /** The server's stdout and stderr. */
  output: string;
}

/** Starts `executable` on a free port. It is terminated when this process exits. */
export async function startLlamaServer(executable: string, modelFile: string): Promise<LlamaServer> {
  const options = {
    model: modelFile,
    alias: MODEL_ALIAS,
    host: '127.0.0.1',
    port: 0,
    parallel: 1,
    'ctx-size': CONTEXT_WINDOW,
    'chat-template-file': join(import.meta.dirname, 'chat-template.jinja'),
    // With random weights, this includes the "#" that starts a tool call, but no bytes of invalid UTF-8.
    'top-k': 80,
    'top-p': 1,
    'min-p': 0,
  };
  const child = spawn(
    executable,
    Object.entries(options).flatMap(([name, value]) => [`--${name}`, `${value}`]),
  );
  process.once('exit', () => child.kill());
  const server = { url: '', output: '' };
  child.on('error', (error) => (server.output += error.message));
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (text: string) => (server.output += text));

  server.url = await waitUntil(async () => {
    if (child.exitCode !== null || child.signalCode)
      throw new Error(`${executable} did not start:\n${server.output}`);
    const url = server.output.match(/listening on (http:\/\/127\.0\.0\.1:\d+)\s/)?.[1];
    return url && (await fetch(`${url}/health`)).ok && url;
  }, START_TIMEOUT_MS);
  return server;
}
