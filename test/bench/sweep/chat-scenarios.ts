// Scenarios for operations within a conversation. Each runs on every conversation shape in `SHAPES`.
import { CHATGPT_URL, createChatGptEvents, encodeSse } from '../../capture/streams.ts';
import type { Data } from '../../support/api.ts';
import { appendText, mutate } from '../client.ts';
import { buildTokenPrompt } from '../token-load.ts';
import { buildToolPrompt } from '../tool-calls.ts';
import { generateText, WORDS } from '../workload.ts';
import { REPLY, type Account, type Chat } from './account.ts';
import { useClientLibrary } from './client-scenarios.ts';
import { readChatOverMcp } from './mcp-scenarios.ts';
import { FULL_RESULT, type Probe, type Scenario } from './probe.ts';
import { manageItems } from './response-scenarios.ts';

type ChatOperation = (probe: Probe, chat: Chat) => Promise<unknown>;

export const TOOL = 'remote__send';
const SHAPES: (keyof Account['chats'])[] = [
  'long chat',
  'many swipes',
  'sibling branches',
  'nested branches',
  'many deletions',
];
const MESSAGE = 'id text position swipeCount branchCount branchIndex selectedSwipe { id index parts { id } }';
const buildPageSelection = (args: string) =>
  `messages(${args}) { totalCount nodes { ${MESSAGE} } pageInfo { hasPreviousPage hasNextPage } }`;

async function readChat({ timeQuery, run }: Probe, { id, replyId }: Chat) {
  const { messageCount } = (await run('query ($id: ID!) { conversation(id: $id) { messageCount } }', { id }))
    .conversation;
  const conversationSelections = {
    header: 'title messageCount updatedAt shares { id } exportUrl(format: MARKDOWN)',
    'newest 20': buildPageSelection('last: 20'),
    'newest 20, with onActivePath': 'messages(last: 20) { nodes { onActivePath } }',
    'oldest 20': buildPageSelection('first: 20'),
    '20 around one': buildPageSelection(`first: 20, around: "${replyId}"`),
    '20 through one': buildPageSelection(`last: 20, through: "${replyId}"`),
    'the middle message': `messageAt(index: ${Math.floor(messageCount / 2)}) { id }`,
    deletions: 'deletions(first: 20) { nodes { id messageCount } }',
    'edited summaries': 'editedCheckpoints(first: 20) { nodes { id } }',
    'branch map': 'branchMap(first: 20) { totalCount nodes { messageCount activeCount lastMessage { id } } }',
    context: 'context { tokens items { tokens } }',
    'compaction estimate': 'context { compactionEstimate { requests } }',
  };
  for (const [detail, fields] of Object.entries(conversationSelections))
    await timeQuery(`query ($id: ID!) { conversation(id: $id) { ${fields} } }`, { id }, detail);
  const messageSelections = {
    swipes: 'swipes(first: 20) { totalCount nodes { id index text recalledMessageCount } }',
    'one swipe': 'swipe(index: 1) { id text exportUrl(format: MARKDOWN) }',
    branches: `branches(first: 20) { nodes { ${MESSAGE} } }`,
  };
  for (const [detail, fields] of Object.entries(messageSelections))
    await timeQuery(
      `query ($replyId: ID!) { node(id: $replyId) { ... on Message { ${fields} } } }`,
      { replyId },
      detail,
    );
  await timeQuery(
    'query ($id: ID, $word: String!) { search(query: $word, conversationId: $id, first: 5) { nodes { snippet } } }',
    { id, word: WORDS.common },
  );
  await timeQuery('query ($id: ID) { usage(conversationId: $id) { nodes { requests } } }', { id });
}

async function manageSwipes({ timeMutation, waitUntilEnded }: Probe, { id, replyId: messageId }: Chat) {
  await timeMutation('updateConversation', { conversationId: id, title: generateText(30) });
  for (const isPinned of [true, false]) await timeMutation('updateMessage', { messageId, pinned: isPinned });
  const { message } = await timeMutation(
    'editMessage',
    { messageId, text: generateText(300) },
    `message { ${MESSAGE} }`,
  );
  const swipeId = message.selectedSwipe.id;
  await timeMutation('labelSwipe', { swipeId, label: 'Kept' });
  await timeMutation('rateSwipe', { swipeId, rating: 'GOOD' });
  const rerollResult = await timeMutation('rerollMessage', { messageId }, REPLY);
  await waitUntilEnded(rerollResult);
  await waitUntilEnded(await timeMutation('continueReply', { swipeId: rerollResult.reply.id }, REPLY));
  await timeMutation('selectSwipe', { swipeId }, `message { ${MESSAGE} }`);
  for (const swipeId of [rerollResult.reply.id, message.selectedSwipe.id])
    await timeMutation('deleteSwipe', { swipeId });
}

async function manageBranches({ timeMutation, waitUntilEnded }: Probe, { replyId: messageId }: Chat) {
  const branchResult = await timeMutation('branchMessage', { messageId }, REPLY);
  await waitUntilEnded(branchResult);
  await timeMutation('selectBranch', { messageId });
  const deleteBranch = () =>
    timeMutation('deleteBranch', { messageId: branchResult.reply.message.id }, 'deletion { id }');
  await timeMutation('restoreDeletion', { deletionId: (await deleteBranch()).deletion.id });
  await timeMutation('purgeDeletion', { deletionId: (await deleteBranch()).deletion.id });
}

