import { readFile } from 'node:fs/promises';
import { resolvePackagePath } from '../../lib/package.ts';
import type { Route } from '../http/route.ts';

/** Userscript managers offer to install any URL that ends in `.user.js`. */
export const userscriptRoute: Route = {
  method: 'GET',
  path: '/threadkeep.user.js',
  access: 'public',
  async handle({ response }) {
    const script = await readFile(resolvePackagePath('userscript/threadkeep.user.js'));
    response.writeHead(200, { 'content-type': 'text/javascript; charset=utf-8' }).end(script);
  },
};
