import { createUpdateWriter } from '../../db/columns.ts';
import type { Database, Transaction } from '../../db/database.ts';
import { raw, sql, type Sql } from '../../db/sql.ts';
import type { Conversation, Message, Swipe } from '../../domain/records.ts';
import { recordEvents, type EventInput } from '../../events/log.ts';
import { createNotFoundError } from '../../lib/errors.ts';
import { getEntityType } from '../../lib/ids.ts';
import { canAccessConversation, type Quotas, type Writer } from '../../lib/viewer.ts';
import { withQuotaChecks, type QuotaKind, type QuotaTransaction } from '../../quotas/quotas.ts';
import { CONVERSATION_COLUMNS } from './conversation-columns.ts';
import {
  IS_LIVE,
  selectMessages,
  SWIPE_COLUMNS,
  toMessage,
  toSwipe,
  type MessageRow,
  type SwipeRow,
} from './rows.ts';

type UpdatableFields = Pick<
  Conversation,
  'title' | 'titleSourceTime' | 'leafId' | 'nextPosition' | 'messageCount' | 'updatedAt'
>;
type Work<Args extends unknown[], Result> = (
  conversationTx: ConversationTransaction,
  ...args: Args
) => Result | Promise<Result>;

const updateConversations = createUpdateWriter<{ conversation: Conversation; addedBytes: number }>(
  'conversations',
  {
    id: ['uuid', ({ conversation }) => conversation.id],
    title: ['text', ({ conversation }) => conversation.title],
    title_source_time: ['timestamptz', ({ conversation }) => conversation.titleSourceTime?.toISOString()],
    leaf_id: ['int', ({ conversation }) => conversation.leafId],
    next_position: ['int', ({ conversation }) => conversation.nextPosition],
    message_count: ['int', ({ conversation }) => conversation.messageCount],
    updated_at: ['timestamptz', ({ conversation }) => conversation.updatedAt.toISOString()],
    added_bytes: ['bigint', ({ addedBytes }) => addedBytes],
  },
  ['id'],
  `title = given.title, title_source_time = given.title_source_time, leaf_id = given.leaf_id, next_position = given.next_position,
    message_count = given.message_count, updated_at = given.updated_at, bytes = bytes + added_bytes`,
);

/** The topic that is signaled when running replies of `conversationId` may have been ended or deleted. */
export function getRepliesTopic(conversationId: string): string {
  return `replies:${conversationId}`;
}

/**
 * A transaction that holds one conversation's row lock. It collects field changes, events and quota checks,
 * and applies them in that order before the commit.
 */
export class ConversationTransaction implements QuotaTransaction {
  readonly tx: Transaction;
  readonly conversation: Conversation;
  readonly #quotaTx: QuotaTransaction;
  readonly #events: EventInput[] = [];
  #isDirty = false;
  #addedBytes = 0;

  private constructor(quotaTx: QuotaTransaction, conversation: Conversation) {
    this.tx = quotaTx.tx;
    this.#quotaTx = quotaTx;
    this.conversation = conversation;
  }

  /**
   * Runs `work` on `conversation`, whose row `tx` must have locked or be about to insert. It must be the
   * last step of `tx` that takes locks.
   */
  static apply<Result>(
    tx: Transaction,
    conversation: Conversation,
    quotas: Quotas,
    work: Work<[], Result>,
  ): Promise<Result> {
    return withQuotaChecks(tx, quotas, conversation, async (quotaTx) => {
      const conversationTx = new ConversationTransaction(quotaTx, conversation);
      const result = await work(conversationTx);
      conversationTx.#flushChanges();
      return result;
    });
  }

  scheduleQuotaCheck(...kinds: QuotaKind[]): void {
    this.#quotaTx.scheduleQuotaCheck(...kinds);
  }

  emit(event: EventInput): void {
    this.#events.push(event);
  }

  /** Changes `conversation` immediately, and its row once `work` has finished. */
  update(fields: Partial<UpdatableFields>): void {
    Object.assign(this.conversation, fields);
    this.#isDirty = true;
  }

  /** Adds to the conversation's stored size, in the statement of `update`. */
  addBytes(byteCount: number): void {
    this.#addedBytes += byteCount;
    this.#isDirty = true;
  }

  /** Sets `updatedAt`, which moves the conversation to the top of the list. */
  touch(): void {
    this.update({ updatedAt: new Date() });
  }

  /** Makes running replies check their leases. Call it after deleting anything that may contain one. */
  recheckReplies(): void {
    this.tx.signal(getRepliesTopic(this.conversation.id));
  }

