import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import type { Database, Queryable } from '../../api/db/database.ts';
import { sql } from '../../api/db/sql.ts';
import { getAnswerText } from '../../api/domain/parts.ts';
import { forkConversation } from '../../api/history/bulk/fork.ts';
import { readFullPath } from '../../api/history/bulk/tree-read.ts';
import { createConversation } from '../../api/history/conversations/conversations.ts';
import { deleteBranch, deleteMessage } from '../../api/history/messages/deletion.ts';
import { listSwipes } from '../../api/history/messages/swipe-pages.ts';
import { deleteSwipe, editMessage, selectSwipe } from '../../api/history/messages/swipes.ts';
import type { Viewer } from '../../api/lib/viewer.ts';
import { readAmount, selectConversationCount, selectStorageBytes } from '../../api/quotas/measures.ts';
import { listShares, readSharedPage, type Share } from '../../api/shares/shares.ts';
import { shareConversation } from '../../api/shares/snapshot.ts';
import { appendDrafts, addUser, branchWithDrafts, buildTextDraft } from '../context/support.ts';
import { databaseKinds, openTestDatabase } from '../support/databases.ts';

const MiB = 2 ** 20;
const createTexts = (count: number) => Array.from({ length: count }, (_, index) => `${index}`);

describe.each(databaseKinds)('on %s', (kind) => {
  let db: Database;
  let viewer: Viewer;

  beforeAll(async () => {
    db = await openTestDatabase(kind);
    viewer = await addUser(db);
  }, 120_000);
  afterEach(async () => {
    viewer = await addUser(db);
  });
  afterAll(() => db.close());

  async function createMessages(texts: string[]) {
    return appendDrafts(db, viewer, (await createConversation(db, viewer, {})).id, texts.map(buildTextDraft));
  }

  /** Wraps `db` to await `listener` before each transaction. `transactionNumber` starts at 1. */
  function interceptTransactions(listener: (transactionNumber: number) => unknown): Database {
    let transactionCount = 0;
    return {
      ...db,
      async transaction(work) {
        await listener(++transactionCount);
        return db.transaction(work);
      },
    };
  }

  /** Wraps `db` to record the JSON length of each query result inside a transaction. */
  function recordResultSizes() {
    const sizes: number[] = [];
    const recordingDb: Database = {
      ...db,
      transaction: (work) =>
        db.transaction((tx) => {
          const query: Queryable['query'] = tx.query.bind(tx);
          vi.spyOn(tx, 'query').mockImplementation(async (statement) => {
            const rows = await query(statement);
            sizes.push(JSON.stringify(rows).length);
            return rows;
          });
          return work(tx);
        }),
    };
    return { recordingDb, sizes };
  }

  async function readSharedTexts({ token }: Share) {
    const { pageCount } = await readSharedPage(db, token, 1);
    const pages = await Promise.all(
      Array.from({ length: pageCount }, (_, index) => readSharedPage(db, token, index + 1)),
    );
    return pages.flatMap(({ messages }) => messages.map(({ text }) => text));
  }

  /** Creates a message with a short selected swipe, followed by six swipes of 1 MiB. */
  async function createEditedMessage() {
    const [message] = await createMessages(['short']);
    for (const text of createTexts(6)) await editMessage(db, viewer, message!.id, text.padEnd(MiB, '.'));
    return selectSwipe(db, viewer, message!.selectedSwipe.id);
  }

  const measureQuotas = () =>
    Promise.all(
      [selectConversationCount, selectStorageBytes].map((getAmount) =>
        readAmount(db, getAmount(viewer.userId)),
      ),
    );

  test('a share is complete when the last branch is deleted during the copy', async () => {
    const messages = await createMessages(createTexts(250));
    const [leaf] = await branchWithDrafts(db, viewer, messages.at(-1)!.id, [buildTextDraft('leaf', 1)]);
    const racingDb = interceptTransactions((number) => number === 3 && deleteMessage(db, viewer, leaf!.id));
    const share = await shareConversation(racingDb, viewer, { conversationId: leaf!.conversationId });
    expect(await readSharedTexts(share)).toEqual(createTexts(250));
    expect((await listShares(db, viewer, {})).items).toEqual([share]);
  });

  test('a share has no part of a branch that is deleted during the copy', async () => {
    const messages = await createMessages(createTexts(250));
    const { id, conversationId } = messages[50]!;
    const racingDb = interceptTransactions((number) => number === 3 && deleteBranch(db, viewer, id));
    const share = await shareConversation(racingDb, viewer, { conversationId });
    expect(await readSharedTexts(share)).toEqual(createTexts(50));
  });

  test('a share fails with CONFLICT, and stores nothing, if deletions do not stop', async () => {
    const messages = await createMessages(createTexts(250));
    const racingDb = interceptTransactions(() => deleteMessage(db, viewer, messages.pop()!.id));
    const { conversationId } = messages[0]!;
    await expect(shareConversation(racingDb, viewer, { conversationId })).rejects.toMatchObject({
      code: 'CONFLICT',
    });
    expect(await db.query(sql`SELECT FROM shares WHERE conversation_id = ${conversationId}`)).toEqual([]);
  });

  test('a share reads only selected swipes', async () => {
    const { conversationId } = await createEditedMessage();
    const { recordingDb, sizes } = recordResultSizes();
    const share = await shareConversation(recordingDb, viewer, { conversationId });
    expect(await readSharedTexts(share)).toEqual(['short']);
    expect(Math.max(...sizes)).toBeLessThan(10_000);
  });

  test('a fork reads long swipes one at a time, and copies all of them', async () => {
    const message = await createEditedMessage();
    const { recordingDb, sizes } = recordResultSizes();
    const fork = await forkConversation(recordingDb, viewer, { messageId: message.id });
    expect(Math.max(...sizes)).toBeLessThan(1.1 * MiB);
    const [copy] = await Array.fromAsync(readFullPath(db, fork));
    expect(copy).toMatchObject({ swipeCount: 7, selectedSwipe: { index: 0 } });
    expect(
      copy!.swipes.map(({ index, parts }) => [index, getAnswerText(parts)[0], getAnswerText(parts).length]),
    ).toEqual([[0, 's', 5], ...createTexts(6).map((text, index) => [index + 1, text, MiB])]);
  });

  test('a fork has contiguous swipe indexes when a copied swipe is deleted from its source', async () => {
    const message = await createEditedMessage();
    const racingDb = interceptTransactions(
      (number) => number === 3 && deleteSwipe(db, viewer, message.selectedSwipe.id),
    );
    const fork = await forkConversation(racingDb, viewer, { messageId: message.id });
    const [copy] = await Array.fromAsync(readFullPath(db, fork));
    expect(copy!.swipes.map(({ index }) => index)).toEqual([0, 1, 2, 3, 4, 5, 6]);
  });

  test('a fork fails with CONFLICT when a swipe is deleted before it is copied', async () => {
    const message = await createEditedMessage();
    const { id } = (await listSwipes(db, message, {})).items.at(-1)!;
    const racingDb = interceptTransactions((number) => number === 3 && deleteSwipe(db, viewer, id));
    await expect(forkConversation(racingDb, viewer, { messageId: message.id })).rejects.toMatchObject({
      code: 'CONFLICT',
    });
    expect((await measureQuotas())[0]).toBe(1);
  });

  test('a fork that exceeds the storage quota counts against no quota', async () => {
    const messages = await createMessages(createTexts(4).map((text) => text.padEnd(MiB, '.')));
    const expected = await measureQuotas();
    const limitedViewer = { ...viewer, quotas: { storageBytes: 6.5 * MiB } };
    await expect(
      forkConversation(db, limitedViewer, { messageId: messages.at(-1)!.id }),
    ).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
    expect(await measureQuotas()).toEqual(expected);
  });

  test('a stalled fork counts against no quota, and is checked again before it is published', async () => {
    const [message] = await createMessages(['a']);
    const limitedViewer = { ...viewer, quotas: { conversations: 2 } };
    const racingDb = interceptTransactions(async (number) => {
      if (number !== 2) return;
      await expect(createConversation(db, limitedViewer, {})).rejects.toMatchObject({
        code: 'LIMIT_EXCEEDED',
      });
      await db.query(
        sql`UPDATE conversations SET updated_at = now() - interval '31 seconds' WHERE state = 'FORKING'`,
      );
      await createConversation(db, limitedViewer, { title: 'Created during the stall' });
    });
    await expect(forkConversation(racingDb, limitedViewer, { messageId: message!.id })).rejects.toMatchObject(
      { code: 'LIMIT_EXCEEDED' },
    );
    const titles = await db.query(
      sql`SELECT title FROM conversations WHERE owner_id = ${viewer.userId} AND state = 'LIVE' ORDER BY created_at`,
    );
    expect(titles).toEqual([{ title: 'a' }, { title: 'Created during the stall' }]);
  });

  test('a fork that is marked for purge during the copy is not published', async () => {
    const [message] = await createMessages(['a']);
    const racingDb = interceptTransactions(() =>
      db.query(sql`UPDATE conversations SET state = 'PURGING' WHERE state = 'FORKING'`),
    );
    await expect(forkConversation(racingDb, viewer, { messageId: message!.id })).rejects.toMatchObject({
      code: 'CONFLICT',
    });
    expect((await measureQuotas())[0]).toBe(1);
  });
});
