import type { Database, Transaction } from '../../db/database.ts';
import { sql } from '../../db/sql.ts';
import { withDiskReserve } from '../../db/with-disk-reserve.ts';
import { toTextParts, type Part } from '../../domain/parts.ts';
import type { Message, Swipe } from '../../domain/records.ts';
import { packParts } from '../../domain/swipe-content.ts';
import { isWaitStatus } from '../../domain/tool-status.ts';
import { runIdempotently } from '../../idempotency/idempotency.ts';
import { ApiError } from '../../lib/errors.ts';
import { createId } from '../../lib/ids.ts';
import { sanitizeForPostgres, stringifyForPostgres } from '../../lib/text.ts';
import { validateName, validatePrompt } from '../../lib/validation.ts';
import type { Viewer } from '../../lib/viewer.ts';
import {
  readSwipe,
  withLockedChild,
  withLockedMessage,
  withLockedSwipe,
  type ConversationTransaction,
} from '../storage/conversation-transaction.ts';
import {
  createPendingDeletion,
  saveDeletedRun,
  type DeletionOptions,
  type DeletionResult,
  type PendingDeletion,
} from '../storage/deleted-runs.ts';
import { insertFileUses } from '../storage/file-uses.ts';
import { insertSwipes } from '../storage/insert.ts';
import { findMessage } from '../storage/lookups.ts';
import { replaceRatingTerms } from '../storage/rating-terms.ts';
import { joinById, MESSAGE_COLUMNS, toMessage, type MessageRow } from '../storage/rows.ts';
import { invalidateSearchIndex } from '../storage/search-deletions.ts';
import { queueForSearch } from '../storage/search-outbox.ts';
import { buildSizeUpdate, FREED_SWIPE_BYTES, selectOverrideBytes } from '../storage/size.ts';
import {
  deleteCoveringCheckpoints,
  MAY_BE_SUMMARISED,
  suspendCheckpoints,
} from '../tree/checkpoint-validity.ts';
import { isTitleDerivedFrom, replaceDeletedTitle } from './derived-title.ts';

export type SwipeDraft = Pick<Swipe, 'parts'> &
  Partial<Omit<Swipe, 'id' | 'conversationId' | 'messageId' | 'number' | 'index'>>;

/** Returns the next swipe of `message`, unsaved. */
export function buildSwipe(
  message: Pick<Message, 'id' | 'conversationId' | 'nextSwipeNumber' | 'swipeCount'>,
  draft: SwipeDraft,
): Swipe {
  return {
    status: draft.status ?? 'COMPLETE',
    label: draft.label ?? null,
    rating: draft.rating ?? null,
    ratingComment: draft.rating ? (draft.ratingComment ?? null) : null,
    ratedAt: draft.rating ? (draft.ratedAt ?? new Date()) : null,
    model: draft.model ?? null,
    assistantId: draft.assistantId ?? null,
    assistantRevision: draft.assistantRevision ?? null,
    finishReason: draft.finishReason ?? null,
    error: draft.error ?? null,
    inputTokens: draft.inputTokens ?? null,
    outputTokens: draft.outputTokens ?? null,
    cachedInputTokens: draft.cachedInputTokens ?? null,
    cacheWriteTokens: draft.cacheWriteTokens ?? null,
    reasoningTokens: draft.reasoningTokens ?? null,
    unappliedSettings: draft.unappliedSettings ?? null,
    contextReductionCause: draft.contextReductionCause ?? null,
    hasStructuredOutput: draft.hasStructuredOutput ?? false,
    durationMs: draft.durationMs ?? null,
    metadata: draft.metadata ?? null,
    createdAt: draft.createdAt ?? new Date(),
    parts: draft.parts,
    id: createId('Swipe'),
    conversationId: message.conversationId,
    messageId: message.id,
    number: message.nextSwipeNumber,
    index: message.swipeCount,
  };
}

/** Saves the selected swipe and swipe counts of `message`, and emits an event for `changedSwipe`. */
export function saveSwipeSelection(
  conversationTx: ConversationTransaction,
  message: Message,
  changedSwipe: Swipe,
  { mayBeSummarised } = { mayBeSummarised: true },
): Message {
  if (mayBeSummarised) suspendCheckpoints(conversationTx, message);
  conversationTx.tx.write(sql`
    UPDATE messages SET selected_swipe_id = ${message.selectedSwipe.id}, swipe_count = ${message.swipeCount},
      next_swipe_number = ${message.nextSwipeNumber}
    WHERE id = ${message.id}`);
  conversationTx.emit({ kind: 'MESSAGE_UPDATED', messageId: message.id, swipeId: changedSwipe.id });
  return message;
}

