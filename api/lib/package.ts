import { createRequire } from 'node:module';
import path from 'node:path';

// A self-reference by package name resolves to the same directory from `api` and from `dist/api`.
const require = createRequire(import.meta.url);
const MANIFEST = 'threadkeep/package.json';

const manifest: { version: string; engines: { node: string } } = require(MANIFEST);

export const VERSION = manifest.version;
export const MIN_NODE_VERSION = parseInt(manifest.engines.node.replace('>=', ''));

export function resolvePackagePath(relative: string): string {
  return path.join(path.dirname(require.resolve(MANIFEST)), relative);
}
