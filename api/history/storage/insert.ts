// The only statements that insert conversations, messages and swipes. Each schedules its quota check.
import { createInsertWriter, type Columns } from '../../db/columns.ts';
import type { RowWriter } from '../../db/database.ts';
import { sql } from '../../db/sql.ts';
import type { Conversation, Message, Swipe } from '../../domain/records.ts';
import { packParts, type StoredContent } from '../../domain/swipe-content.ts';
import type { ConversationState } from '../../generated/enums.ts';
import { sanitizeForPostgres, stringifyForPostgres } from '../../lib/text.ts';
import type { QuotaTransaction } from '../../quotas/quotas.ts';
import { buildConversationInsert, type NewConversation } from './conversation-columns.ts';
import { ConversationTransaction } from './conversation-transaction.ts';
import { insertFileUses } from './file-uses.ts';
import { insertRatingTerms } from './rating-terms.ts';
import { queueForSearch } from './search-outbox.ts';
import { buildSizeUpdate } from './size.ts';
import { insertTagUses } from './tags.ts';

export interface InsertedMessage extends Omit<Message, 'selectedSwipe'> {
  selectedSwipe: Pick<Swipe, 'id'>;
  context?: string | null;
}

const MESSAGE_INSERT_COLUMNS: Columns<InsertedMessage> = {
  id: ['uuid', (message) => message.id],
  conversation_id: ['uuid', (message) => message.conversationId],
  segment_id: ['int', (message) => message.segmentId],
  position: ['int', (message) => message.position],
  role: ['message_role', (message) => message.role],
  name: ['text', (message) => message.name && sanitizeForPostgres(message.name)],
  source: ['message_source', (message) => message.source],
  selected_swipe_id: ['uuid', (message) => message.selectedSwipe.id],
  swipe_count: ['int', (message) => message.swipeCount],
  next_swipe_number: ['int', (message) => message.nextSwipeNumber],
  branch_index: ['int', (message) => message.branchIndex],
  branch_count: ['int', (message) => message.branchCount],
  pinned: ['boolean', (message) => message.pinned],
  hidden: ['boolean', (message) => message.hidden],
  context: ['text', ({ context }) => (context ? sanitizeForPostgres(context) : null)],
  metadata: ['jsonb', (message) => stringifyForPostgres(message.metadata)],
  created_at: ['timestamptz', (message) => message.createdAt.toISOString()],
};

const SWIPE_INSERT_COLUMNS: Columns<{ swipe: Swipe; content: StoredContent }> = {
  id: ['uuid', ({ swipe }) => swipe.id],
  conversation_id: ['uuid', ({ swipe }) => swipe.conversationId],
  message_id: ['uuid', ({ swipe }) => swipe.messageId],
  number: ['int', ({ swipe }) => swipe.number],
  index: ['int', ({ swipe }) => swipe.index],
  status: ['swipe_status', ({ swipe }) => swipe.status],
  label: ['text', ({ swipe }) => swipe.label && sanitizeForPostgres(swipe.label)],
  rating: ['rating', ({ swipe }) => swipe.rating],
  rating_comment: ['text', ({ swipe }) => swipe.ratingComment && sanitizeForPostgres(swipe.ratingComment)],
  rated_at: ['timestamptz', ({ swipe }) => swipe.ratedAt?.toISOString() ?? null],
  text: ['text', ({ content }) => content.text],
  layout: ['json', ({ content }) => content.layout],
  bytes: ['int', ({ content }) => content.bytes],
  model: ['text', ({ swipe }) => swipe.model && sanitizeForPostgres(swipe.model)],
  assistant_id: ['uuid', ({ swipe }) => swipe.assistantId],
  assistant_revision: ['int', ({ swipe }) => swipe.assistantRevision],
  finish_reason: ['finish_reason', ({ swipe }) => swipe.finishReason],
  error: ['text', ({ swipe }) => swipe.error && sanitizeForPostgres(swipe.error)],
  input_tokens: ['int', ({ swipe }) => swipe.inputTokens],
  output_tokens: ['int', ({ swipe }) => swipe.outputTokens],
  cached_input_tokens: ['int', ({ swipe }) => swipe.cachedInputTokens],
  cache_write_tokens: ['int', ({ swipe }) => swipe.cacheWriteTokens],
  reasoning_tokens: ['int', ({ swipe }) => swipe.reasoningTokens],
  unapplied_settings: ['json', ({ swipe }) => stringifyForPostgres(swipe.unappliedSettings)],
  context_reduction_cause: [
    'text',
    ({ swipe }) => swipe.contextReductionCause && sanitizeForPostgres(swipe.contextReductionCause),
  ],
  has_structured_output: ['boolean', ({ swipe }) => swipe.hasStructuredOutput],
  duration_ms: ['int', ({ swipe }) => swipe.durationMs],
  metadata: ['jsonb', ({ swipe }) => stringifyForPostgres(swipe.metadata)],
  created_at: ['timestamptz', ({ swipe }) => swipe.createdAt.toISOString()],
};

