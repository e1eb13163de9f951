// Adds the new messages, swipes and checkpoints of a later export to an imported conversation. Stored content is never
// changed or undeleted. Each transaction also records what it imported.
import { insertImportedCheckpoint } from '../../compaction/checkpoint-transfer.ts';
import { getActivePath, type TreeLinks } from '../../domain/conversation-tree.ts';
import {
  addSwipe,
  ConversationTransaction,
  insertMessagesAfter,
  lockConversation,
  MAX_POSITION,
  readMessage,
  readMessages,
  selectIdsBefore,
  toSwipeDraft,
} from '../../history/index.ts';
import { createNotFoundError } from '../../lib/errors.ts';
import { mapInTimeSlices } from '../../lib/time-slice.ts';
import { insertImportedRecallLinks } from '../../recall/link-transfer.ts';
import { hashParts } from '../read/spool/fingerprints.ts';
import { readBatches, readContent } from '../read/spool/spooled-messages.ts';
import { prepareBatch, saveBatchRecords } from './add.ts';
import { AttachedFiles } from './attached-files.ts';
import { findNewSwipeIndexes, saveImportedMessages, type ImportedMessage } from './imported-messages.ts';
import { findNewCheckpoints } from './merge-checkpoints.ts';
import { MessageIds } from './message-ids.ts';
import { saveOrigin, type Origin, type PreviousImport } from './origins.ts';
import type { ImportRun } from './run.ts';
import { readStoredMessages } from './stored-messages.ts';
import { splitIntoBatches, type ValidatedConversation } from './validated-conversation.ts';

interface MergeContext {
  run: ImportRun;
  validated: ValidatedConversation;
  conversationId: string;
  files: AttachedFiles;
  ids: MessageIds;
}

function withMergeTransaction(
  { run, conversationId }: MergeContext,
  work: (conversationTx: ConversationTransaction) => Promise<void>,
): Promise<void> {
  return run.write({}, async (tx) => {
    const conversation = await lockConversation(tx, conversationId);
    if (!conversation?.isLive) throw createNotFoundError('conversation', conversationId);
    await ConversationTransaction.apply(tx, conversation, run.quotas, work);
  });
}

/**
 * Adds the swipes at `newIndexes` to a message. Applies the file's selection only if the user has not changed
 * it.
 */
async function addSwipes(
  merge: MergeContext,
  index: number,
  entry: ImportedMessage,
  newIndexes: number[],
): Promise<void> {
  const { validated, conversationId, files } = merge;
  const { swipes, selected, fingerprints: fileFingerprints } = await readContent(validated.messages, index);
  const addedSwipes = newIndexes.map((swipeIndex) => swipes[swipeIndex]!);
  await files.storeFiles(addedSwipes);
  await withMergeTransaction(merge, async (conversationTx) => {
    let message = await readMessage(conversationTx.tx, entry.id);
    if (!message) return;
    const shouldSelect =
      newIndexes.includes(selected) &&
      hashParts(message.selectedSwipe.parts) === entry.marks[entry.selected]![0];
    for (const swipeIndex of newIndexes) {
      const draft = toSwipeDraft(swipes[swipeIndex]!, new Date(validated.times[index]!));
      ({ message } = addSwipe(conversationTx, message, draft, {
        select: shouldSelect && swipeIndex === selected,
      }));
    }
    insertImportedRecallLinks(
      conversationTx.tx,
      { id: entry.id, swipes: addedSwipes },
      merge.ids.resolve,
      message.swipeCount - addedSwipes.length,
    );
    const fingerprints = [...entry.marks, ...newIndexes.map((swipeIndex) => fileFingerprints[swipeIndex]!)];
    const selectedIndex = shouldSelect ? entry.marks.length + newIndexes.indexOf(selected) : entry.selected;
    saveImportedMessages(conversationTx.tx, conversationId, [
      { ...entry, marks: fingerprints, selected: selectedIndex },
    ]);
    await files.lockFiles(conversationTx.tx, addedSwipes);
  });
}

/**
 * Groups the indexes of the unmatched messages into parent-child chains. A chain's parent is matched or in an
 * earlier chain.
 */
