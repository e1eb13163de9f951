// Scenarios for projects, recall, history tools and lorebooks.
import { createConversation, mutate, uploadFile } from '../client.ts';
import { generateText, WORDS } from '../workload.ts';
import { CONTEXT_TOKEN_BUDGET, LORE_KEY, WORKSPACE } from './feature-data.ts';
import { FULL_RESULT, type Probe, type Scenario } from './probe.ts';
import { timeToolCall, timeTurn } from './turns.ts';

const PROJECT_SETTINGS = { workspace: WORKSPACE, contextTokenBudget: CONTEXT_TOKEN_BUDGET };

async function manageProjects({ timeQuery, timeMutation, timeOperation, socket, server, projectId }: Probe) {
  await timeQuery('{ projects(first: 20) { nodes { name workspace } } }');
  const readProject = (fields: string, detail?: string) =>
    timeQuery(`query ($projectId: ID!) { project(id: $projectId) { ${fields} } }`, { projectId }, detail);
  await readProject('name instructions');
  await readProject('documents { name size }', `documents, ${FULL_RESULT}`);
  const list = `{ conversations(first: 20, filter: { workspace: "${WORKSPACE}" }) { nodes { project { name } } } }`;
  await timeQuery(list, {}, 'of a project');
  await timeOperation('projectsChanged', () => socket.first('subscription { projectsChanged }'));
  await timeMutation('updateProject', { projectId, instructions: generateText(500) });
  const fileId = await uploadFile(server.url, 'spare.txt', generateText(10_000));
  await timeMutation('addProjectDocument', { projectId, fileId });
  await timeMutation('removeProjectDocument', { projectId, fileId });
  const { project } = await timeMutation('createProject', { name: 'Spare' }, 'project { id }');
  await timeMutation('deleteProject', { projectId: project.id });
}

/** The inspector stores nothing, so that no round recalls the messages of an earlier one. */
async function timeRecall({ timeQuery }: Probe, id: string, scope: string) {
  const query = `query ($id: ID!, $draft: String) {
    conversation(id: $id) { context(draft: $draft) { recalled { text } } } }`;
  for (const [detail, draft] of Object.entries({
    'a rare word': `Who mentioned ${WORDS.early}?`,
    'common words': `${WORDS.common} ${generateText(100)}`,
  }))
    await timeQuery(query, { id, draft }, `recall of ${detail} from ${scope}`);
}

async function recallPassages(probe: Probe) {
  const { run, timeMutation, timeQuery, chats } = probe;
  await timeRecall(probe, chats['long chat'].id, 'a long chat');
  await timeRecall(probe, await createConversation(run, PROJECT_SETTINGS), 'a project');
  await timeTurn(probe, { newConversation: PROJECT_SETTINGS, text: generateText(100) }, 'in a project');
  await timeMutation('updatePersonalization', { recallAllConversations: true });
  await timeQuery('{ personalization { instructions recallAllConversations } }');
  const id = await createConversation(run, { contextTokenBudget: CONTEXT_TOKEN_BUDGET });
  await timeRecall(probe, id, 'all conversations');
  await mutate(run, 'updatePersonalization', { recallAllConversations: false });
}

async function callHistoryTools(probe: Probe) {
  const input = { newConversation: { workspace: WORKSPACE, historyTools: true, recall: false } };
  await timeToolCall(probe, input, 'search_history', { query: WORDS.common, limit: 4 });
  await timeToolCall(probe, input, 'read_document', { documentId: probe.documentId });
}

async function manageLorebooks({ timeQuery, timeMutation, timeGet, server }: Probe) {
  await timeQuery('{ lorebooks(first: 20) { nodes { name } } }');
  const book = { entries: [{ keys: ['spare'], content: generateText(200) }] };
  const lorebookId = (await timeMutation('createLorebook', { name: 'Spare', book }, 'lorebook { id }'))
    .lorebook.id;
  await timeMutation('updateLorebook', { lorebookId, book });
  const { exportUrl } = await timeQuery(
    'query ($lorebookId: ID!) { lorebook(id: $lorebookId) { exportUrl book { entries { content } } } }',
    { lorebookId },
  );
  const fileId = await uploadFile(server.url, 'book.json', await timeGet('/export/lorebooks/:id', exportUrl));
  await timeMutation('deleteLorebook', { lorebookId });
  await timeMutation('importLorebook', { fileId });
}

async function useLargeLorebook(probe: Probe) {
  const conversationId = await createConversation(probe.run);
  await probe.timeMutation('setConversationCharacter', { conversationId, lorebookIds: [probe.lorebookId] });
  await timeTurn(
    probe,
    { conversationId, text: `${LORE_KEY} ${generateText(300)}` },
    'with a large lorebook',
  );
}

export const CONTEXT_SCENARIOS: Scenario[] = [
  manageProjects,
  recallPassages,
  callHistoryTools,
  manageLorebooks,
  useLargeLorebook,
].map((execute) => ({ execute }));
