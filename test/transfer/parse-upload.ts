import { tmpdir } from 'node:os';
import { buffer } from 'node:stream/consumers';
import {
  getActivePath,
  getSelectedSwipe,
  toTreeLinks,
  type ConversationTree,
} from '../../api/domain/conversation-tree.ts';
import { getAnswerText } from '../../api/domain/parts.ts';
import type { ParsedConversation, ParseProblem } from '../../api/transfer/read/read-conversations.ts';
import { readUpload } from '../../api/transfer/read/read-upload.ts';
import { readContent } from '../../api/transfer/read/spool/spooled-messages.ts';

function createMemoryFile(bytes: Buffer, chunkSize: number) {
  return {
    name: 'Tern - today.jsonl',
    size: bytes.length,
    async *read(start: number, end: number) {
      const stop = Math.min(end, bytes.length);
      for (let offset = start; offset < stop; offset += chunkSize)
        yield bytes.subarray(offset, Math.min(stop, offset + chunkSize));
    },
  };
}

/** Reads the messages from the spool, which is closed when the next result is requested. */
async function loadMessages(conversation: ParsedConversation) {
  const tree: ConversationTree = { ...conversation.tree, messages: [] };
  for (const [index, parent] of conversation.messages.skeleton.parents.entries()) {
    const { fingerprints: _fingerprints, ...message } = await readContent(conversation.messages, index);
    tree.messages.push({ ...message, parent: parent < 0 ? null : parent });
  }
  return { ...conversation, tree };
}

export async function parseUpload(content: string | Buffer, chunkSize = 65_536, timeZone = 'UTC') {
  const conversations: Awaited<ReturnType<typeof loadMessages>>[] = [];
  const problems: ParseProblem[] = [];
  const results = readUpload(createMemoryFile(Buffer.from(content), chunkSize), {
    timeZone,
    spoolDirectory: tmpdir(),
    onProgress() {},
    extractArchive: async ({ bytes }) => createMemoryFile(await buffer(bytes), chunkSize),
  });
  for await (const result of results) {
    if ('message' in result) problems.push(result);
    else conversations.push(await loadMessages(result));
  }
  return { conversations, trees: conversations.map(({ tree }) => tree), problems };
}

export const getActiveMessages = ({ messages }: ConversationTree) =>
  getActivePath(toTreeLinks(messages)).map((index) => messages[index]!);
export const getActiveSwipes = (tree: ConversationTree) => getActiveMessages(tree).map(getSelectedSwipe);
export const getActiveTexts = (tree: ConversationTree) =>
  getActiveSwipes(tree).map(({ parts }) => getAnswerText(parts));
