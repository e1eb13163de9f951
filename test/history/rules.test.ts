import * as fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { waitUntil, type Data } from '../support/api.ts';
import { createChatClient } from '../support/chat.ts';
import { databaseKinds } from '../support/databases.ts';
import { startTestServer, type TestServer } from '../support/server.ts';
import { ReferenceTree, type ReferenceMessage } from './reference-tree.ts';

const MESSAGE_FIELDS = `id role text branchIndex branchCount branches(first: 20) { nodes { id } } swipeCount
  swipes(first: 20) { nodes { id text index } } onActivePath`;
const RUN_COUNT = Number(process.env.PROPERTY_RUNS ?? 4);

let server: TestServer;
const chat = createChatClient(() => server);

/**
 * Applies each operation to a real conversation and to the reference tree, and records the expected events.
 */
class ModelChecker {
  readonly tree = new ReferenceTree();
  readonly events: [kind: string, messageId: string][] = [];
  readonly conversationId: string;
  #textCount = 0;

  constructor(conversationId: string) {
    this.conversationId = conversationId;
  }

  #createText() {
    return `text ${this.#textCount++}`;
  }

  async #recordMessage(parent: ReferenceMessage | undefined, id: string, role: string, text: string) {
    this.events.push(['MESSAGE_ADDED', id]);
    return this.tree.addMessage(parent, id, role, { id: (await chat.getMessage(id)).selectedSwipe.id, text });
  }

  /** The scripted model replies with a hash of its messages, so every reply also verifies its context. */
  #getExpectedAnswer(message?: ReferenceMessage) {
    const texts = this.tree.getPathTo(message).map(({ swipes, selected }) => swipes[selected]!.text);
    return hashTexts(texts);
  }

  async #waitForReply({ id, messageId }: Data) {
    await chat.subscribeToReply(id).done;
    this.events.push(['REPLY_STARTED', messageId], ['REPLY_ENDED', messageId]);
  }

  async appendMessages(count: number) {
    const texts = Array.from({ length: (count % 3) + 1 }, () => this.#createText());
    for (const [index, id] of (await chat.append(this.conversationId, texts)).entries()) {
      await this.#recordMessage(
        this.tree.getPath().at(-1),
        id,
        index % 2 ? 'ASSISTANT' : 'USER',
        texts[index]!,
      );
    }
  }

  async sendMessage() {
    const text = this.#createText();
    const reply = await chat.send(text, { conversationId: this.conversationId });
    const prompt = await this.#recordMessage(this.tree.getPath().at(-1), reply.firstId, 'USER', text);
    await this.#recordMessage(prompt, reply.messageId, 'ASSISTANT', this.#getExpectedAnswer(prompt));
    await this.#waitForReply(reply);
  }

  async branchMessage(message: ReferenceMessage) {
    const text = message.role === 'USER' ? this.#createText() : undefined;
    if (!text && !message.parent) return;
    const reply = await chat.start('branchMessage', { messageId: message.id, text });
    const parent = text
      ? await this.#recordMessage(message.parent, reply.firstId, 'USER', text)
      : message.parent;
    await this.#recordMessage(parent, reply.messageId, 'ASSISTANT', this.#getExpectedAnswer(parent));
    this.events.push(['BRANCH_SELECTED', reply.firstId]);
    await this.#waitForReply(reply);
  }

  async rerollMessage(message: ReferenceMessage, choice: number) {
    if (message.role !== 'ASSISTANT' || !message.parent) return;
    const background = choice % 2 === 0;
    const reply = await chat.start('rerollMessage', { messageId: message.id, background });
    message.swipes.push({ id: reply.id, text: this.#getExpectedAnswer(message.parent) });
    if (!background) message.selected = message.swipes.length - 1;
    this.events.push(['MESSAGE_UPDATED', message.id]);
    await this.#waitForReply(reply);
  }

  async editMessage(message: ReferenceMessage) {
    const text = this.#createText();
    const input = { messageId: message.id, text };
    const editResult = await server.api.mutate('editMessage', input, 'message { selectedSwipe { id } }');
    message.selected = message.swipes.push({ id: editResult.message.selectedSwipe.id, text }) - 1;
    this.events.push(['MESSAGE_UPDATED', message.id]);
  }

  async selectSwipe(message: ReferenceMessage, choice: number) {
    const index = choice % message.swipes.length;
    await server.api.mutate('selectSwipe', { swipeId: message.swipes[index]!.id });
    if (index !== message.selected) this.events.push(['MESSAGE_UPDATED', message.id]);
    message.selected = index;
  }

  async deleteSwipe(message: ReferenceMessage, choice: number) {
    if (message.swipes.length === 1) return;
    const index = choice % message.swipes.length;
    await server.api.mutate('deleteSwipe', { swipeId: message.swipes.splice(index, 1)[0]!.id });
    if (index <= message.selected) message.selected = Math.max(0, message.selected - 1);
    this.events.push(['MESSAGE_UPDATED', message.id]);
  }

  async selectBranch(message: ReferenceMessage) {
    await server.api.mutate('selectBranch', { messageId: message.id });
    if (!this.tree.getPath().includes(message)) this.events.push(['BRANCH_SELECTED', message.id]);
    this.tree.activateBranch(message);
  }

  async deleteMessage(message: ReferenceMessage) {
    await server.api.mutate('deleteMessage', { messageId: message.id });
    this.tree.deleteMessage(message);
    this.events.push(['MESSAGE_DELETED', message.id]);
  }

  async deleteBranch(message: ReferenceMessage) {
    await server.api.mutate('deleteBranch', { messageId: message.id });
    this.tree.deleteBranch(message);
    this.events.push(['BRANCH_DELETED', message.id]);
  }
}

function hashTexts(texts: string[]) {
  return `after ${texts
    .join()
    .replaceAll(/\D+/g, '')
    .split('')
    .reduce((sum, digit) => (sum * 31 + Number(digit)) % 99_991, 7)}`;
}

async function readInPages(id: string, backward: boolean, size: number, through?: string) {
  const messages: Data[] = [];
  for (let cursor, hasMore = true; hasMore;) {
    const args = backward ? { last: size, before: cursor } : { first: size, after: cursor };
    const { nodes, pageInfo } = await chat.getPage(id, { ...args, through }, MESSAGE_FIELDS);
    expect(backward ? pageInfo.hasNextPage : pageInfo.hasPreviousPage).toBe(messages.length > 0);
    messages.splice(backward ? 0 : messages.length, 0, ...nodes);
    [cursor, hasMore] = backward
      ? [pageInfo.startCursor, pageInfo.hasPreviousPage]
      : [pageInfo.endCursor, pageInfo.hasNextPage];
  }
  return messages;
}

const WEIGHTS = {
  appendMessages: 2,
  sendMessage: 2,
  branchMessage: 6,
  rerollMessage: 2,
  editMessage: 2,
  selectSwipe: 2,
  deleteSwipe: 2,
  selectBranch: 5,
  deleteMessage: 4,
  deleteBranch: 1,
};
const step = fc.record({
  action: fc.constantFrom(
    ...Object.entries(WEIGHTS).flatMap(([action, weight]) => Array(weight).fill(action)),
  ),
  target: fc.nat(999),
  choice: fc.nat(999),
});

/**
 * Asserts that the branch map, read in small pages, contains each reference message once and at its index.
 */
async function expectBranchMap(id: string, tree: ReferenceTree) {
  const path = tree.getPath();
  const branches: Data[] = [];
  for (let afterArgument = ''; ;) {
    const { branchMap } = await chat.getNode(
      id,
      'Conversation',
      `branchMap(first: 2 ${afterArgument}) { pageInfo { hasNextPage endCursor } nodes {
      number parentNumber startIndex messageCount activeCount firstMessage { id } lastMessage { id } } }`,
    );
    branches.push(...branchMap.nodes);
    if (!branchMap.pageInfo.hasNextPage) break;
    afterArgument = `after: "${branchMap.pageInfo.endCursor}"`;
  }
  const branchNumbers = new Map<ReferenceMessage | undefined, number>();
  for (const {
    number,
    parentNumber,
    startIndex,
    messageCount,
    activeCount,
    firstMessage,
    lastMessage,
  } of branches) {
    const branchMessages = tree
      .getPathTo(tree.messages.find((node) => node.id === lastMessage.id))
      .slice(startIndex);
    expect([branchMessages[0]!.id, branchMessages.length]).toEqual([firstMessage.id, messageCount]);
    expect(parentNumber).toBe(branchNumbers.get(branchMessages[0]!.parent) ?? null);
    expect(activeCount).toBe(branchMessages.filter((node) => path.includes(node)).length);
    expect(branchMessages.filter((node) => branchNumbers.has(node))).toEqual([]);
    for (const node of branchMessages) branchNumbers.set(node, number);
  }
  expect(branchNumbers.size).toBe(tree.messages.length);

  const fields = Array.from(
    { length: path.length + 2 },
    (_, n) => `at${n}: messageAt(index: ${n - 1}) { id }`,
  );
  const foundConversation = await chat.getNode(id, 'Conversation', fields.join(' '));
  expect(Object.values(foundConversation)).toEqual([null, ...path.map((node) => ({ id: node.id })), null]);
}

describe.each(databaseKinds)('on the %s database', (database) => {
  beforeAll(async () => {
    server = await startTestServer({ database });
    server.model.on(/^/, (reply) =>
      reply.text(hashTexts(reply.body.messages.map(({ content }) => JSON.stringify(content)))),
    );
  });
  afterAll(() => server.stop());

  test(
    'any sequence of operations produces the pages and events of the reference',
    { timeout: RUN_COUNT * 20_000 },
    async () => {
      const property = fc.property(fc.array(step, { minLength: 35, maxLength: 35 }), async (steps) => {
        const id = await chat.create({ title: 'Rules' });
        const start = await chat.getEventCursor();
        const checker = new ModelChecker(id);
        const { tree } = checker;
        for (const { action, target, choice } of steps) {
          const message = tree.messages[target % tree.messages.length];
          if (!message || action === 'appendMessages') await checker.appendMessages(choice);
          else await checker[action as 'rerollMessage'](message, choice);

          const path = tree.getPath().map((node) => tree.toExpectedView(node));
          expect(await readInPages(id, choice % 2 === 0, 3 + (target % 6))).toEqual(path);
          expect(await chat.getNode(id, 'Conversation', 'messageCount')).toEqual({
            messageCount: path.length,
          });
        }
        for (const [index, message] of tree.messages.entries()) {
          const path = tree.getPath(message).map((node) => tree.toExpectedView(node));
          expect(await readInPages(id, index % 2 === 0, 20, message.id)).toEqual(path);
        }

        await expectBranchMap(id, tree);

        const end = await chat.getEventCursor();
        const replay = chat.subscribeToEvents(start);
        await waitUntil(() => replay.events.at(-1)?.cursor === end);
        replay.stop();
        expect(replay.events.map(({ kind, messageId }) => [kind, messageId])).toEqual(checker.events);
      });
      await fc.assert(property, { seed: database.length, numRuns: RUN_COUNT, endOnFailure: true });
    },
  );
});
