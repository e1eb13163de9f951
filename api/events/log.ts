import { buildRowTable, type Columns } from '../db/columns.ts';
import type { Database, RowWriter, Transaction } from '../db/database.ts';
import { sql, type Sql } from '../db/sql.ts';
import type { EventModel } from '../generated/models.ts';
import type { Ownership } from '../lib/viewer.ts';

export const EVENT_KINDS = {
  CONVERSATION_CREATED: 'A conversation was created, imported or forked. It may already contain messages.',
  CONVERSATION_UPDATED: 'The title, tags or other settings of the conversation changed.',
  CONVERSATION_DELETED: 'The conversation was moved to the trash, or purged.',
  CONVERSATION_RESTORED: 'The conversation was restored from the trash.',
  MESSAGE_ADDED: 'A message was added to the end of the active path.',
  MESSAGES_ADDED: 'Many messages were added at once. Read them by paging.',
  MESSAGE_UPDATED:
    "A message's swipes, selected swipe, ratings, pinned flag, hidden flag or metadata changed.",
  MESSAGE_DELETED: 'A message was deleted. The active path may now end in another branch.',
  BRANCH_SELECTED: 'The active path now includes the message.',
  BRANCH_DELETED: 'A message and all its descendants were deleted.',
  MESSAGES_RESTORED: 'A deleted message was restored, possibly with descendants. Read them by paging.',
  CHECKPOINT_CHANGED: 'A summary was stored, edited or undone.',
  COMPACTION_ENDED: 'A compaction run finished, failed or was stopped.',
  REPLY_STARTED: 'The swipe began to stream, or was continued.',
  REPLY_ENDED: 'The swipe stopped streaming, for any reason, or stopped waiting for a tool call.',
  TOOL_CALL_UPDATED:
    'A tool call in the swipe was created, approved, denied or started, or received its result.',
  TOOL_CALL_WAITING: 'At least one tool call in the swipe began to wait for approval or for its result.',
  DIRECTIVE: 'A generated or captured reply contains a directive.',
} as const;

export type EventKind = keyof typeof EVENT_KINDS;

export interface EventInput extends Partial<Pick<EventModel, 'messageId' | 'swipeId' | 'directiveLine'>> {
  kind: EventKind;
}

export interface Event extends EventInput, Pick<EventModel, 'conversationId' | 'externalId' | 'createdAt'> {
  /** Increases by 1 for each event of a user, without gaps. An end user receives a subset of its application's. */
  number: number;
}

const EXPIRY_BATCH_SIZE = 2000;
/** Per user. Far above any database's commit rate, and low enough for event numbers to have 15 digits. */
const MAX_EVENTS_PER_MS = 100;

export function getEventsTopic(userId: string): string {
  return `events:${userId}`;
}

type EventSubject = Ownership & { id: string; temporary: boolean };
type EventRow = { subject: EventSubject; event: EventInput };

const EVENT_COLUMNS: Columns<EventRow> = {
  ordinal: ['int', (_row, index) => index + 1],
  kind: ['text', ({ event }) => event.kind],
  conversation_id: ['uuid', ({ subject }) => subject.id],
  end_user_id: ['uuid', ({ subject }) => subject.endUserId],
  temporary: ['boolean', ({ subject }) => subject.temporary],
  message_id: ['uuid', ({ event }) => event.messageId],
  swipe_id: ['uuid', ({ event }) => event.swipeId],
  directive_line: ['int', ({ event }) => event.directiveLine],
};

function buildEventInsert(userId: string, rows: EventRow[]): Sql {
  const externalId = rows.some(({ subject }) => subject.endUserId)
    ? sql`(SELECT external_id FROM end_users WHERE id = given.end_user_id)`
    : sql`NULL`;
  return sql`
    WITH feed AS (
      INSERT INTO feeds (user_id, head) VALUES (${userId}, ${rows.length})
      ON CONFLICT (user_id) DO UPDATE SET head = feeds.head + excluded.head
      RETURNING user_id, head - ${rows.length} AS previous)
    INSERT INTO events (user_id, number, kind, conversation_id, end_user_id, external_id, temporary, message_id, swipe_id, directive_line)
    SELECT user_id, previous + ordinal, kind, conversation_id, end_user_id, ${externalId}, temporary, message_id, swipe_id, directive_line
    FROM feed, ${buildRowTable('given', EVENT_COLUMNS, rows)}`;
}

