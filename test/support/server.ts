import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { resolvePackagePath } from '../../api/lib/package.ts';
import { RECORDS_VARIABLE } from '../row-types/records.ts';
import { createApiClient, waitUntil, type ApiClient } from './api.ts';
import {
  createDataDir,
  createMigratedPostgresDatabase,
  createTempDirectory,
  type DatabaseKind,
} from './databases.ts';
import { startModelServer, type ModelServer } from './model-server.ts';
import { SHORT_LIVED_PROCESS_FLAGS } from './node-flags.ts';
import { getRunDirectory } from './run-directory.ts';

export const ADMIN_KEY = 'the-admin-key-of-the-tests-0123456789';
export const OWNER = { email: 'owner@example.com', name: 'Owner', password: 'a password for tests' };

const CLI_PATH = resolvePackagePath('dist/api/main.js');
const RECORDER_PRELOAD_URL = new URL('../row-types/preload.ts', import.meta.url).href;

/** Environment variables. An undefined value leaves the variable unset. */
export type Settings = Record<string, string | undefined>;

export interface CommandResult {
  code: number | null;
  /** Standard output and standard error together. */
  output: string;
}

/** Spawns the built CLI with an empty HOME, which isolates it from the developer's settings and data. */
function spawnCommand(
  args: string[],
  settings: Settings,
  { cwd = createTempDirectory('home'), cliPath = CLI_PATH },
) {
  const recordsDirectory = process.env[RECORDS_VARIABLE];
  const env = {
    PATH: process.env.PATH,
    HOME: cwd,
    DATA_DIR: `${cwd}/data`,
    [RECORDS_VARIABLE]: recordsDirectory,
    NODE_COMPILE_CACHE: recordsDirectory && join(getRunDirectory(), 'compile-cache'),
    ...settings,
  };
  const nodeArgs = recordsDirectory ? ['--import', RECORDER_PRELOAD_URL, ...SHORT_LIVED_PROCESS_FLAGS] : [];
  const child = spawn(process.execPath, [...nodeArgs, cliPath, ...args], {
    cwd,
    env,
  });
  const result: CommandResult = { code: null, output: '' };
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => (result.output += text));
  }
  const killChild = () => child.kill('SIGKILL');
  process.once('exit', killChild);
  const exitPromise = once(child, 'close').then(([code]) => {
    process.off('exit', killChild);
    return Object.assign(result, { code });
  });
  return { child, result, ended: exitPromise };
}

/** Runs `threadkeep …args` until it exits. Pass a server's `settings` to operate on that server's data. */
export function runCommand(
  args: string[],
  settings: Settings = {},
  { input = '', cwd = createTempDirectory('home') } = {},
) {
  const { child, ended } = spawnCommand(args, settings, { cwd });
  child.stdin.end(input);
  return ended;
}

export function getSessionCookie(response: Response) {
  return response.headers.getSetCookie()[0]!.split(';')[0]!;
}

export class TestServer {
  url = '';
  /** Authenticated as the owner, with every scope. */
  api!: ApiClient;
  /** A change applies from the next start. */
  readonly settings: Settings;
  /** The scripted model server, which provides the default model. */
  readonly model: ModelServer;
  readonly #cliPath: string;
  #running!: ReturnType<typeof spawnCommand>;

  constructor(settings: Settings, model: ModelServer, cliPath = CLI_PATH) {
    this.#cliPath = cliPath;
    this.settings = settings;
    this.model = model;
  }

  get process(): ChildProcessWithoutNullStreams {
    return this.#running.child;
  }

  /** The server's stdout and stderr since its last start. */
  get output() {
    return this.#running.result.output;
  }

  get setupToken() {
    return this.output.match(/\/setup#token=(\S+)/)?.[1];
  }

  /** Starts the server. After `kill`, it reuses the same port and data. */
  async start() {
    this.#running = spawnCommand(['serve'], this.settings, { cliPath: this.#cliPath });
    this.url = await waitUntil(() => {
      if (this.#running.result.code !== null) throw new Error(`The server did not start:\n${this.output}`);
      return this.output.match(/^Threadkeep is at .*?(http:\/\/127\.0\.0\.1:\d+)\)?$/m)?.[1];
    }, 100_000);
    this.settings.PORT = new URL(this.url).port;
    this.api = createApiClient(this.url, { key: this.settings.ADMIN_API_KEY });
    return this;
  }

  /** Resolves when the process has exited. */
  kill(signal: NodeJS.Signals = 'SIGKILL') {
    this.process.kill(signal);
    return this.#running.ended;
  }

  async restart(signal?: NodeJS.Signals) {
    await this.kill(signal);
    await this.start();
  }

  /** Signs in as OWNER, completing setup first if necessary, and returns a Cookie header value. */
  async signIn() {
    const unauthenticatedClient = createApiClient(this.url);
    if (this.setupToken)
      await unauthenticatedClient.post('/auth/setup', { ...OWNER, token: this.setupToken });
    return getSessionCookie(await unauthenticatedClient.post('/auth/sign-in/email', OWNER));
  }

  /** Stops the server and its model server. */
  async stop() {
    await this.kill();
    await this.model.close();
  }
}

/** Starts the real server in a child process. For a second instance, pass the first one's DATABASE_URL. */
export async function startTestServer({
  database = 'embedded',
  settings = {},
  cliPath,
}: { database?: DatabaseKind; settings?: Settings; cliPath?: string } = {}) {
  const model = await startModelServer();
  const storage =
    database === 'postgres' || settings.DATABASE_URL
      ? {
          DATABASE_URL: settings.DATABASE_URL ?? (await createMigratedPostgresDatabase()),
          APP_SECRET: 'a'.repeat(32),
        }
      : { DATA_DIR: settings.DATA_DIR ?? (await createDataDir()) };
  const defaults = {
    PORT: '0',
    ADMIN_API_KEY: ADMIN_KEY,
    OPENAI_BASE_URL: model.url,
    DEFAULT_MODEL: 'openai/scripted',
  };
  return new TestServer({ ...defaults, ...storage, ...settings }, model, cliPath).start();
}
