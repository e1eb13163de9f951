// `npm start`: builds and then serves in this one process, so that signals reach the server.
import { fileURLToPath } from 'node:url';
import './build.js';

const mainUrl = new URL('../dist/api/main.js', import.meta.url);
// The server relaunches itself with these arguments.
process.argv.splice(1, 1, fileURLToPath(mainUrl), 'serve');
await import(mainUrl.href);
