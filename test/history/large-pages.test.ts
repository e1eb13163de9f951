import * as fc from 'fast-check';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import type { Database } from '../../api/db/database.ts';
import { getAnswerText } from '../../api/domain/parts.ts';
import type { Message, Swipe } from '../../api/domain/records.ts';
import { forkConversation } from '../../api/history/bulk/fork.ts';
import { createConversation } from '../../api/history/conversations/conversations.ts';
import { deleteConversation } from '../../api/history/conversations/trash.ts';
import { appendMessages } from '../../api/history/messages/append.ts';
import { deleteBranch, deleteMessage } from '../../api/history/messages/deletion.ts';
import {
  encodeMessageCursor,
  listMessages,
  listSiblingMessages,
  type MessagePageArgs,
} from '../../api/history/messages/message-pages.ts';
import { encodeSwipeCursor, findSwipeAtIndex, listSwipes } from '../../api/history/messages/swipe-pages.ts';
import { editMessage } from '../../api/history/messages/swipes.ts';
import { getConversation } from '../../api/history/storage/lookups.ts';
import { LIMITS } from '../../api/lib/limits.ts';
import { truncatePageToBytes } from '../../api/lib/paging.ts';
import type { Viewer } from '../../api/lib/viewer.ts';
import { appendDrafts, addUser, branchWithDrafts, buildTextDraft } from '../context/support.ts';
import { openTestDatabase } from '../support/databases.ts';

// Three long texts fit in a page, and four in the response to a repeated append.
vi.mock('../../api/lib/limits.ts', async (original) => {
  const limits = await original<typeof import('../../api/lib/limits.ts')>();
  return { ...limits, LIMITS: { ...limits.LIMITS, pageBytes: 1_000_000, requestBytes: 700_000 } };
});

const createLongText = (index: number) => `${index}`.padEnd(300_000, '.');
const getText = ({ parts }: Swipe) => getAnswerText(parts);
/** Returns the index of each swipe's long text, or -1 if the text is incomplete. */
const getTextIndexes = (swipes: Swipe[]) =>
  swipes.map(getText).map((text) => (text === createLongText(parseInt(text)) ? parseInt(text) : -1));

let db: Database;
let viewer: Viewer;
let messages: Message[];

async function readPage(args: MessagePageArgs, id = messages[0]!.conversationId) {
  const { items, hasPrevious, hasNext } = await listMessages(
    db,
    viewer,
    await getConversation(db, viewer, id),
    args,
  );
  return [hasPrevious, getTextIndexes(items.map(({ selectedSwipe }) => selectedSwipe)), hasNext];
}

async function createMessages(texts: string[]) {
  return appendDrafts(db, viewer, (await createConversation(db, viewer, {})).id, texts.map(buildTextDraft));
}

beforeAll(async () => {
  db = await openTestDatabase();
  viewer = await addUser(db);
  messages = await createMessages([0, 1, 2, 3, 4, 5, 6].map(createLongText));
}, 120_000);
afterAll(() => db.close());

test('a truncated page is a contiguous range around its anchor, and reports the omitted items', async () => {
  const sizes = fc.array(fc.nat(LIMITS.pageBytes / 2), { minLength: 2 });
  const property = fc.property(sizes, fc.nat(), (bytes, choice) => {
    const allItems = bytes.map((size, index) => ({ bytes: size, index }));
    const anchor = choice % (allItems.length + 1);
    const truncatedPage = truncatePageToBytes(
      { items: allItems, hasPrevious: false, hasNext: false },
      anchor,
    );
    const [start, end] = [truncatedPage.items[0]!.index, truncatedPage.items.at(-1)!.index + 1];
    expect(truncatedPage).toEqual({
      items: allItems.slice(start, end),
      hasPrevious: start > 0,
      hasNext: end < allItems.length,
    });
    expect(truncatedPage.items).toContain(allItems[anchor] ?? allItems.at(-1));
    expect(truncatedPage.items.length).toBeGreaterThan(1);
    expect(truncatedPage.items.reduce((sum, item) => sum + item.bytes, 0)).toBeLessThanOrEqual(
      LIMITS.pageBytes,
    );
  });
  await fc.assert(property, { seed: 1 });
});

