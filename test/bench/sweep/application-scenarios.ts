// Scenarios for assistants, end users, application tools and ratings.
import type { Data } from '../../support/api.ts';
import { connectSocket, createHttpExecutor, mutate, toBearerHeader } from '../client.ts';
import { buildToolPrompt, CLIENT_TOOL, HTTP_TOOL } from '../tool-calls.ts';
import { generateText, WORDS } from '../workload.ts';
import { FREQUENT_END_USER, WORKSPACE } from './feature-data.ts';
import { FULL_RESULT, type Probe, type Scenario } from './probe.ts';
import { timeToolCall, timeTurn } from './turns.ts';

async function manageAssistants({ timeQuery, timeMutation, assistantId: usedId }: Probe) {
  await timeQuery('{ assistants(first: 10) { nodes { name instructions } } }');
  await timeQuery('query ($usedId: ID!) { assistant(id: $usedId) { instructions tools { name } } }', {
    usedId,
  });
  await timeMutation('updateAssistant', { assistantId: usedId, instructions: generateText(1000) });
  for (const isPublished of [true, false])
    await timeMutation('setAssistantPublished', { assistantId: usedId, published: isPublished });
  await timeMutation('rotateToolSecret', { assistantId: usedId });
  const { assistant } = await timeMutation('createAssistant', { name: 'Spare' }, 'assistant { id }');
  await timeMutation('deleteAssistant', { assistantId: assistant.id });
}

async function manageEndUsers({ timeQuery, timeMutation, assistantId }: Probe) {
  const externalId = 'spare';
  await timeMutation('createEndUserToken', { externalId, assistantId });
  await timeMutation('createContextToken', { externalId, context: 'Order 42 has shipped.' });
  await timeMutation('updateEndUser', { externalId, requestsPerMinute: 60 });
  await timeMutation('updateApplicationLimits', { tokensPerMonth: 1e8, totalTokensPerMonth: 1e9 });
  await timeQuery('{ applicationLimits { totalTokensUsed } }');
  await timeQuery('{ endUsers(first: 20) { nodes { externalId tokensUsed } } }');
  await timeQuery(
    `{ endUser(externalId: "${FREQUENT_END_USER}") { tokensUsed exportUrl(format: THREADKEEP) } }`,
  );
  for (const [detail, filter] of Object.entries({
    'of an assistant': `assistantId: "${assistantId}"`,
    'of an end user': `externalId: "${FREQUENT_END_USER}"`,
    'of an end user with none': `externalId: "${externalId}"`,
    'of any end user': 'hasEndUser: true',
    'of no end user': 'hasEndUser: false',
  }))
    await timeQuery(`{ conversations(first: 20, filter: { ${filter} }) { nodes { title } } }`, {}, detail);
  await timeMutation('deleteEndUser', { externalId });
}

async function actAsEndUser(probe: Probe) {
  const { run, server, assistantId, timeOperation } = probe;
  const input = { externalId: FREQUENT_END_USER, assistantId };
  const credential = toBearerHeader((await mutate(run, 'createEndUserToken', input, 'token')).token);
  const asEndUser = createHttpExecutor(server.url, credential);
  await timeOperation('conversations', () => asEndUser('{ conversations(first: 20) { nodes { title } } }'));
  const socket = await connectSocket(server.url, credential);
  const { eventCursor } = await asEndUser('{ eventCursor }');
  await timeTurn(probe, { text: generateText(100) }, 'a new conversation', asEndUser);
  await timeOperation('events', () =>
    socket.first('subscription ($after: String) { events(after: $after) { kind } }', { after: eventCursor }),
  );
  socket.close();
  const newConversation = { externalId: FREQUENT_END_USER, workspace: WORKSPACE };
  await timeTurn(
    probe,
    { assistantId, newConversation, text: `${WORDS.common} ${generateText(100)}` },
    'with recall',
  );
}

async function callApplicationTools(probe: Probe) {
  const { run, assistantId, timeMutation, waitUntilEnded } = probe;
  await timeToolCall(probe, { assistantId }, HTTP_TOOL);
  const swipe = await timeTurn(
    probe,
    { assistantId, text: buildToolPrompt(CLIENT_TOOL) },
    `calling ${CLIENT_TOOL}`,
    run,
  );
  await waitUntilEnded(
    await timeMutation('submitToolResult', { partId: swipe.parts[0].id, output: 'Yes' }, 'reply { id }'),
  );
}

async function queryRatings({ timeQuery, assistantId }: Probe) {
  const queries: Record<string, Data> = {
    newest: {},
    'the oldest, which are BAD': { rating: 'BAD' },
    'with a comment': { filter: { hasComment: true } },
    'of an assistant with none': { filter: { assistantId } },
    'of an end user with none': { filter: { externalId: FREQUENT_END_USER } },
    'of a model with none': { filter: { model: 'openai/other' } },
  };
  const query = `query ($rating: Rating, $filter: RatingFilter) {
    ratedSwipes(first: 5, rating: $rating, filter: $filter) { nodes { rating text } } }`;
  for (const [detail, variables] of Object.entries(queries)) await timeQuery(query, variables, detail);
  await timeQuery('{ ratingCounts { good bad } }');
}

export const APPLICATION_SCENARIOS: Scenario[] = [
  ...[manageAssistants, manageEndUsers, callApplicationTools, queryRatings].map((execute) => ({ execute })),
  { execute: actAsEndUser, detail: 'for an end user' },
  { execute: ({ timeGet }) => timeGet('/export/preferences'), detail: FULL_RESULT, rounds: 3 },
];
