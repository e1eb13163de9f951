// The HTTP routes. Those that export one conversation or character are timed along with it.
import { createApiClient } from '../../support/api.ts';
import { getSessionCookie, OWNER } from '../../support/server.ts';
import { ADMIN_HEADERS, createHttpExecutor, requestText, uploadFile } from '../client.ts';
import { generateText } from '../workload.ts';
import { FULL_RESULT, type Probe, type Scenario } from './probe.ts';

const PLAIN_ROUTES = ['/healthz', '/threadkeep.user.js', '/auth/status', '/metrics', '/v1/models'];

function timePost({ timeOperation, server }: Probe, path: string, body: object, cookie?: string) {
  return timeOperation(`POST ${path}`, async () => {
    const response = await createApiClient(server.url, { cookie }).post(path, body);
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return response;
  });
}

function setUpOwner(probe: Probe) {
  return timePost(probe, '/auth/setup', { ...OWNER, token: probe.server.setupToken });
}

async function signInAndOut(probe: Probe) {
  await timePost(
    probe,
    '/auth/sign-out',
    {},
    getSessionCookie(await timePost(probe, '/auth/sign-in/email', OWNER)),
  );
}

async function fetchRoutes({ timeGet, timeOperation, run, server }: Probe) {
  for (const route of PLAIN_ROUTES) await timeGet(route);
  await timeGet('/*', '/');
  await timeGet('/v1/models/*', '/v1/models/openai/scripted');
  await timeGet('/graphql', '/graphql?query={eventCursor}');
  const { shares } = await timeOperation('POST /graphql', () =>
    run('{ shares(first: 1) { nodes { url } } }'),
  );
  const token = shares.nodes[0].url.split('/').at(-1);
  for (const prefix of ['share', 'shares']) await timeGet(`/${prefix}/:token`, `/${prefix}/${token}`);
  const fileId = await timeOperation('POST /files', () =>
    uploadFile(server.url, 'notes.txt', generateText(1000)),
  );
  await timeGet('/files/:id', `/files/${fileId}`);
}

async function callModels({ timeOperation, server }: Probe) {
  const messages = [{ role: 'user', content: generateText(300) }];
  for (const [path, type, body] of [
    ['/transcriptions', 'audio/wav', 'sound'],
    ['/v1/chat/completions', 'application/json', JSON.stringify({ model: 'openai/scripted', messages })],
  ] as const)
    await timeOperation(`POST ${path}`, () =>
      requestText(server.url + path, 'POST', { ...ADMIN_HEADERS, 'content-type': type }, body),
    );
}

async function linkIdentity({ timeOperation, server, oidcProvider }: Probe) {
  const options = { cookie: await server.signIn(), link: true };
  const { cookie } = await timeOperation(
    ['GET /auth/oidc/callback', 'POST /auth/oidc/start'],
    () => oidcProvider.followFlow(server.url, OWNER.email, options),
    'with the rest of the flow',
  );
  await timeOperation('removeOidcLink', () =>
    createHttpExecutor(server.url, { cookie })('mutation { removeOidcLink { __typename } }'),
  );
}

export const ROUTE_SCENARIOS: Scenario[] = [
  { execute: setUpOwner, rounds: 1 },
  { execute: signInAndOut, rounds: 3 },
  { execute: fetchRoutes },
  { execute: callModels },
  { execute: linkIdentity, rounds: 3 },
];
export const EXPORT_SCENARIO: Scenario = {
  execute: ({ timeGet }) => timeGet('/export'),
  rounds: 1,
  detail: FULL_RESULT,
};