function findNewChains(
  { parents, isPreferred }: TreeLinks,
  matches: (ImportedMessage | undefined)[],
): number[][] {
  const chains: number[][] = [];
  const chainsByMessage = new Map<number, number[]>();
  parents.forEach((parent, index) => {
    if (matches[index]) return;
    let chain = isPreferred[index] ? chainsByMessage.get(parent) : undefined;
    if (!chain) chains.push((chain = []));
    chain.push(index);
    chainsByMessage.set(index, chain);
  });
  return chains;
}

export async function mergeConversation(
  run: ImportRun,
  validated: ValidatedConversation,
  origin: Origin,
  previous: Required<PreviousImport>,
): Promise<void> {
  const { conversationId, matches } = previous;
  const { skeleton } = validated.messages;
  const outlines = await validated.loadOutlines();
  const ids = new MessageIds(skeleton);
  matches.forEach((entry, index) => entry && ids.set(index, entry.id));
  const files = new AttachedFiles(run, validated, conversationId);
  const merge = { run, validated, conversationId, files, ids };
  const matchedIds = matches.flatMap((entry) => entry?.id ?? []);
  const existingIds = new Set(await Array.fromAsync(readStoredMessages(run.db, matchedIds), ({ id }) => id));
  const [lastMessage] = await readMessages(run.db, selectIdsBefore({ conversationId }, MAX_POSITION, 1));
  const isPathUnchanged = (lastMessage?.id ?? null) === previous.lastMessageId;
  let hasChanged = false;

  const newSwipeIndexes = await mapInTimeSlices(matches, (entry, index) =>
    entry && existingIds.has(entry.id) ? findNewSwipeIndexes(entry, outlines[index]!.fingerprints) : [],
  );
  for (const [index, newIndexes] of newSwipeIndexes.entries()) {
    if (newIndexes.length === 0) continue;
    await addSwipes(merge, index, matches[index]!, newIndexes);
    hasChanged = true;
  }

  // A child of a message that the user deleted is attached to the nearest remaining ancestor.
  const nearestExistingIndexes: number[] = [];
  skeleton.parents.forEach((parent, index) => {
    const entry = matches[index];
    nearestExistingIndexes.push(
      !entry || existingIds.has(entry.id) ? index : (nearestExistingIndexes[parent] ?? -1),
    );
  });
  const leafIndex = getActivePath(skeleton).at(-1) ?? -1;
  const batches = findNewChains(skeleton, matches).flatMap((indexes) => splitIntoBatches(validated, indexes));
  for await (const [batch, contents] of readBatches(validated.messages, batches)) {
    const preparedBatch = prepareBatch(validated, batch, contents, ids);
    const swipes = preparedBatch.messages.flatMap((message) => message.swipes);
    const parentId = ids.get(nearestExistingIndexes[skeleton.parents[batch[0]!]!] ?? -1);
    await merge.files.storeFiles(swipes);
    await withMergeTransaction(merge, async (conversationTx) => {
      await insertMessagesAfter(
        conversationTx,
        parentId,
        preparedBatch.messages,
        isPathUnchanged && batch.at(-1) === leafIndex,
      );
      saveBatchRecords(conversationTx.tx, conversationId, validated.format, preparedBatch, ids);
      await merge.files.lockFiles(conversationTx.tx, swipes);
    });
    hasChanged = true;
  }

  const newCheckpoints = await findNewCheckpoints(run, validated, conversationId, ids);
  if (newCheckpoints.length > 0) {
    // An adapted checkpoint can refer to any message, and not only to those that the file's do.
    const idsBySourceId = new Map(outlines.map(({ sourceId }, index) => [sourceId, ids.get(index)!]));
    await withMergeTransaction(merge, async (conversationTx) => {
      for (const [messageId, checkpoint] of newCheckpoints)
        insertImportedCheckpoint(conversationTx.tx, messageId, checkpoint, (id) => idsBySourceId.get(id));
      conversationTx.emit({ kind: 'CHECKPOINT_CHANGED' });
    });
    hasChanged = true;
  }

  const lastMessageId = matches[leafIndex] ? previous.lastMessageId : ids.get(leafIndex);
  await run.write({ outcome: hasChanged ? 'updated' : 'unchanged', conversationId }, (tx) =>
    saveOrigin(tx, conversationId, origin, lastMessageId),
  );
}