  #flushChanges(): void {
    const { tx, conversation } = this;
    if (this.#isDirty) tx.writeRows(updateConversations, [{ conversation, addedBytes: this.#addedBytes }]);
    if (this.#events.length > 0) recordEvents(tx, conversation, this.#events);
  }
}

/**
 * Locks a conversation in any state. Later statements in `tx` see every previously committed change to it.
 */
export async function lockConversation(
  tx: Transaction,
  id: string | Sql,
): Promise<(Conversation & { isLive: boolean }) | undefined> {
  const [conversation] = await tx.query<Conversation & { isLive: boolean }>(sql`
    SELECT ${CONVERSATION_COLUMNS}, ${IS_LIVE} AS is_live FROM conversations c WHERE id = ${id} FOR NO KEY UPDATE`);
  return conversation;
}

/** Locks a conversation. Returns undefined unless it is live and `writer` can access it. */
export async function lockOwnedConversation(
  tx: Transaction,
  writer: Writer,
  id: string | Sql,
): Promise<Conversation | undefined> {
  const conversation = await lockConversation(tx, id);
  return conversation?.isLive && canAccessConversation(writer, conversation) ? conversation : undefined;
}

export async function readMessage(tx: Transaction, id: string | Sql): Promise<Message | undefined> {
  const [row] = await tx.query<MessageRow>(selectMessages(sql`SELECT ${id}::uuid`));
  return row && toMessage(row);
}

export async function readSwipe(tx: Transaction, id: string | Sql): Promise<Swipe | undefined> {
  const [row] = await tx.query<SwipeRow>(sql`SELECT ${SWIPE_COLUMNS} FROM swipes s WHERE id = ${id}`);
  return row && toSwipe(row);
}

/** `isGrouped` allows a group commit, with the limits of `TransactionOptions.groupKey`. */
export async function withLockedConversation<Result>(
  db: Database,
  writer: Writer,
  id: string,
  work: Work<[], Result>,
  { isGrouped = false } = {},
): Promise<Result> {
  if (getEntityType(id) !== 'Conversation') throw createNotFoundError('conversation', id);
  return db.transaction(
    async (tx) => {
      const conversation = await lockOwnedConversation(tx, writer, id);
      if (!conversation) throw createNotFoundError('conversation', id);
      return ConversationTransaction.apply(tx, conversation, writer.quotas, work);
    },
    { groupKey: isGrouped ? id : undefined },
  );
}

const CHILD_TABLES = {
  Message: { entityName: 'message', table: raw('messages') },
  Swipe: { entityName: 'swipe', table: raw('swipes') },
};

/**
 * Locks the conversation of a message or swipe, and calls `read` in the same round trip. Throws `NOT_FOUND` unless
 * `writer` can access the conversation and `read` returns a value.
 */
export async function withLockedChild<Value, Result>(
  db: Database,
  writer: Writer,
  { type, id }: { type: keyof typeof CHILD_TABLES; id: string },
  read: (tx: Transaction) => Promise<Value | undefined>,
  work: Work<[Value], Result>,
): Promise<Result> {
  const { entityName, table } = CHILD_TABLES[type];
  if (getEntityType(id) !== type) throw createNotFoundError(entityName, id);
  return db.transaction(async (tx) => {
    const [conversation, value] = await Promise.all([
      lockOwnedConversation(tx, writer, sql`(SELECT conversation_id FROM ${table} WHERE id = ${id})`),
      read(tx),
    ]);
    if (!conversation || !value) throw createNotFoundError(entityName, id);
    return ConversationTransaction.apply(tx, conversation, writer.quotas, (conversationTx) =>
      work(conversationTx, value),
    );
  });
}

export function withLockedMessage<Result>(
  db: Database,
  writer: Writer,
  id: string,
  work: Work<[Message], Result>,
): Promise<Result> {
  return withLockedChild(db, writer, { type: 'Message', id }, (tx) => readMessage(tx, id), work);
}

export function withLockedSwipe<Result>(
  db: Database,
  writer: Writer,
  id: string,
  work: Work<[Message, Swipe], Result>,
): Promise<Result> {
  async function readBoth(tx: Transaction): Promise<[Message, Swipe] | undefined> {
    const [message, swipe] = await Promise.all([
      readMessage(tx, sql`(SELECT message_id FROM swipes WHERE id = ${id})`),
      readSwipe(tx, id),
    ]);
    return message && swipe && [message, swipe];
  }
  return withLockedChild(db, writer, { type: 'Swipe', id }, readBoth, (conversationTx, records) =>
    work(conversationTx, ...records),
  );
}
