import { spawn, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { waitUntil } from '../../support/api.ts';

/**
 * Manages a peer's server process, which is killed when this process exits. It logs to a file in
 * `options.cwd`.
 */
export function createPeerProcess(
  [program, ...args]: string[],
  options: SpawnOptions & { cwd: string },
  readyUrl: string,
  headers: Record<string, string> = {},
) {
  const logPath = join(options.cwd, 'output.log');
  let child: ChildProcess | undefined;
  process.once('exit', () => child?.kill('SIGKILL'));

  async function isReady() {
    if (child!.exitCode !== null)
      throw new Error(`${program} did not start:\n${readFileSync(logPath, 'utf8')}`);
    // The timeout is needed because opencode never responds to a request that arrives during startup.
    const response = await fetch(readyUrl, { headers, signal: AbortSignal.timeout(200) }).catch(
      () => undefined,
    );
    return response?.ok;
  }

  return {
    getPid: () => child!.pid!,
    async start() {
      const output = openSync(logPath, 'w');
      child = spawn(program!, args, { ...options, stdio: ['ignore', output, output] });
      closeSync(output);
      await waitUntil(isReady, 300_000);
    },
    async stop() {
      child!.kill();
      await once(child!, 'exit');
    },
  };
}