const writeConversations: RowWriter<NewConversation> = (tx, rows) =>
  tx.write(sql`
    WITH conversation AS (${buildConversationInsert(rows)} RETURNING id)
    INSERT INTO segments (conversation_id, id) SELECT id, 0 FROM conversation`);

/** Also inserts the conversation's first segment, whose id is 0. */
export function insertConversation(
  quotaTx: QuotaTransaction,
  conversation: Conversation,
  state: ConversationState,
): void {
  quotaTx.scheduleQuotaCheck('conversations');
  // The trigger `create_project` may insert a project.
  if (conversation.workspace !== null) quotaTx.scheduleQuotaCheck('storage');
  quotaTx.tx.writeRows(writeConversations, [{ conversation, state }]);
  insertTagUses(quotaTx.tx, conversation);
}

const writeMessages = createInsertWriter('messages', MESSAGE_INSERT_COLUMNS);
const writeSwipes = createInsertWriter('swipes', SWIPE_INSERT_COLUMNS);

/** A `ConversationTransaction` updates the conversation's row anyway, which saves a statement and a row version. */
function addStoredBytes(quotaTx: QuotaTransaction, conversationId: string, byteCount: number): void {
  if (quotaTx instanceof ConversationTransaction && quotaTx.conversation.id === conversationId)
    quotaTx.addBytes(byteCount);
  else quotaTx.tx.write(sql`WITH ${buildSizeUpdate(conversationId, sql`${byteCount}::bigint`)} SELECT`);
}

/** The caller must then insert their swipes, including the selected ones. */
export function insertMessages(quotaTx: QuotaTransaction, messages: InsertedMessage[]): void {
  quotaTx.scheduleQuotaCheck('messages');
  quotaTx.tx.writeRows(writeMessages, messages);
  const contextBytes = messages.reduce(
    (sum, { context }) => sum + Buffer.byteLength(sanitizeForPostgres(context ?? '')),
    0,
  );
  if (contextBytes > 0) addStoredBytes(quotaTx, messages[0]!.conversationId, contextBytes);
}

/** All `swipes` must belong to one conversation. */
export function insertSwipes(quotaTx: QuotaTransaction, swipes: Swipe[]): void {
  if (swipes.length === 0) return;
  const { conversationId } = swipes[0]!;
  const rows = swipes.map((swipe) => ({ swipe, content: packParts(swipe.parts) }));
  quotaTx.tx.writeRows(writeSwipes, rows);
  addStoredBytes(
    quotaTx,
    conversationId,
    rows.reduce((sum, { content }) => sum + content.bytes, 0),
  );
  insertFileUses(quotaTx.tx, conversationId, swipes);
  insertRatingTerms(quotaTx.tx, swipes);
  quotaTx.scheduleQuotaCheck('storage');
  queueForSearch(
    quotaTx.tx,
    rows.map(({ swipe, content }) => ({ swipe, text: content.text })),
  );
}
