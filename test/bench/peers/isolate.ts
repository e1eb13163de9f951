// The peers contact external hosts by default, so the benchmark runs in a network namespace with only
// loopback.
import { spawnSync } from 'node:child_process';
import { networkInterfaces } from 'node:os';

// Non-root users need a user namespace. They keep their uid, because PostgreSQL cannot run as root.
const userNamespaceFlags = process.getuid?.() === 0 ? [] : ['--user', '--map-current-user', '--keep-caps'];
const UNSHARE = [...userNamespaceFlags, '--net', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];

/** Returns the reason that the benchmark cannot run on this machine, or undefined if it can. */
export function findUnsupportedReason() {
  if (spawnSync('rg', ['--version']).status !== 0) return 'opencode needs ripgrep (rg) on PATH.';
  const { status, stderr, error } = spawnSync('unshare', [...UNSHARE, 'true'], { encoding: 'utf8' });
  if (status === 0) return undefined;
  return `The peers run only in a network namespace, which needs Linux, unshare, ip, and either root or unprivileged user namespaces. Making one failed: ${error?.message ?? stderr.trim()}`;
}

/** Runs a script in a new network namespace that has only loopback, and returns its exit code. */
export function runIsolated(script: string, args: string[]) {
  const command = [process.execPath, ...process.execArgv, script, ...args];
  return spawnSync('unshare', [...UNSHARE, ...command], { stdio: 'inherit' }).status ?? 1;
}

export function assertIsolated() {
  if (Object.keys(networkInterfaces()).join() !== 'lo')
    throw new Error('The peers may not start where there is a network. Use `npm run bench:peers`.');
}