test('a page of long messages is truncated, in every direction', async () => {
  expect(await readPage({ first: 200 })).toEqual([false, [0, 1, 2], true]);
  expect(await readPage({ first: 200, after: encodeMessageCursor(messages[3]!) })).toEqual([
    true,
    [4, 5, 6],
    false,
  ]);
  expect(await readPage({ last: 200 })).toEqual([true, [4, 5, 6], false]);
  expect(await readPage({ last: 200, before: encodeMessageCursor(messages[4]!) })).toEqual([
    true,
    [1, 2, 3],
    true,
  ]);
  expect(await readPage({ first: 200, around: messages[3]!.id })).toEqual([true, [2, 3, 4], true]);
  expect(await readPage({ first: 0, around: messages[3]!.id })).toEqual([true, [], true]);
});

test('a page of long swipes or branches is truncated', async () => {
  let [message] = await createMessages([createLongText(0)]);
  for (const index of [1, 2, 3, 4])
    message = await editMessage(db, viewer, message!.id, createLongText(index));
  const firstPage = await listSwipes(db, message!, {});
  const secondPage = await listSwipes(db, message!, { after: encodeSwipeCursor(firstPage.items.at(-1)!) });
  expect([getTextIndexes(firstPage.items), firstPage.hasNext]).toEqual([[0, 1, 2], true]);
  expect([getTextIndexes(secondPage.items), secondPage.hasNext]).toEqual([[3, 4], false]);
  expect(getTextIndexes([(await findSwipeAtIndex(db, message!, 1))!])).toEqual([1]);

  for (const index of [5, 6, 7])
    [message] = await branchWithDrafts(db, viewer, message!.id, [buildTextDraft(createLongText(index), 0)]);
  const { items, hasNext } = await listSiblingMessages(db, message!, {});
  expect([getTextIndexes(items.map(({ selectedSwipe }) => selectedSwipe)), hasNext]).toEqual([
    [4, 5, 6],
    true,
  ]);
});

test('a fork of long messages is copied in several batches, and is complete', async () => {
  const transactions = vi.spyOn(db, 'transaction');
  const fork = await forkConversation(db, viewer, { messageId: messages[5]!.id });
  expect(transactions.mock.calls.length).toBeGreaterThan(3);
  transactions.mockRestore();
  expect(await readPage({ first: 3 }, fork.id)).toEqual([false, [0, 1, 2], true]);
  expect(await readPage({ last: 3 }, fork.id)).toEqual([true, [3, 4, 5], false]);
});

test('a fork fails if its source is deleted while it is copied', async () => {
  const [first, last] = await createMessages(['a', 'b']);
  const transaction = db.transaction.bind(db);
  vi.spyOn(db, 'transaction').mockImplementationOnce(async (work) => {
    vi.restoreAllMocks();
    await deleteConversation(db, viewer, first!.conversationId);
    return transaction(work);
  });
  await expect(forkConversation(db, viewer, { messageId: last!.id })).rejects.toMatchObject({
    code: 'NOT_FOUND',
  });
});

test('a repeated append returns the remaining messages of the first, unless they have become too large', async () => {
  const { id: conversationId } = await createConversation(db, viewer, {});
  const texts = ['a', 'b', 'c', 'd', 'e', 'f'].map((text) => ({ role: 'USER' as const, text }));
  const appendTexts = () =>
    appendMessages(db, viewer, { conversationId, messages: texts, idempotencyKey: 'key' });
  const [deleted, ...rest] = (await appendTexts()).map(({ id }) => id);
  await deleteMessage(db, viewer, deleted!);
  expect((await appendTexts()).map(({ id }) => id)).toEqual(rest);
  for (const id of rest) await editMessage(db, viewer, id, createLongText(0));
  await expect(appendTexts()).rejects.toMatchObject({
    code: 'CONFLICT',
    message: expect.stringMatching(/already stored/),
  });
});

test('a branch that is deleted between two reads is not found', async () => {
  const [first] = await createMessages(['a']);
  const [other] = await branchWithDrafts(db, viewer, first!.id, [buildTextDraft('b', 0)]);
  await deleteBranch(db, viewer, other!.id);
  await expect(listSiblingMessages(db, other!, {})).rejects.toMatchObject({ code: 'NOT_FOUND' });
});
