// Each workload repeats one cycle, and deletes its oldest data so that the live data stays constant.
import { setTimeout as sleep } from 'node:timers/promises';
import { ThreadkeepClient } from '../../../client/src/index.ts';
import type { Data } from '../../support/api.ts';
import {
  callMcpTool,
  createConversation,
  createHttpExecutor,
  createKey,
  createUser,
  mutate,
  requestEvents,
  requestJson,
  uploadFile,
  type Executor,
} from '../client.ts';
import { buildTokenPrompt } from '../token-load.ts';
import { buildApplicationTools, buildToolPrompt, CLIENT_TOOL, HTTP_TOOL } from '../tool-calls.ts';
import { generateText, WORDS } from '../workload.ts';
import { createRetainer, purgeConversation } from './retention.ts';

const CYCLE_PAUSE_MS = 5000;
const TOKENS_PER_REPLY = 30;
const TOOL_PARTS = 'query ($id: ID!) { node(id: $id) { ... on Swipe { parts { id } } } }';

interface Application {
  url: string;
  credential: Awaited<ReturnType<typeof createKey>>;
  run: Executor;
  assistantId: string;
}

/** Prepares a workload, and returns the function that runs one cycle. */
type Workload = (application: Application) => Promise<() => Promise<void>> | (() => Promise<void>);

/** Throws unless the reply ends with `expectedStatus`. */
async function followReply(client: ThreadkeepClient, swipeId: string, expectedStatus = 'COMPLETE') {
  const { swipe }: Data = (await Array.fromAsync(client.streamReply(swipeId))).at(-1);
  if (swipe.status !== expectedStatus)
    throw new Error(`Reply ${swipeId} is ${swipe.status}; expected ${expectedStatus}.`);
}

async function completeTurn(client: ThreadkeepClient, input: object, expectedStatus?: string): Promise<Data> {
  const send: Executor = (query, variables) => client.request(query, variables);
  const result = await mutate(send, 'sendMessage', input, 'conversation { id } reply { id message { id } }');
  await followReply(client, result.reply.id, expectedStatus);
  return result;
}

const connectApplication = ({ url, credential }: Application) =>
  new ThreadkeepClient({ url, token: credential.authorization.replace('Bearer ', '') });

/** A new end user chats through the client library, uses both kinds of application tool, and is rated. */
const serveEndUsers: Workload = ({ url, run, assistantId }) => {
  const retain = createRetainer((externalId) => mutate(run, 'deleteEndUser', { externalId }));
  return async () => {
    const externalId = crypto.randomUUID();
    const { token } = await mutate(run, 'createEndUserToken', { externalId, assistantId }, 'token');
    const client = new ThreadkeepClient({ url, token });
    const { conversation } = await completeTurn(client, { text: buildToolPrompt(HTTP_TOOL) });
    const input = { conversationId: conversation.id, text: buildToolPrompt(CLIENT_TOOL) };
    const { id } = (await completeTurn(client, input, 'AWAITING_TOOL_RESULT')).reply;
    const partId = (await run(TOOL_PARTS, { id })).node.parts[0].id;
    await mutate(run, 'submitToolResult', { partId, output: generateText(300) });
    await followReply(client, id);
    await mutate(run, 'rateSwipe', { swipeId: id, rating: 'GOOD', comment: generateText(50) });
    client.close();
    await retain(externalId);
  };
};