/** Locks the feeds in the order of their ids. */
const writeEvents: RowWriter<EventRow> = (tx, rows) => {
  const rowsByUser = Map.groupBy(rows, ({ subject }) => subject.ownerId);
  for (const userId of [...rowsByUser.keys()].sort())
    tx.write(buildEventInsert(userId, rowsByUser.get(userId)!));
};

/**
 * Numbers `events` under the row lock of the user's feed, so that they commit in order. Call it after the
 * transaction's other writes, because the lock is held until the commit.
 */
export function recordEvents(tx: Transaction, subject: EventSubject, events: EventInput[]): void {
  tx.writeRows(
    writeEvents,
    events.map((event) => ({ subject, event })),
    { locksLast: true },
  );
  tx.signal(getEventsTopic(subject.ownerId));
  if (subject.endUserId) tx.signal(getEventsTopic(subject.endUserId));
}

export function readEvents(
  db: Database,
  { ownerId, endUserId }: Ownership,
  after: number,
  limit: number,
): Promise<Event[]> {
  const feedCondition = endUserId ? sql`end_user_id = ${endUserId}` : sql`user_id = ${ownerId}`;
  return db.query<Event>(sql`
    SELECT number, kind, conversation_id, external_id, message_id, swipe_id, directive_line, created_at FROM events
    WHERE ${feedCondition} AND number > ${after} ORDER BY number LIMIT ${limit}`);
}

/** The feed contains the events numbered from `expiredThrough + 1` to `head`. */
export async function getFeedRange(
  db: Database,
  userId: string,
): Promise<{ expiredThrough: number; head: number }> {
  const [range] = await db.query<{ expiredThrough: number; head: number }>(
    sql`SELECT expired_through, head FROM feeds WHERE user_id = ${userId}`,
  );
  return range ?? { expiredThrough: 0, head: 0 };
}

/** Deletes one batch of events older than `retentionMs` from one feed. Returns true if it found any. */
export async function expireEvents(db: Database, retentionMs: number): Promise<boolean> {
  const cutoff = new Date(Date.now() - retentionMs);
  const expiredFeeds = await db.query(sql`
    WITH feed AS (
      UPDATE feeds f SET expired_through = (
        SELECT max(number) FROM events e
        WHERE e.user_id = f.user_id AND e.created_at < ${cutoff}
          AND e.number BETWEEN f.expired_through + 1 AND f.expired_through + ${EXPIRY_BATCH_SIZE})
      WHERE user_id = (
        SELECT user_id FROM feeds due
        WHERE (SELECT created_at FROM events e
               WHERE e.user_id = due.user_id AND e.number = due.expired_through + 1) < ${cutoff}
        LIMIT 1 FOR UPDATE SKIP LOCKED)
      RETURNING user_id, expired_through
    ), deleted AS (
      DELETE FROM events
      WHERE user_id = (SELECT user_id FROM feed) AND number <= (SELECT expired_through FROM feed))
    SELECT 1 FROM feed`);
  return expiredFeeds.length > 0;
}

/**
 * Expires every cursor ever issued, after a backup is restored. The numbers issued since the backup are
 * unknown, so each feed advances to a number derived from the clock.
 */
export async function resetFeeds(db: Database): Promise<void> {
  await db.query(sql`
    INSERT INTO feeds (user_id, head, expired_through)
    SELECT id, start, start FROM users LEFT JOIN feeds ON user_id = id,
      greatest(head + 1, ${Date.now() * MAX_EVENTS_PER_MS}) AS start
    ON CONFLICT (user_id) DO UPDATE SET head = excluded.head, expired_through = excluded.head`);
}
