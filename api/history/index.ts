// The public interface of the history. Other directories import only this file.
export { buildConversationCopy, forkConversation } from './bulk/fork.ts';
export { computeTreeLayout } from './bulk/tree-layout.ts';
export {
  type FullMessage,
  type MessageWithParent,
  readSelectedBatch,
  readFullPath,
  readFullTree,
} from './bulk/tree-read.ts';
export {
  type NewMessage,
  toSwipeDraft,
  insertFullMessages,
  beginDraft,
  publishDraft,
  discardDraft,
  insertMessagesAfter,
} from './bulk/tree-write.ts';
export {
  buildConversation,
  startConversationInTransaction,
  startConversation,
  createConversation,
  changeSettings,
  type CharacterLinks,
  changeCharacterLinks,
  updateConversation,
} from './conversations/conversations.ts';
export {
  clearWorkspace,
  markDocumentsForPurge,
  publishDocumentDraft,
} from './conversations/project-links.ts';
export { saveConversation } from './conversations/save.ts';
export { indexTitleBatch, resetTitleIndex } from './conversations/title-index.ts';
export { countConversationBatch } from './storage/counted-bytes.ts';
export { resolveSort } from './conversations/filter.ts';
export { encodeConversationCursor, listConversations } from './conversations/list.ts';
export {
  type SettingsInput,
  applySettings,
  DEFAULT_SETTINGS,
  resolveImportedSettings,
} from './conversations/settings.ts';
export { type SamplingChanges, mergeSampling } from './conversations/sampling.ts';
export {
  readReplyOverrides,
  saveReplyOverrides,
  type ReplyOverrides,
} from './conversations/reply-overrides.ts';
export {
  type DeletedConversation,
  PURGE_JOB,
  deleteConversation,
  markConversationForPurge,
  restoreConversation,
  purgeConversation,
  listDeletedConversations,
  expireTemporaryConversation,
  markUserConversationsForPurge,
  markEndUserConversationsForPurge,
  purgeConversationBatch,
} from './conversations/trash.ts';
export {
  type Deletion,
  DELETION_PURGE_JOB,
  encodeDeletionCursor,
  findDeletion,
  listDeletions,
  purgeDeletion,
  purgeExpiredDeletionBatch,
} from './deletions/deletions.ts';
export { restoreDeletion } from './deletions/restore.ts';
export { appendMessages } from './messages/append.ts';
export { addBranch, activateBranch, selectBranch } from './messages/branches.ts';
export { deleteMessage, deleteBranch, deleteInactiveBranches, purgeSwipe } from './messages/deletion.ts';
export {
  type TitleSource,
  isTitleDerived,
  readOpeningTurn,
  readShareableTitle,
  saveGeneratedTitle,
} from './messages/derived-title.ts';
export { recordDirectives, emitDirectiveEvents, findDirective } from './messages/directives.ts';
export { encodeMessageCursor, listMessages, listSiblingMessages } from './messages/message-pages.ts';
export {
  type MessageDraft,
  addMessages,
  assertRolesAllowed,
  findUnfinishedLastSwipe,
  updateMessage,
} from './messages/messages.ts';
export { getInputFileIds } from './messages/part-input.ts';
export { findResponseParameters, saveResponseParameters } from './messages/response-parameters.ts';
export { listSwipeDirectives } from './messages/swipe-directives.ts';
export { encodeSwipeCursor, listSwipes, findSwipeAtIndex } from './messages/swipe-pages.ts';
export {
  type SwipeDraft,
  addSwipe,
  setSelectedSwipe,
  updateSwipeContent,
  replaceTextParts,
  editMessage,
  selectSwipe,
  labelSwipe,
  deleteSwipe,
} from './messages/swipes.ts';
export { type RatingFilter, countRatings, encodeRatingCursor, listRatedSwipes } from './ratings/list.ts';
export { readPreferences } from './ratings/preferences.ts';
export { rateSwipe } from './ratings/rate.ts';
export { findTurnContext } from './messages/turn-context.ts';
export {
  buildPathCondition,
  createArraySearch,
  MAX_POSITION,
  selectSegment,
  selectSegmentsAfter,
  selectSegmentsAtPositions,
} from './storage/ancestors.ts';
export { type Attachment, lookUpFiles, findAttachments, loadFileParts } from './storage/attachments.ts';
export { CONVERSATION_COLUMNS } from './storage/conversation-columns.ts';
export {
  getRepliesTopic,
  ConversationTransaction,
  lockConversation,
  readMessage,
  readSwipe,
  withLockedConversation,
  withLockedMessage,
  withLockedSwipe,
} from './storage/conversation-transaction.ts';
export { type DeletionResult, UNDO_RETENTION_HOURS } from './storage/deleted-runs.ts';
export {
  buildFileOwnerCondition,
  IS_FILE_RETAINED_OUTSIDE_HISTORY,
  IS_FILE_ACCESSIBLE,
  lockOwnedFiles,
} from './storage/file-uses.ts';
export {
  findConversation,
  findMessage,
  findSwipe,
  getConversation,
  getMessage,
  getSwipe,
} from './storage/lookups.ts';
export { selectIdsBefore, selectIdsAfter, selectPinnedMessages, readMessages } from './storage/path.ts';
export { buildOwnerCondition } from './storage/ownership.ts';
export { SWIPE_BYTES, MESSAGE_BYTES } from './storage/row-sizes.ts';
export { IS_LIVE, selectSwipeChunks, joinById, JOIN_SELECTED_SWIPE } from './storage/rows.ts';
export { buildBlockCondition, lockSearchIndex } from './storage/search-deletions.ts';
export {
  type SearchBatch,
  SEARCH_BATCH_BYTES,
  ROW_OVERHEAD_BYTES,
  getReadCost,
} from './storage/search-outbox.ts';
export { mergeSwipeMetadata } from './storage/swipe-metadata.ts';
export { listTags } from './storage/tags.ts';
export { updateSwipeTokenCounts } from './storage/token-counts.ts';
export { isOnActivePath } from './tree/active-path.ts';
export { type Branch, encodeBranchCursor, listBranchMap, findMessageAtIndex } from './tree/branch-map.ts';
export { HIDDEN_STATE, RETIRED_STATE, isInEditedSummary } from './tree/checkpoint-validity.ts';
export { findLastActiveLeaf } from './tree/last-active-leaf.ts';
export { selectChildMessages } from './tree/segments.ts';