/** A chat with a new lorebook recalls from a project's documents and conversations, and undoes a deletion. */
const chatInProject: Workload = async (application) => {
  const { url, credential, run } = application;
  const workspace = 'soak';
  const projectId = (await mutate(run, 'createProject', { name: 'Soak', workspace }, 'project { id }'))
    .project.id;
  const retainDocument = createRetainer((fileId) =>
    mutate(run, 'removeProjectDocument', { projectId, fileId }),
  );
  const retainLorebook = createRetainer((lorebookId) => mutate(run, 'deleteLorebook', { lorebookId }));
  const retainConversation = createRetainer((id) => purgeConversation(run, id));
  return async () => {
    const fileId = await uploadFile(url, 'manual.txt', generateText(5000), credential);
    await mutate(run, 'addProjectDocument', { projectId, fileId });
    const book = { entries: [{ keys: [WORDS.rare], content: generateText(300) }] };
    const { lorebook } = await mutate(run, 'createLorebook', { name: 'Lore', book }, 'lorebook { id }');
    const conversationId = await createConversation(run, { workspace, historyTools: true });
    await mutate(run, 'setConversationCharacter', { conversationId, lorebookIds: [lorebook.id] });

    const client = connectApplication(application);
    await completeTurn(client, { conversationId, text: `${WORDS.rare} ${generateText(300)}` });
    const text = buildToolPrompt('search_history', { query: WORDS.common });
    const { reply } = await completeTurn(client, { conversationId, text });
    client.close();
    const deleteReply = async () =>
      (await mutate(run, 'deleteMessage', { messageId: reply.message.id }, 'deletion { id }')).deletion.id;
    await mutate(run, 'restoreDeletion', { deletionId: await deleteReply() });
    await deleteReply();
    await callMcpTool(url, 'read_messages', { conversationId }, credential);
    await Promise.all([
      retainDocument(fileId),
      retainLorebook(lorebook.id),
      retainConversation(conversationId),
    ]);
  };
};

/** Streams a background response, and continues it with and without `store`. */
const createResponses: Workload = ({ url, credential, run, assistantId }) => {
  const retain = createRetainer((id) => purgeConversation(run, id));
  const post = (path: string, body: object) => requestJson(`${url}/v1/${path}`, 'POST', credential, body);
  return async () => {
    const conversation = await post('conversations', {});
    const input = buildTokenPrompt(TOKENS_PER_REPLY);
    const { id } = await post('responses', {
      model: assistantId,
      conversation: conversation.id,
      input,
      background: true,
    });
    let lastType = '';
    const streamUrl = `${url}/v1/responses/${id}?stream=true`;
    await (
      await requestEvents(({ type }) => (lastType = type), streamUrl, 'GET', credential)
    ).ended;
    if (lastType !== 'response.completed')
      throw new Error(`Response ${id} ended with the event ${lastType}.`);
    for (const store of [false, true])
      await post('responses', {
        model: assistantId,
        previous_response_id: id,
        input: generateText(300),
        store,
      });
    await retain(conversation.id.replace('conv_', ''));
  };
};

const WORKLOADS: Record<string, Workload> = {
  'end users': serveEndUsers,
  'project chats': chatInProject,
  'response chains': createResponses,
};

async function createApplication(url: string, toolUrl: string): Promise<Application> {
  const runAsAdmin = createHttpExecutor(url);
  const { userId } = await createUser(runAsAdmin);
  await mutate(runAsAdmin, 'updateUser', { userId, isApplication: true });
  const credential = await createKey(url, { userId });
  const run = createHttpExecutor(url, credential);
  const input = { name: 'Support', tools: buildApplicationTools(toolUrl) };
  const assistantId = (await mutate(run, 'createAssistant', input, 'assistant { id }')).assistant.id;
  await mutate(run, 'rotateToolSecret', { assistantId });
  return { url, credential, run, assistantId };
}

/** Runs every workload for one application until `signal` aborts. `counts` has the finished cycles of each. */
export async function startFeatureLoad(url: string, toolUrl: string, signal: AbortSignal) {
  const application = await createApplication(url, toolUrl);
  const counts: Record<string, number> = {};
  const runs = Object.entries(WORKLOADS).map(async ([name, prepareWorkload]) => {
    const runCycle = await prepareWorkload(application);
    for (counts[name] = 0; !signal.aborted; counts[name]++) {
      await runCycle();
      await sleep(CYCLE_PAUSE_MS, undefined, { signal }).catch(() => {});
    }
  });
  return { counts, done: Promise.all(runs) };
}
