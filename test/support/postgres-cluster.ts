import { execFile, execFileSync, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, existsSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';

const binDirectory = spawnSync('pg_config', ['--bindir'], { encoding: 'utf8' }).stdout?.trim() ?? '';
export const isPostgresInstalled = binDirectory !== '' && existsSync(join(binDirectory, 'initdb'));

const locale = process.platform === 'linux' ? 'C.UTF-8' : 'en_US.UTF-8';

/** PostgreSQL cannot run as root, so under root the cluster runs as `nobody`. */
function getClusterOwner() {
  if (process.getuid?.() !== 0) return undefined;
  const readId = (flag: string) => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  return { uid: readId('-u'), gid: readId('-g') };
}

export async function findFreePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

export function stopCluster(directory: string) {
  if (!existsSync(join(directory, 'data', 'postmaster.pid'))) return;
  spawnSync(join(binDirectory, 'pg_ctl'), ['stop', '-D', 'data', '-m', 'immediate'], {
    cwd: directory,
    ...getClusterOwner(),
  });
}

/** Runs one statement on a new connection to `url`, and returns the rows. */
export async function queryAt(url: string, text: string, values?: unknown[]) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(text, values).finally(() => client.end())).rows;
}

/** Creates an empty database in the cluster at `url`, and returns its URL. */
export async function createDatabase(url: string, options = '') {
  const name = `test_${randomUUID().replaceAll('-', '')}`;
  await queryAt(url, `CREATE DATABASE ${name} ${options}`);
  return new URL(name, url).href;
}

/** Ends every other connection to the database at `url`. */
export function dropConnections(url: string) {
  return queryAt(
    url,
    `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
     WHERE datname = current_database() AND pid <> pg_backend_pid()`,
  );
}

export interface PostgresCluster {
  /** The URL of an empty database. */
  url: string;
  start(): Promise<void>;
  /** The mode 'immediate' simulates a crash. */
  stop(mode?: 'fast' | 'immediate'): Promise<void>;
  restart(mode?: 'fast' | 'immediate'): Promise<void>;
}

export async function createCluster(
  directory: string,
  { fsync }: { fsync: boolean },
): Promise<PostgresCluster> {
  if (!isPostgresInstalled)
    throw new Error('PostgreSQL is not installed: `pg_config --bindir` must contain initdb.');
  const owner = getClusterOwner();
  if (owner) chownSync(directory, owner.uid, owner.gid);
  async function runProgram(program: string, ...args: string[]) {
    await promisify(execFile)(join(binDirectory, program), [...args, '-D', 'data'], {
      cwd: directory,
      ...owner,
    });
  }

  await runProgram(
    'initdb',
    '--username=postgres',
    '--auth=trust',
    '--encoding=UTF8',
    `--locale=${locale}`,
    '--no-sync',
  );
  const port = await findFreePort();
  const options = `-p ${port} -h 127.0.0.1 -k '' -N 200 -c fsync=${fsync}`;
  const startServer = () => runProgram('pg_ctl', 'start', '-l', 'log', '-o', options);
  const stopServer = (mode = 'fast') => runProgram('pg_ctl', 'stop', '-m', mode);
  await startServer();
  return {
    url: `postgresql://postgres@127.0.0.1:${port}/postgres`,
    start: startServer,
    stop: stopServer,
    restart: (mode) => stopServer(mode).then(startServer),
  };
}