async function writeMessages(
  { timeMutation, timeOperation, run, socket, waitUntilEnded }: Probe,
  { id: conversationId }: Chat,
) {
  const { messages } = await timeMutation(
    'appendMessages',
    { conversationId, messages: [{ role: 'USER', text: generateText(300) }] },
    'messages { id }',
  );
  const generateResult = await timeMutation('generateReply', { conversationId }, REPLY);
  await waitUntilEnded(generateResult);
  await mutate(run, 'deleteMessage', { messageId: generateResult.reply.message.id });
  await timeMutation('deleteMessage', { messageId: messages[0].id });
  const { reply, message } = await timeMutation(
    'sendMessage',
    { conversationId, text: buildTokenPrompt(500) },
    REPLY,
  );
  const tokens = 'subscription ($id: ID!) { replyStream(swipeId: $id) { ... on ReplyDelta { text } } }';
  await timeOperation('replyStream', () => socket.first(tokens, { id: reply.id }), 'first token');
  await timeMutation('stopReply', { swipeId: reply.id });
  for (const { id } of [reply.message, message]) await mutate(run, 'deleteMessage', { messageId: id });
}

async function approveAndDenyTools(
  { timeMutation, run, waitUntilEnded }: Probe,
  { id: conversationId }: Chat,
) {
  for (const decision of ['approveToolCall', 'denyToolCall']) {
    const sendResult = await mutate(
      run,
      'sendMessage',
      { conversationId, text: buildToolPrompt(TOOL) },
      REPLY,
    );
    await waitUntilEnded(sendResult);
    const { node } = await run('query ($id: ID!) { node(id: $id) { ... on Swipe { parts { id } } } }', {
      id: sendResult.reply.id,
    });
    await waitUntilEnded(await timeMutation(decision, { partId: node.parts[0].id }, 'reply { id }'));
  }
}

async function ingestCapture({ timeMutation }: Probe, { id: conversationId }: Chat) {
  const [thread, id, promptId] = [crypto.randomUUID(), crypto.randomUUID(), crypto.randomUUID()];
  await timeMutation('ingestCapture', {
    conversationId,
    url: CHATGPT_URL,
    body: encodeSse(createChatGptEvents({ thread, id, promptId })),
  });
}

/**
 * The warm-up round compacts the existing history, so each later round summarises the same number of
 * messages.
 */
async function compactChat({ timeMutation, run }: Probe, { id: conversationId }: Chat) {
  for (const role of ['USER', 'ASSISTANT', 'USER', 'ASSISTANT'])
    await appendText(run, conversationId, generateText(2000), role);
  const selection = 'conversation { context { checkpoint { id } } }';
  const getCheckpointId = ({ conversation }: Data) => conversation.context.checkpoint.id;
  const checkpointId = getCheckpointId(
    await timeMutation('compactConversation', { conversationId }, selection),
  );
  await timeMutation('editSummary', { checkpointId, summary: generateText(300) });
  await timeMutation('startFromSummary', { conversationId });
  await timeMutation('stopCompaction', { conversationId });
  await timeMutation('undoCheckpoint', { checkpointId });
}

async function deleteAndRestore({ timeMutation }: Probe, { id: conversationId }: Chat) {
  await timeMutation('deleteConversation', { conversationId });
  await timeMutation('restoreConversation', { conversationId });
}

async function copyChat({ timeMutation, timeGet, run }: Probe, { id, replyId }: Chat) {
  await timeGet('/export/:id', `/export/${id}`);
  const { share } = await timeMutation('shareConversation', { conversationId: id }, 'share { id }');
  await timeMutation('revokeShare', { shareId: share.id });
  const { conversation } = await timeMutation(
    'forkConversation',
    { messageId: replyId },
    'conversation { id }',
  );
  await timeMutation('generateTitle', { conversationId: conversation.id });
  await timeMutation('deleteInactiveBranches', { conversationId: conversation.id });
  await mutate(run, 'deleteConversation', { conversationId: conversation.id });
  await timeMutation('purgeConversation', { conversationId: conversation.id });
}

function createShapeScenarios(execute: ChatOperation, rounds?: number, suffix = ''): Scenario[] {
  return SHAPES.map((shape) => ({
    detail: shape + suffix,
    rounds,
    execute: (probe) => execute(probe, probe.chats[shape]),
  }));
}

export const CHAT_SCENARIOS = [
  ...[readChat, manageSwipes, manageBranches, writeMessages, ingestCapture, deleteAndRestore].flatMap(
    (execute) => createShapeScenarios(execute),
  ),
  ...createShapeScenarios(readChatOverMcp),
  ...[manageItems, useClientLibrary, approveAndDenyTools, compactChat].flatMap((execute) =>
    createShapeScenarios(execute, 3),
  ),
];
export const COPY_SCENARIOS = createShapeScenarios(copyChat, 1, `, ${FULL_RESULT}`);
