// Scenarios for account-level operations.
import { createApiClient, type Data } from '../../support/api.ts';
import { getSessionCookie, OWNER } from '../../support/server.ts';
import { createHttpExecutor, createUser, importFile, uploadFile } from '../client.ts';
import { generateText, WORDS } from '../workload.ts';
import { writeSmallChatFile } from './account.ts';
import { TOOL } from './chat-scenarios.ts';
import { FULL_RESULT, type Probe, type Scenario } from './probe.ts';

const LIST = 'nodes { id title updatedAt messageCount } pageInfo { hasNextPage }';
const PLAIN_QUERIES = [
  'accountExportUrl(format: THREADKEEP)',
  'canTranscribe',
  'characters(first: 20) { nodes { id name blurb } }',
  'defaultModel',
  'deletedConversations(first: 20) { nodes { id title messageCount } }',
  'imports(first: 1) { nodes { status addedCount updatedCount unchangedCount skippedCount characterCount lorebookCount problemCount } }',
  'modelPrices { model }',
  'models { id }',
  'persona { name }',
  'providers { name }',
  'shares(first: 20) { nodes { title messageCount conversation { id } } }',
  'tags',
  'nodes(ids: []) { id }',
  'toolServers { name connected }',
  'tools { name }',
  'users(first: 1) { nodes { email } }',
  'viewer { email signIns { id } }',
];
const FILTERS = [
  '',
  'pinned: true',
  'pinned: false',
  'archived: true',
  'tag: "kept"',
  'tag: "no such tag"',
  'tags: ["kept", "no such tag"]',
  'metadata: { plan: "none" }',
  'createdSince: "2020-01-01T00:00:00Z"',
  'workspace: "/none"',
  'title: "notes"',
  'title: "no such title"',
];

async function queryLists({ timeQuery, importId }: Probe) {
  for (const query of PLAIN_QUERIES) await timeQuery(`{ ${query} }`);
  for (const quota of ['conversationQuota', 'storageQuota', 'tokenQuota'])
    await timeQuery(`{ viewer { ${quota} { used } } }`, {}, quota);
  await timeQuery('{ viewer { apiKeys { id } } }', {}, `apiKeys, ${FULL_RESULT}`);
  await timeQuery('{ characters(first: 20, search: "no such name") { nodes { id } } }', {}, 'no such name');
  for (const field of ['conversations', 'problems'])
    await timeQuery(
      `query ($importId: ID!) { node(id: $importId) { ... on Import { ${field}(first: 10) { edges { cursor } } } } }`,
      { importId },
      `an import's ${field}`,
    );
  for (const filter of FILTERS)
    await timeQuery(`{ conversations(first: 20, filter: { ${filter} }) { ${LIST} } }`, {}, filter);
  for (const [kind, word] of Object.entries(WORDS))
    await timeQuery(
      'query ($word: String!) { search(query: $word, first: 4) { nodes { snippet message { id } } } }',
      { word },
      kind,
    );
  for (const dimension of ['DAY', 'MODEL', 'USER', 'CONVERSATION'])
    await timeQuery(
      `{ usage(first: 2, groupBy: [${dimension}]) { nodes { requests cost } } }`,
      {},
      `by ${dimension}`,
    );
}

async function createAndImport({
  timeQuery,
  timeMutation,
  timeOperation,
  socket,
  server,
  firstCursor,
}: Probe) {
  const startCursor = await timeQuery('{ eventCursor }');
  await timeMutation('createConversation', { title: generateText(30) });
  const events = 'subscription ($after: String) { events(after: $after) { kind conversation { title } } }';
  await timeOperation('events', () => socket.first(events, { after: startCursor }), 'the newest');
  await timeOperation('events', () => socket.first(events, { after: firstCursor }), 'the oldest');
  const path = await writeSmallChatFile();
  await timeOperation('importConversations', () => importFile(server.url, path), 'from upload to DONE');
}

