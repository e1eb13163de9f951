import type { Database } from '../../db/database.ts';
import { sql } from '../../db/sql.ts';
import type { Message, MessageSource } from '../../domain/records.ts';
import { runIdempotently, type SaveIdempotencyKey } from '../../idempotency/idempotency.ts';
import { ApiError, createInputError } from '../../lib/errors.ts';
import type { Json } from '../../lib/json.ts';
import { assertInputAtMost, LIMITS } from '../../lib/limits.ts';
import { validateMetadata, validateName } from '../../lib/validation.ts';
import type { Viewer } from '../../lib/viewer.ts';
import { loadFileParts } from '../storage/attachments.ts';
import { withLockedConversation } from '../storage/conversation-transaction.ts';
import { lockOwnedFiles } from '../storage/file-uses.ts';
import { loadMessageContent, readSizedMessageRows } from '../storage/lazy-content.ts';
import { getConversation } from '../storage/lookups.ts';
import { selectMessagesById } from '../storage/rows.ts';
import { addMessages } from './messages.ts';
import { getInputFileIds, validateContent, type ContentInput } from './part-input.ts';

export interface AppendInput {
  conversationId: string;
  messages: (ContentInput & {
    name?: string | null;
    source?: MessageSource | null;
    metadata?: Json;
    createdAt?: Date | null;
  })[];
  idempotencyKey?: string | null;
}

/** Allows for the largest request, and for later edits of its messages. */
const MAX_STORED_RESULT_BYTES = 2 * LIMITS.requestBytes;

/** Allows for a client whose clock is ahead of the server's. */
const MAX_CLOCK_SKEW_MS = 5 * 60 * 1000;

function validateCreationTime(inputPath: string, time: Date | null | undefined): Date | undefined {
  if (!time) return undefined;
  if (time.getTime() >= 0 && time.getTime() <= Date.now() + MAX_CLOCK_SKEW_MS) return time;
  throw createInputError(
    `${inputPath} must be between 1970 and the current time; received ${time.toISOString()}.`,
    inputPath,
  );
}

/** Returns the current state of the messages that the first request stored, omitting deleted ones. */
async function loadStoredMessages(
  db: Database,
  viewer: Viewer,
  conversationId: string,
  ids: string[],
): Promise<Message[]> {
  await getConversation(db, viewer, conversationId);
  const rows = await readSizedMessageRows(db, selectMessagesById(sql`SELECT unnest(${ids}::uuid[])`));
  if (rows.reduce((sum, { bytes }) => sum + bytes, 0) <= MAX_STORED_RESULT_BYTES)
    return loadMessageContent(db, rows);
  throw new ApiError(
    'CONFLICT',
    `These messages are already stored, but now exceed the response limit of ${MAX_STORED_RESULT_BYTES.toLocaleString('en')} bytes. Read them by paging.`,
  );
}

async function storeMessages(
  db: Database,
  viewer: Viewer,
  input: AppendInput,
  saveKey: SaveIdempotencyKey,
): Promise<Message[]> {
  const fileIds = [...new Set(input.messages.flatMap(getInputFileIds))];
  const parts = await loadFileParts(db, viewer.userId, fileIds);
  const files = new Map(parts.map((part) => [part.fileId, part]));
  const drafts = input.messages.map((message, index) => ({
    role: message.role,
    name: validateName(`messages[${index}].name`, message.name),
    source: message.source,
    metadata: validateMetadata(message.metadata, `messages[${index}].metadata`),
    swipe: {
      parts: validateContent(`messages[${index}]`, message, files),
      createdAt: validateCreationTime(`messages[${index}].createdAt`, message.createdAt),
    },
  }));
  return withLockedConversation(
    db,
    viewer,
    input.conversationId,
    async (conversationTx) => {
      await lockOwnedFiles(conversationTx.tx, viewer.userId, fileIds);
      const messages = addMessages(conversationTx, drafts);
      saveKey(
        conversationTx.tx,
        messages.map(({ id }) => id),
      );
      return messages;
    },
    { isGrouped: true },
  );
}

export async function appendMessages(db: Database, viewer: Viewer, input: AppendInput): Promise<Message[]> {
  assertInputAtMost('messages', input.messages.length, LIMITS.messagesPerAppend, 'items');
  return runIdempotently(db, viewer, {
    name: 'append',
    input,
    // Files are looked up inside `attempt`, so that a retry succeeds even if they have since become
    // inaccessible.
    attempt: (saveKey) => storeMessages(db, viewer, input, saveKey),
    loadStoredResult: (ids) => loadStoredMessages(db, viewer, input.conversationId, ids),
  });
}
