// Passed to `node --import`: records the statements of a server or command that runs the build.
import { registerHooks } from 'node:module';

const OPEN_MODULE_URL = import.meta.resolve('../../dist/api/db/open.js');
const WRAPPER_SOURCE = `
  import * as original from './open.js?original';
  import { RoundTrip } from './round-trip.js';
  import { installRecorder } from ${JSON.stringify(import.meta.resolve('./recorder.ts'))};
  export * from './open.js?original';
  export const { openDatabase, openConfiguredDatabase } = installRecorder(original, RoundTrip);`;

const hooks = registerHooks({
  load(url, context, loadNext) {
    if (url !== OPEN_MODULE_URL) return loadNext(url, context);
    // A registered hook slows every later import.
    hooks.deregister();
    return { format: 'module', source: WRAPPER_SOURCE, shortCircuit: true };
  },
});