async function manageCharacters({ timeQuery, timeMutation, timeGet, server }: Probe) {
  const card = { name: 'Spare', description: generateText(1000) };
  const { character } = await timeMutation('createCharacter', { card }, 'character { id }');
  const characterId = character.id;
  await timeMutation('updateCharacter', { characterId, card: { greeting: generateText(300) } });
  const { exportUrl } = await timeQuery(
    'query ($characterId: ID!) { character(id: $characterId) { card { description } exportUrl(format: JSON) } }',
    { characterId },
  );
  const fileId = await uploadFile(
    server.url,
    'card.json',
    await timeGet('/export/characters/:id', exportUrl),
  );
  await timeMutation('importCharacter', { fileId });
  await timeMutation('setPersona', { name: 'Me', description: generateText(300) });
  await timeMutation('startCharacterConversation', { characterId });
  await timeMutation('deleteCharacter', { characterId });
}

async function manageSettings({ timeMutation, server }: Probe) {
  const model = 'openai/other';
  await timeMutation('saveProvider', { name: 'spare', kind: 'OPENAI', baseUrl: server.model.url });
  await timeMutation('deleteProvider', { name: 'spare' });
  await timeMutation('setDefaultModel', { model: 'openai/scripted' });
  await timeMutation('setModelLimits', { model, contextWindow: 100_000 });
  await timeMutation('setModelPrice', { model, input: 1, output: 2 });
  await timeMutation('removeModelPrice', { model });
  for (const isAlwaysAllowed of [true, false])
    await timeMutation('allowTool', { name: TOOL, always: isAlwaysAllowed });
  const { apiKey } = await timeMutation('createApiKey', { name: 'Spare', scopes: ['READ'] }, 'apiKey { id }');
  await timeMutation('revokeApiKey', { apiKeyId: apiKey.id });
}

async function manageWebhooks({ timeQuery, timeMutation }: Probe) {
  const [{ url, deliveries }] = await timeQuery(
    '{ webhooks { url deliveries(first: 20) { nodes { id status } } } }',
  );
  await timeQuery(
    '{ webhooks { deliveries(first: 20, status: FAILED) { nodes { id } } } }',
    {},
    'failed deliveries',
  );
  await timeMutation('redeliverWebhook', { deliveryId: deliveries.nodes.at(-1).id });
  const webhookId = (await timeMutation('createWebhook', { url }, 'webhook { id }')).webhook.id;
  await timeMutation('updateWebhook', { webhookId, name: 'Spare' });
  await timeMutation('rotateWebhookSecret', { webhookId });
  await timeMutation('deleteWebhook', { webhookId });
}

async function manageUsers({ timeQuery, timeMutation, timeOperation, run, server }: Probe) {
  const asOwner = createHttpExecutor(server.url, { cookie: await server.signIn() });
  const { userId, email } = await timeOperation('createUser', () => createUser(run));
  const { password } = OWNER;
  await timeMutation('updateUser', { userId, name: 'Renamed' });
  await timeMutation('setUserPassword', { userId, password }, undefined, asOwner);
  await timeMutation('grantTool', { userId, name: TOOL });
  await timeQuery('query ($userId: ID!) { grantedTools(userId: $userId) }', { userId });
  await timeMutation('revokeTool', { userId, name: TOOL });
  const signedIn = await createApiClient(server.url).post('/auth/sign-in/email', { email, password });
  const asUser = createHttpExecutor(server.url, { cookie: getSessionCookie(signedIn) });
  await timeMutation(
    'changePassword',
    { currentPassword: password, newPassword: `${password}, again` },
    undefined,
    asUser,
  );
  const { viewer }: Data = await asUser('{ viewer { signIns { id } } }');
  await timeMutation('endSignIn', { signInId: viewer.signIns[0].id }, undefined, asUser);
  await timeMutation('deleteUser', { userId });
}

export const ACCOUNT_SCENARIOS: Scenario[] = [
  ...[queryLists, createAndImport, manageCharacters, manageSettings, manageWebhooks].map((execute) => ({
    execute,
  })),
  { execute: manageUsers, rounds: 3 },
];
