import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { createTokenBudget } from '../../api/context/budget.ts';
import { getPathSpan } from '../../api/context/history.ts';
import { readContextRows } from '../../api/context/reads.ts';
import type { Database } from '../../api/db/database.ts';
import { raw, sql } from '../../api/db/sql.ts';
import type { Conversation, Message } from '../../api/domain/records.ts';
import {
  activateBranch,
  addBranch,
  encodeMessageCursor,
  findMessageAtIndex,
  getMessage,
  insertMessagesAfter,
  isInEditedSummary,
  isOnActivePath,
  listMessages,
  listSiblingMessages,
  selectBranch,
  updateMessage,
  withLockedMessage,
  type ConversationTransaction,
} from '../../api/history/index.ts';
import type { MessagePageArgs } from '../../api/history/messages/message-pages.ts';
import type { Viewer } from '../../api/lib/viewer.ts';
import { addUser, buildTextDraft } from '../context/support.ts';
import { buildNewMessage, importTree } from '../history/tree-fixture.ts';
import { databaseKinds, openTestDatabase } from '../support/databases.ts';
import { measureWork } from './explain.ts';

vi.mock('../../api/db/embedded/maintenance.ts', () => ({ scheduleMaintenance: () => () => {} }));

const DEPTH = 1500;
const MAX_ROWS = 200;

interface Fixture {
  viewer: Viewer;
  conversation: Conversation;
  /** Messages of the active path. */
  first: Message;
  middle: Message;
  last: Message;
  /** The inactive sibling of `middle`. */
  abandoned: Message;
}

/** Each turn has an abandoned message and a sibling that starts a segment, so the active path has `depth` segments. */
async function buildFixture(db: Database, depth: number): Promise<Fixture> {
  const viewer = await addUser(db);
  const nodes = Array.from({ length: 2 * depth }, (_, index) => ({
    parent: index < 2 ? null : index - 1 - (index % 2),
    preferred: index % 2 === 0,
  }));
  const { messageIds } = await importTree(db, viewer, nodes);
  const [first, middle, last, abandoned] = await Promise.all(
    [1, depth + 1, -1, depth].map((index) => getMessage(db, viewer, messageIds.at(index)!)),
  );
  await updateMessage(db, viewer, first!.id, { pinned: true });
  await db.query(sql`
    INSERT INTO checkpoints (id, conversation_id, segment_id, position, summary, model)
    SELECT gen_random_uuid(), conversation_id, segment_id, position, 'A summary.', 'model'
    FROM messages WHERE id = ${middle!.id}`);
  const conversation = await selectBranch(db, viewer, last!.id);
  return { viewer, conversation, first: first!, middle: middle!, last: last!, abandoned: abandoned! };
}

type Read = (db: Database, fixture: Fixture) => Promise<unknown>;

const createPageRead =
  (getArgs: (fixture: Fixture) => MessagePageArgs): Read =>
  (db, fixture) =>
    listMessages(db, fixture.viewer, fixture.conversation, getArgs(fixture));

const READS: Record<string, Read> = {
  'the newest page': createPageRead(() => ({ last: 4 })),
  'the first page': createPageRead(() => ({ first: 4 })),
  'paging backward': createPageRead(({ middle }) => ({ last: 4, before: encodeMessageCursor(middle) })),
  'paging forward': createPageRead(({ middle }) => ({ first: 4, after: encodeMessageCursor(middle) })),
  'a page around a message': createPageRead(({ middle }) => ({ first: 2, around: middle.id })),
  'a page of an inactive branch': createPageRead(({ abandoned }) => ({ first: 4, through: abandoned.id })),
  'the message at an index': (db, { conversation }) => findMessageAtIndex(db, conversation, 1),
  'the siblings of a root message': (db, { first }) => listSiblingMessages(db, first, {}),
  'the siblings of a later message': (db, { middle }) => listSiblingMessages(db, middle, {}),
  'whether distant messages are active': (db, { first, middle, abandoned }) =>
    Promise.all([first, middle, abandoned].map((message) => isOnActivePath(db, message))),
  'a context with a distant pin and checkpoint': (db, { conversation }) =>
    readContextRows(db, getPathSpan(conversation), { ...createTokenBudget(8000), tokens: 20 }),
  'the checkpoints that cover a message': (db, { first }) => isInEditedSummary(db, first),
};

describe.each(databaseKinds)(`with ${DEPTH} nested branches on %s`, (kind) => {
  let db: Database;
  let fixture: Fixture;

  beforeAll(async () => {
    db = await openTestDatabase(kind);
    await db.query(raw('ALTER TABLE segments SET (autovacuum_enabled = false)'));
    const tinyFixture = await buildFixture(db, 2);
    await db.query(raw('ANALYZE'));
    for (const read of Object.values(READS))
      await measureWork(db, 'tiny', (recordingDb) => read(recordingDb, tinyFixture));
    fixture = await buildFixture(db, DEPTH);
  }, 120_000);
  afterAll(() => db.close());

  /** Returns the number of rows of `segments` that `write` reads. */
  function countSegmentRows(
    { id }: Message,
    write: (conversationTx: ConversationTransaction, message: Message) => Promise<unknown>,
  ) {
    return withLockedMessage(db, fixture.viewer, id, async (conversationTx, message) => {
      async function readRowCount() {
        const [row] = await conversationTx.tx.query<{ count: number }>(
          sql`SELECT seq_tup_read + idx_tup_fetch AS count FROM pg_stat_xact_user_tables WHERE relname = 'segments'`,
        );
        return row!.count;
      }
      const initialCount = await readRowCount();
      await write(conversationTx, message);
      return (await readRowCount()) - initialCount;
    });
  }

  describe.each(['tiny', 'stale', 'fresh'])('and %s statistics', (generation) => {
    beforeAll(async () => {
      if (generation === 'fresh') await db.query(raw('ANALYZE'));
    });

    test.each(Object.entries(READS))('%s reads few rows', async (_name, read) => {
      const { rows } = await measureWork(db, generation, (recordingDb) => read(recordingDb, fixture));
      expect(rows).toBeGreaterThan(0);
      expect(rows).toBeLessThan(MAX_ROWS);
    });

    test('making and switching branches reads few segments', async () => {
      const { first, middle, last, abandoned } = fixture;
      const rowCounts = [
        await countSegmentRows(abandoned, activateBranch),
        await countSegmentRows(middle, activateBranch),
        await countSegmentRows(first, (conversationTx, message) =>
          addBranch(conversationTx, message, [buildTextDraft('New', 0)]),
        ),
        await countSegmentRows(middle, (conversationTx, { id }) =>
          insertMessagesAfter(conversationTx, id, [buildNewMessage()], false),
        ),
        await countSegmentRows(first, activateBranch),
      ];
      expect(Math.min(...rowCounts)).toBeGreaterThan(0);
      expect(Math.max(...rowCounts)).toBeLessThan(MAX_ROWS);
      expect(await isOnActivePath(db, last)).toBe(true);
    });
  });
});
