// Populates the data of assistants, end users, projects, lorebooks, ratings, deletions and responses.
import type { Data } from '../../support/api.ts';
import {
  ADMIN_HEADERS,
  createConversation,
  mutate,
  requestJson,
  uploadFile,
  type Executor,
} from '../client.ts';
import { buildApplicationTools } from '../tool-calls.ts';
import { generateText, WORDS } from '../workload.ts';
import { repeatConcurrently } from './repeat.ts';
import type { Size } from './size.ts';

/** The end user who has many conversations. Each of the others has one. */
export const FREQUENT_END_USER = 'frequent';
export const WORKSPACE = 'harbour';
export const LORE_KEY = 'lighthouse';
/** The first request of many separate responses. */
export const REPEATED_INPUT = 'What are your opening hours?';
/** Small enough for each of the small account's chats to fill it. */
export const CONTEXT_TOKEN_BUDGET = 4000;
const BAD_RATING_COUNT = 5;

/** Appends `turnCount` user messages with their replies, and returns the replies. */
async function appendTurns(run: Executor, conversationId: string, turnCount: number, suffix = '') {
  const replies: Data[] = [];
  while (replies.length < turnCount) {
    const messages = Array.from({ length: Math.min(100, turnCount - replies.length) }, () => [
      { role: 'USER', text: generateText(200) + suffix },
      { role: 'ASSISTANT', text: generateText(400) },
    ]).flat();
    const selection = 'messages { id role selectedSwipe { id } }';
    const payload = await mutate(run, 'appendMessages', { conversationId, messages }, selection);
    replies.push(...payload.messages.filter(({ role }: Data) => role === 'ASSISTANT'));
  }
  return replies;
}

async function populateApplication(run: Executor, size: Size, toolUrl: string) {
  const createAssistant = async (input: object = {}): Promise<string> => {
    const fields = { name: generateText(12), instructions: generateText(1000), ...input };
    return (await mutate(run, 'createAssistant', fields, 'assistant { id }')).assistant.id;
  };
  const assistantId = await createAssistant({
    contextTokenBudget: CONTEXT_TOKEN_BUDGET,
    tools: buildApplicationTools(toolUrl),
  });
  await mutate(run, 'rotateToolSecret', { assistantId });
  await repeatConcurrently(size.versions / 2, () => createAssistant());

  await mutate(run, 'createEndUserToken', { externalId: FREQUENT_END_USER, assistantId });
  await repeatConcurrently(size.conversations / 2, async (index) => {
    const externalId = index % 2 ? FREQUENT_END_USER : `customer ${index}`;
    if (externalId !== FREQUENT_END_USER)
      await mutate(run, 'createEndUserToken', { externalId, assistantId });
    await appendTurns(
      run,
      await createConversation(run, { externalId, assistantId, workspace: WORKSPACE }),
      1,
    );
  });
  return assistantId;
}

/** Creates many empty projects, and one with many conversations and documents. */
async function populateProjects(url: string, run: Executor, size: Size) {
  await repeatConcurrently(size.versions, () => mutate(run, 'createProject', { name: generateText(12) }));
  const input = { name: 'Harbour', workspace: WORKSPACE, instructions: generateText(500) };
  const projectId: string = (await mutate(run, 'createProject', input, 'project { id }')).project.id;
  await repeatConcurrently(size.conversations / 4, async (index) => {
    const suffix = index === 0 ? ` ${WORDS.early}` : '';
    await appendTurns(run, await createConversation(run, { workspace: WORKSPACE }), 2, suffix);
  });
  const documentIds: string[] = [];
  await repeatConcurrently(size.versions / 10, async () => {
    const fileId = await uploadFile(url, 'manual.txt', generateText(10_000));
    await mutate(run, 'addProjectDocument', { projectId, fileId });
    documentIds.push(fileId);
  });
  return { projectId, documentId: documentIds[0]! };
}

/** Creates many small lorebooks. Returns the id of one with many entries, of which `LORE_KEY` triggers one. */
async function populateLorebooks(run: Executor, size: Size): Promise<string> {
  const createLorebook = (entryCount: number) => {
    const entries = Array.from({ length: entryCount }, (_, index) => ({
      keys: [index === 0 ? LORE_KEY : `keyword${index}`],
      content: generateText(200),
    }));
    return mutate(run, 'createLorebook', { name: generateText(12), book: { entries } }, 'lorebook { id }');
  };
  await repeatConcurrently(size.versions, () => createLorebook(1));
  return (await createLorebook(size.versions)).lorebook.id;
}

/** Only the oldest ratings are BAD, so that a filter for them must skip all the others. */
async function populateRatings(run: Executor, size: Size) {
  const replies = await appendTurns(run, await createConversation(run), size.versions);
  await repeatConcurrently(replies.length, (index) =>
    mutate(run, 'rateSwipe', {
      swipeId: replies[index].selectedSwipe.id,
      ...(index < BAD_RATING_COUNT ? { rating: 'BAD', comment: generateText(50) } : { rating: 'GOOD' }),
    }),
  );
}

/** Returns a chat that has many deletions that can be undone. */
async function populateDeletions(run: Executor, size: Size) {
  const id = await createConversation(run, { contextTokenBudget: CONTEXT_TOKEN_BUDGET });
  const deletedReplies = await appendTurns(run, id, size.versions);
  const replyId: string = (await appendTurns(run, id, 20)).at(-1).id;
  for (const { id: messageId } of deletedReplies) await mutate(run, 'deleteMessage', { messageId });
  return { id, replyId };
}

/** Creates many responses to one input, and a chain of responses. Returns the id of the last in the chain. */
async function populateResponses(url: string, size: Size, assistantId: string) {
  const createResponse = (body: object) => requestJson(`${url}/v1/responses`, 'POST', ADMIN_HEADERS, body);
  await repeatConcurrently(size.versions / 4, () =>
    createResponse({ model: 'default', input: REPEATED_INPUT }),
  );
  let responseId: string | undefined;
  for (let index = 0; index < 20 + size.versions / 4; index++) {
    const body = { model: assistantId, input: generateText(1000), previous_response_id: responseId };
    responseId = (await createResponse(body)).id;
  }
  return responseId!;
}

export async function populateFeatures(url: string, run: Executor, size: Size, toolUrl: string) {
  const assistantId = await populateApplication(run, size, toolUrl);
  const [project, lorebookId, deletionsChat, responseId] = await Promise.all([
    populateProjects(url, run, size),
    populateLorebooks(run, size),
    populateDeletions(run, size),
    populateResponses(url, size, assistantId),
    populateRatings(run, size),
  ]);
  return { assistantId, ...project, lorebookId, deletionsChat, responseId };
}