export function addSwipe(
  conversationTx: ConversationTransaction,
  message: Message,
  draft: SwipeDraft,
  { select }: { select: boolean },
): { message: Message; swipe: Swipe } {
  const swipe = buildSwipe(message, draft);
  insertSwipes(conversationTx, [swipe]);
  conversationTx.touch();
  const updatedMessage = {
    ...message,
    selectedSwipe: select ? swipe : message.selectedSwipe,
    swipeCount: swipe.index + 1,
    nextSwipeNumber: swipe.number + 1,
  };
  return { message: saveSwipeSelection(conversationTx, updatedMessage, swipe), swipe };
}

export function setSelectedSwipe(
  conversationTx: ConversationTransaction,
  message: Message,
  swipe: Swipe,
): Message {
  return swipe.id === message.selectedSwipe.id
    ? message
    : saveSwipeSelection(conversationTx, { ...message, selectedSwipe: swipe }, swipe);
}

/**
 * Saves the content and status of a generated or captured reply. No other function updates a swipe's
 * content.
 */
export function updateSwipeContent(conversationTx: ConversationTransaction, swipe: Swipe): void {
  const { text, layout, bytes } = packParts(swipe.parts);
  const isWaiting = isWaitStatus(swipe.status);
  const totalBytes = isWaiting ? sql`${bytes}::int + ${selectOverrideBytes(swipe.id)}` : sql`${bytes}::int`;
  deleteCoveringCheckpoints(conversationTx, swipe.messageId, swipe.id);
  conversationTx.tx.write(sql`
    WITH ${buildSizeUpdate(swipe.conversationId, sql`${totalBytes} - coalesce((SELECT bytes FROM swipes WHERE id = ${swipe.id}), 0)`)}
    UPDATE swipes SET status = ${swipe.status}, text = ${text}, layout = ${layout}, bytes = ${totalBytes}, tokens = NULL,
      model = ${swipe.model}, finish_reason = ${swipe.finishReason}, error = ${swipe.error && sanitizeForPostgres(swipe.error)},
      assistant_id = ${swipe.assistantId}, assistant_revision = ${swipe.assistantRevision},
      input_tokens = ${swipe.inputTokens}, output_tokens = ${swipe.outputTokens},
      cached_input_tokens = ${swipe.cachedInputTokens}, cache_write_tokens = ${swipe.cacheWriteTokens},
      reasoning_tokens = ${swipe.reasoningTokens}, unapplied_settings = ${stringifyForPostgres(swipe.unappliedSettings)},
      context_reduction_cause = ${swipe.contextReductionCause && sanitizeForPostgres(swipe.contextReductionCause)},
      has_structured_output = ${swipe.hasStructuredOutput}, duration_ms = ${swipe.durationMs},
      sampling_overrides = CASE WHEN ${isWaiting} THEN sampling_overrides END,
      request_tools = CASE WHEN ${isWaiting} THEN request_tools END
    WHERE id = ${swipe.id}`);
  conversationTx.tx.write(sql`DELETE FROM passage_signatures WHERE swipe_id = ${swipe.id}`);
  // A continuation can have another model or assistant.
  if (swipe.rating) replaceRatingTerms(conversationTx.tx, swipe);
  insertFileUses(conversationTx.tx, swipe.conversationId, [swipe]);
  // Search reads streaming swipes directly, so they are not queued.
  if (swipe.status !== 'STREAMING') queueForSearch(conversationTx.tx, [{ swipe, text }]);
}

/** Returns the swipe's file parts followed by `text`, or all its parts if `text` is undefined. */
export function replaceTextParts({ parts }: Swipe, text: string | undefined): Part[] {
  return text === undefined ? parts : [...parts.filter(({ type }) => type === 'file'), ...toTextParts(text)];
}

export function editMessage(
  db: Database,
  viewer: Viewer,
  id: string,
  text: string,
  idempotencyKey?: string | null,
): Promise<Message> {
  const input = { id, text: validatePrompt(text), idempotencyKey };
  return runIdempotently(db, viewer, {
    name: 'editMessage',
    input,
    attempt: (saveKey) =>
      withLockedMessage(db, viewer, id, (conversationTx, message) => {
        saveKey(conversationTx.tx, [id]);
        const parts = replaceTextParts(message.selectedSwipe, input.text);
        return addSwipe(conversationTx, message, { parts }, { select: true }).message;
      }),
    loadStoredResult: () => findMessage(db, viewer, id),
  });
}

