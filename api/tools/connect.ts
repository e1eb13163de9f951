// This module is imported lazily, so that the SDK is loaded only if a server is configured.
import { Client, StreamableHTTPClientTransport, type Transport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { VERSION } from '../lib/package.ts';
import type { ServerSettings } from './settings.ts';

/** `npx` and `uvx` may first have to download the server. */
const CONNECT_TIMEOUT_MS = 120_000;
/** Some stdio servers of earlier protocol versions never answer the version probe. */
const STDIO_PROBE_TIMEOUT_MS = 5000;
const MAX_STDERR_LENGTH = 500;

function createTransport(settings: ServerSettings, onStderr: (text: string) => void): Transport {
  const { command, args, env, cwd, url, headers } = settings;
  if (url) return new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } });
  // Besides `env`, the child process inherits only the SDK's allow-listed variables, such as PATH and HOME.
  const transport = new StdioClientTransport({ command: command!, args, env, cwd, stderr: 'pipe' });
  transport.stderr?.on('data', (bytes: Buffer) => onStderr(bytes.toString()));
  return transport;
}

export async function connectToMcpServer(
  settings: ServerSettings,
  onToolsChanged: () => void,
  signal: AbortSignal,
): Promise<Client> {
  signal.throwIfAborted();
  const client = new Client(
    { name: 'threadkeep', version: VERSION },
    {
      versionNegotiation: {
        mode: 'auto',
        probe: { timeoutMs: settings.url ? CONNECT_TIMEOUT_MS : STDIO_PROBE_TIMEOUT_MS },
      },
      // From protocol 2026-07-28, a server sends this notification only to clients that subscribe to it.
      listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged: onToolsChanged } },
    },
  );
  // Earlier servers may send the notification without declaring the capability.
  client.setNotificationHandler('notifications/tools/list_changed', onToolsChanged);
  let stderrTail = '';
  const transport = createTransport(settings, (text) => {
    stderrTail = (stderrTail + text).slice(-MAX_STDERR_LENGTH);
  });
  try {
    await client.connect(transport, { timeout: CONNECT_TIMEOUT_MS, signal });
    return client;
  } catch (cause) {
    await transport.close();
    throw new Error(`${(cause as Error).message}\n${stderrTail}`.trim(), { cause });
  }
}
