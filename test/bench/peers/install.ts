import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export const VERSIONS = {
  sillytavern: '1.19.0',
  'opencode-ai': '1.19.6',
  '@mastra/core': '1.90.0',
  '@mastra/hono': '1.7.9',
  '@mastra/memory': '1.41.2',
  '@mastra/pg': '1.27.1',
  '@hono/node-server': '2.2.1',
  hono: '4.13.30',
};

function isInstalled(directory: string, name: string, version: string) {
  const manifest = join(directory, 'node_modules', name, 'package.json');
  return existsSync(manifest) && JSON.parse(readFileSync(manifest, 'utf8')).version === version;
}

/** Installs the peers in `directory`, unless they are there. None of their install scripts runs. */
export function installPeers(directory: string) {
  const requiredVersions = Object.entries(VERSIONS);
  if (requiredVersions.every(([name, version]) => isInstalled(directory, name, version))) return;
  mkdirSync(directory, { recursive: true });
  const packages = requiredVersions.map(([name, version]) => `${name}@${version}`);
  const flags = ['--prefix', directory, '--ignore-scripts', '--no-audit', '--no-fund', '--save-exact'];
  execFileSync('npm', ['install', ...flags, ...packages], { cwd: directory, stdio: ['ignore', 2, 2] });
}