type SelectionRow = MessageRow & { isSelected: boolean; mayBeSummarised: boolean };

/** Reads the message of the swipe `id` as it will be once that swipe is selected. */
async function readSelection(tx: Transaction, id: string): Promise<SelectionRow | undefined> {
  const [row] = await tx.query<SelectionRow>(sql`
    SELECT ${MESSAGE_COLUMNS}, m.selected_swipe_id = s.id AS is_selected, ${MAY_BE_SUMMARISED} AS may_be_summarised
    FROM swipes s ${joinById('messages', 'm', 's.message_id')} WHERE s.id = ${id}`);
  return row;
}

export function selectSwipe(db: Database, viewer: Viewer, id: string): Promise<Message> {
  return withLockedChild(
    db,
    viewer,
    { type: 'Swipe', id },
    (tx) => readSelection(tx, id),
    (conversationTx, row) => {
      const message = toMessage(row);
      return row.isSelected
        ? message
        : saveSwipeSelection(conversationTx, message, message.selectedSwipe, row);
    },
  );
}

export function labelSwipe(
  db: Database,
  viewer: Viewer,
  id: string,
  text: string | null | undefined,
): Promise<Swipe> {
  const label = validateName('label', text);
  return withLockedSwipe(db, viewer, id, async (conversationTx, message, swipe) => {
    await conversationTx.tx.prisma.swipe.updateMany({ where: { id }, data: { label } });
    conversationTx.emit({ kind: 'MESSAGE_UPDATED', messageId: message.id, swipeId: id });
    return { ...swipe, label };
  });
}

/** Deletes `swipe`, which must not be the only one of `message`. Without `deletion`, it cannot be undone. */
export async function deleteLockedSwipe(
  conversationTx: ConversationTransaction,
  message: Message,
  swipe: Swipe,
  deletion?: PendingDeletion,
): Promise<Message> {
  const { id } = swipe;
  const { tx } = conversationTx;
  const swipeCondition = sql`s.id = ${id}`;
  const isTitleReplaced = await isTitleDerivedFrom(conversationTx, swipeCondition);
  const selectedId = message.selectedSwipe.id === id ? id : undefined;
  if (deletion)
    saveDeletedRun(conversationTx, deletion, {
      swipeCondition,
      parentId: message.id,
      selectedId,
      isTitleReplaced,
    });
  deleteCoveringCheckpoints(conversationTx, message.id, id);
  tx.write(sql`
    WITH ${buildSizeUpdate(swipe.conversationId, sql`-(SELECT ${FREED_SWIPE_BYTES} FROM swipes s WHERE id = ${id})`)}
    DELETE FROM swipes WHERE id = ${id}`);
  invalidateSearchIndex(tx, conversationTx.conversation, [message.createdAt]);
  tx.write(
    sql`UPDATE swipes SET index = index - 1 WHERE message_id = ${message.id} AND number > ${swipe.number}`,
  );
  const neighborId = sql`coalesce(
    (SELECT id FROM swipes WHERE message_id = ${message.id} AND number < ${swipe.number} ORDER BY number DESC LIMIT 1),
    (SELECT id FROM swipes WHERE message_id = ${message.id} ORDER BY number LIMIT 1))`;
  const selected = await readSwipe(tx, selectedId ? neighborId : message.selectedSwipe.id);
  conversationTx.recheckReplies();
  const updatedMessage = saveSwipeSelection(
    conversationTx,
    { ...message, selectedSwipe: selected!, swipeCount: message.swipeCount - 1 },
    swipe,
  );
  if (isTitleReplaced) await replaceDeletedTitle(conversationTx);
  return updatedMessage;
}

export function deleteSwipe(
  db: Database,
  viewer: Viewer,
  id: string,
  options: DeletionOptions = {},
): Promise<DeletionResult & { message: Message }> {
  const deletion = createPendingDeletion(viewer, 'SWIPE', options);
  return withLockedSwipe(withDiskReserve(db), viewer, id, async (conversationTx, message, swipe) => {
    if (message.swipeCount === 1) {
      throw new ApiError('CONFLICT', "A message's only swipe cannot be deleted. Delete the message instead.");
    }
    return {
      message: await deleteLockedSwipe(conversationTx, message, swipe, deletion),
      deletionId: deletion?.id,
    };
  });
}
