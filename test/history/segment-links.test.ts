import * as fc from 'fast-check';
import pg from 'pg';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { applyMigrations } from '../../api/db/migrate.ts';
import { readMigrations } from '../../api/db/migration-files.ts';
import { createTokenBudget } from '../../api/context/budget.ts';
import { getPathSpan } from '../../api/context/history.ts';
import { readPinnedRows } from '../../api/context/reads.ts';
import type { Message } from '../../api/domain/records.ts';
import {
  deleteBranch,
  deleteMessage,
  encodeMessageCursor,
  findLastActiveLeaf,
  findMessageAtIndex,
  forkConversation,
  getConversation,
  insertMessagesAfter,
  isOnActivePath,
  listMessages,
  readFullTree,
  restoreDeletion,
  selectBranch,
  updateMessage,
  withLockedConversation,
} from '../../api/history/index.ts';
import { linkSegments } from '../../api/history/tree/segment-links.ts';
import { buildSegment, ROOT_POSITION } from '../../api/history/tree/segment-tree.ts';
import { readTree } from '../../api/history/tree/segments.ts';
import { createId } from '../../api/lib/ids.ts';
import { addUser, branchWithDrafts, buildTextDraft } from '../context/support.ts';
import {
  createPostgresDatabase,
  databaseKinds,
  hasPostgres,
  openTestDatabase,
  silentLogger,
} from '../support/databases.ts';
import { buildNewMessage, importTree } from './tree-fixture.ts';

const RUN_COUNT = Number(process.env.PROPERTY_RUNS ?? 3);

const db = await openTestDatabase(databaseKinds.at(-1));
afterAll(() => db.close());
const viewer = await addUser(db);
const listIds = (messages: Pick<Message, 'id'>[]) => messages.map(({ id }) => id);

/** Each turn adds two siblings, and usually continues from the one that starts a segment. */
const deepTree = fc.array(fc.noBias(fc.nat(99)), { minLength: 120, maxLength: 120 }).map((choices) =>
  choices.flatMap((choice, turn) => {
    const parent = 2 * turn - (choice < 4 ? 20 * choice + 3 : 1);
    return [choice % 5 > 0, choice % 5 === 0].map((preferred) => ({
      parent: parent < 0 ? null : parent,
      preferred,
    }));
  }),
);

async function undoDeletion({ deletionId }: { deletionId?: string }) {
  await restoreDeletion(db, viewer, deletionId!);
}

const ACTIONS: Record<string, (message: Message, choice: number) => Promise<unknown>> = {
  selectBranch: ({ id }) => selectBranch(db, viewer, id),
  addBranch: ({ id }) => branchWithDrafts(db, viewer, id, [buildTextDraft('a', 0), buildTextDraft('b', 1)]),
  insertMessages: ({ id, conversationId }, choice) =>
    withLockedConversation(db, viewer, conversationId, (conversationTx) =>
      insertMessagesAfter(conversationTx, choice % 7 ? id : null, [buildNewMessage()], choice % 2 === 0),
    ),
  pinMessage: ({ id }) => updateMessage(db, viewer, id, { pinned: true }),
  deleteMessage: ({ id }) => deleteMessage(db, viewer, id),
  undoMessageDeletion: async ({ id }) => undoDeletion(await deleteMessage(db, viewer, id)),
  deleteLateBranch: async ({ id, position }, choice) => {
    if (position < 200) return;
    const deletion = await deleteBranch(db, viewer, id);
    if (choice % 2) await undoDeletion(deletion);
  },
};
const step = fc.record({
  action: fc.constantFrom(...Object.keys(ACTIONS)),
  target: fc.nat(999),
  choice: fc.nat(999),
});

