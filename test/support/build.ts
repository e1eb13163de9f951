import { execFileSync } from 'node:child_process';
import { resolvePackagePath } from '../../api/lib/package.ts';

/** Vitest's global set-up: test servers run the build, which starts much faster than the sources. */
export function setup() {
  execFileSync(process.execPath, [resolvePackagePath('scripts/build.js')], { stdio: 'inherit' });
}
