// Populates an account of a given size. Each account has its own server, so that table sizes scale with it.
import type { OidcProvider } from '../../accounts/oidc-provider.ts';
import type { Data } from '../../support/api.ts';
import type { TestServer } from '../../support/server.ts';
import {
  appendText,
  connectSocket,
  createConversation,
  createHttpExecutor,
  createKey,
  importFile,
  mutate,
  uploadFile,
  writeScratchFile,
  type Executor,
} from '../client.ts';
import { importCompactChat } from '../fixtures.ts';
import { generateSillyTavernChat, generateText, toJsonLines } from '../workload.ts';
import { CONTEXT_TOKEN_BUDGET, populateFeatures } from './feature-data.ts';
import { repeatConcurrently } from './repeat.ts';
import type { Size } from './size.ts';

export interface Chat {
  id: string;
  /** A reply on the active path: the one with many swipes or siblings, if there is one. */
  replyId: string;
}

export type Account = Awaited<ReturnType<typeof populateAccount>>;

export const REPLY = 'reply { id message { id } } message { id }';
const REPLY_STREAM = 'subscription ($id: ID!) { replyStream(swipeId: $id) { cursor } }';

export const writeSmallChatFile = () => writeScratchFile(toJsonLines(generateSillyTavernChat(20)));

/**
 * Creates `count` conversations. A fifth each are pinned, tagged, archived, deleted, or shared with a reply.
 */
function createConversations(run: Executor, count: number, waitUntilEnded: (started: Data) => Promise<void>) {
  return repeatConcurrently(count, async (index) => {
    const settings = [{ pinned: true }, { tags: ['kept', `topic ${index % 4}`] }, { archived: true }][
      index % 5
    ];
    const conversationId = await createConversation(run, {
      title: `${generateText(30)} notes`,
      ...settings,
    });
    if (index % 5 === 3) await mutate(run, 'deleteConversation', { conversationId });
    if (index % 5 !== 4) return;
    await waitUntilEnded(
      await mutate(run, 'sendMessage', { conversationId, text: generateText(100) }, REPLY),
    );
    await mutate(run, 'shareConversation', { conversationId });
  });
}

/** Imports `count` conversations and as many invalid lines from one file. Returns the import's id. */
async function importMany({ url }: TestServer, run: Executor, count: number): Promise<string> {
  const lines = Array.from({ length: count }, () => [
    { messages: [{ role: 'user', content: generateText(100) }] },
    { unknown: true },
  ]);
  await importFile(url, await writeScratchFile(toJsonLines(lines.flat())));
  return (await run('{ imports(first: 1) { nodes { id } } }')).imports.nodes[0].id;
}

export async function populateAccount(
  server: TestServer,
  size: Size,
  webhookUrl: string,
  oidcProvider: OidcProvider,
) {
  const [run, socket] = [createHttpExecutor(server.url), await connectSocket(server.url)];
  await mutate(run, 'createWebhook', { url: webhookUrl, kinds: ['CONVERSATION_DELETED'] });
  await mutate(run, 'setDefaultModel', { model: 'openai/scripted' });
  await mutate(run, 'setModelPrice', { model: 'openai/scripted', input: 1, output: 2 });
  const waitUntilEnded = ({ reply }: Data) => socket.subscribe(REPLY_STREAM, { id: reply.id }, () => {});
  const firstCursor: string = (await run('{ eventCursor }')).eventCursor;
  await createConversations(run, size.conversations, waitUntilEnded);
  await repeatConcurrently(size.conversations / 100, async () =>
    importFile(server.url, await writeSmallChatFile()),
  );
  const importId = await importMany(server, run, size.versions / 2);
  await repeatConcurrently(size.versions / 10, () => createKey(server.url));
  await repeatConcurrently(size.versions, async () => {
    await mutate(run, 'createCharacter', {
      card: { name: generateText(12), description: generateText(1000) },
    });
    await uploadFile(server.url, 'notes.txt', generateText(100));
  });

  async function createBranch(messageId: string, text?: string): Promise<string> {
    const branchResult = await mutate(run, 'branchMessage', { messageId, text }, REPLY);
    await waitUntilEnded(branchResult);
    return branchResult.reply.message.id;
  }
  async function createChat(messages: number): Promise<Chat> {
    const { id } = await importCompactChat(server, messages, { large: false });
    await mutate(run, 'updateConversation', { conversationId: id, contextTokenBudget: CONTEXT_TOKEN_BUDGET });
    const { conversation } = await run(
      'query ($id: ID!) { conversation(id: $id) { messages(last: 1) { nodes { id } } } }',
      { id },
    );
    return { id, replyId: conversation.messages.nodes[0].id };
  }

  const [long, swipes, siblings, nested] = [
    await createChat(size.messages),
    await createChat(40),
    await createChat(40),
    await createChat(40),
  ];
  // The pinned messages are on an inactive branch, so they are never part of a result.
  const abandonedMessage = await appendText(run, long.id, 'Go on');
  await repeatConcurrently(size.versions / 20, async () =>
    mutate(run, 'updateMessage', { messageId: await appendText(run, long.id, 'Note'), pinned: true }),
  );
  long.replyId = await createBranch(abandonedMessage, generateText(300));

  const repeatSequentially = async (times: number, work: () => Promise<unknown>) => {
    for (let index = 0; index < times; index++) await work();
  };
  await Promise.all([
    repeatSequentially(size.versions, () =>
      mutate(run, 'editMessage', { messageId: swipes.replyId, text: generateText(300) }),
    ),
    repeatSequentially(size.branches, async () => (siblings.replyId = await createBranch(siblings.replyId))),
    // Each branch forks from the previous one, so the active path includes them all.
    repeatSequentially(
      size.branches,
      async () =>
        (nested.replyId = await createBranch(await appendText(run, nested.id, 'Go on'), generateText(300))),
    ),
  ]);
  const { deletionsChat, ...features } = await populateFeatures(server.url, run, size, webhookUrl);
  const chats = {
    'long chat': long,
    'many swipes': swipes,
    'sibling branches': siblings,
    'nested branches': nested,
    'many deletions': deletionsChat,
  };
  return { server, oidcProvider, run, socket, waitUntilEnded, chats, importId, firstCursor, ...features };
}