/** Compares the stored links, and the reads that use them, with the tree in memory. Returns all messages. */
async function expectReadsToMatchTree(conversationId: string, choice: number) {
  const conversation = await getConversation(db, viewer, conversationId);
  const tree = await readTree(db, conversationId);
  const messages = await Array.fromAsync(readFullTree(db, conversation));
  const segments = tree.listSegmentsThrough(ROOT_POSITION).sort((a, b) => a.id - b.id);
  expect(segments).toEqual(linkSegments(segments));

  const messagesById = new Map(messages.map((message) => [message.id, message]));
  function listPath(leafId: number) {
    const path = [messages.findLast(({ segmentId }) => segmentId === leafId)!];
    while (path[0]!.parentId) path.unshift(messagesById.get(path[0]!.parentId)!);
    return path;
  }
  const activePath = listPath(conversation.leafId);
  expect(conversation.messageCount).toBe(activePath.length);
  const index = choice % (activePath.length + 1);
  expect((await findMessageAtIndex(db, conversation, index))?.id).toBe(activePath[index]?.id);
  const pinnedRows = await readPinnedRows(db, getPathSpan(conversation), createTokenBudget(8000));
  expect(listIds(pinnedRows).sort()).toEqual(listIds(activePath.filter(({ pinned }) => pinned)).sort());

  const sample = messages.filter((_, messageIndex) => (messageIndex + choice) % 41 === 0);
  expect(await Promise.all(sample.map((message) => isOnActivePath(db, message)))).toEqual(
    sample.map((message) => activePath.includes(message)),
  );
  for (const message of sample) {
    const leaf = tree.findLastActiveLeaf(message, conversation.leafId);
    expect(await findLastActiveLeaf(db, conversation, message)).toEqual(leaf);

    const path = listPath(leaf.id);
    const position = (choice * message.position) % (conversation.nextPosition + 1);
    const [cursor, size] = [encodeMessageCursor({ position }), 1 + (choice % 9)];
    const isForward = message.position % 2 === 0;
    const page = await listMessages(db, viewer, conversation, {
      through: message.id,
      ...(isForward ? { first: size, after: cursor } : { last: size, before: cursor }),
    });
    const range = path.filter((other) => (isForward ? other.position > position : other.position < position));
    expect(listIds(page.items)).toEqual(listIds(isForward ? range.slice(0, size) : range.slice(-size)));
    expect(isForward ? [page.hasPrevious, page.hasNext] : [page.hasNext, page.hasPrevious]).toEqual([
      range.length < path.length,
      range.length > size,
    ]);
    expect(await page.countItems!()).toBe(path.length);
  }
  return messages;
}

test(
  'after any changes to a deep tree, reads that use jump pointers match the tree in memory',
  { timeout: RUN_COUNT * 30_000 },
  async () => {
    const steps = fc.array(fc.noBias(step), { minLength: 25, maxLength: 25 });
    const property = fc.property(deepTree, steps, async (nodes, changes) => {
      const { conversationId } = await importTree(db, viewer, nodes);
      let messages = await expectReadsToMatchTree(conversationId, 0);
      for (const { action, target, choice } of changes) {
        await ACTIONS[action]!(messages[target % messages.length]!, choice);
        messages = await expectReadsToMatchTree(conversationId, choice);
      }
      const fork = await forkConversation(db, viewer, { messageId: messages.at(-1)!.id });
      expect(await expectReadsToMatchTree(fork.id, 0)).toHaveLength(fork.messageCount);
    });
    await fc.assert(property, { seed: 1, numRuns: RUN_COUNT, endOnFailure: true });
  },
);

test('a branch that was not active recently restores its own continuation', async () => {
  const createChain = (start: number) =>
    Array.from({ length: 100 }, (_, index) => ({
      parent: index < 2 ? null : start + index - 1 - (index % 2),
      preferred: index % 2 === 0,
    }));
  const { conversationId, messageIds } = await importTree(db, viewer, [
    ...createChain(0),
    ...createChain(100),
  ]);
  await selectBranch(db, viewer, messageIds[70]!);
  const { leafId } = await getConversation(db, viewer, conversationId);
  for (const id of messageIds.slice(100)) await selectBranch(db, viewer, id);
  expect((await selectBranch(db, viewer, messageIds[1]!)).leafId).toBe(leafId);
});

test.runIf(hasPostgres)('the migration links existing segments as linkSegments does', async () => {
  const client = new pg.Client(await createPostgresDatabase());
  await client.connect();
  onTestFinished(() => client.end());
  await applyMigrations(client, silentLogger, readMigrations().slice(0, 1));
  const segments = Array.from({ length: 100 }, (_, id) =>
    id % 60 === 0
      ? buildSegment(id, ROOT_POSITION, 0)
      : buildSegment(id, { segmentId: id - (id % 9 ? 1 : 5), position: id }, 1 + (id % 3)),
  );
  const [userId, conversationId] = [createId('User'), createId('Conversation')];
  const rows = segments.map(
    ({ id, parentId, forkPosition, sharedCount }) =>
      `('${conversationId}', ${id}, ${parentId}, ${forkPosition}, ${sharedCount})`,
  );
  await client.query(`
    INSERT INTO users (id, name, email) VALUES ('${userId}', 'Owner', 'owner@example.com');
    INSERT INTO conversations (id, owner_id) VALUES ('${conversationId}', '${userId}');
    INSERT INTO segments (conversation_id, id, parent_id, fork_position, shared_count) VALUES ${rows.toReversed().join()}`);

  await applyMigrations(client, silentLogger);
  const migrated = await client.query(
    'SELECT start_index AS "startIndex", jump_id AS "jumpId", jump_length AS "jumpLength" FROM segments ORDER BY id',
  );
  expect(linkSegments(segments)).toMatchObject(migrated.rows);
});
