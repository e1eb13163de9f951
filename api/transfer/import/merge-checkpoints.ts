// Finds the checkpoints of a later export that an imported conversation lacks.
import type { TreeCheckpoint } from '../../domain/conversation-tree.ts';
import { getConversation, HIDDEN_STATE, readFullTree } from '../../history/index.ts';
import { hashParts } from '../read/spool/fingerprints.ts';
import { readContent, type MessageOutline } from '../read/spool/spooled-messages.ts';
import type { MessageIds } from './message-ids.ts';
import type { ImportRun } from './run.ts';
import type { ValidatedConversation } from './validated-conversation.ts';

/** The fields of a stored message that determine whether a checkpoint is valid. */
interface MessageState {
  position: number;
  hidden: boolean;
  selectedDigest: string;
  /** The digest of each swipe, by index. */
  digests: string[];
}

async function readMessageStates(run: ImportRun, conversationId: string): Promise<Map<string, MessageState>> {
  const conversation = await getConversation(run.db, { userId: run.ownerId }, conversationId);
  const states = new Map<string, MessageState>();
  for await (const { id, position, hidden, selectedSwipe, swipes } of readFullTree(run.db, conversation)) {
    const digests = await Array.fromAsync(swipes, ({ parts }) => hashParts(parts));
    states.set(id, { position, hidden, selectedDigest: hashParts(selectedSwipe.parts), digests });
  }
  return states;
}

/**
 * Returns the summarised state of each stored message that differs from it, as after a local edit.
 * Returns undefined if it summarises a message or swipe that was deleted.
 */
function computeOriginalStates(
  checkpoint: TreeCheckpoint,
  path: [MessageOutline, MessageState | undefined][],
): TreeCheckpoint['departures'] | undefined {
  if (Object.values(checkpoint.departures).includes('retired')) return checkpoint.departures;
  const originalStates: TreeCheckpoint['departures'] = {};
  for (const [message, state] of path) {
    const { sourceId = '', fingerprints } = message;
    const original = checkpoint.departures[sourceId] ?? (message.hidden ? HIDDEN_STATE : message.selected);
    if (typeof original !== 'number') {
      if (state && !state.hidden) originalStates[sourceId] = original;
      continue;
    }
    const [digest] = fingerprints[original] ?? fingerprints[message.selected]!;
    if (!state?.digests.includes(digest)) return undefined;
    if (state.hidden || state.selectedDigest !== digest)
      originalStates[sourceId] = state.digests.indexOf(digest);
  }
  return originalStates;
}

/** Returns each new checkpoint, with the stored id of the message at which it ends. */
export async function findNewCheckpoints(
  run: ImportRun,
  validated: ValidatedConversation,
  conversationId: string,
  ids: MessageIds,
): Promise<[messageId: string, checkpoint: TreeCheckpoint][]> {
  const messages = await validated.loadOutlines();
  if (!messages.some(({ summaries }) => summaries?.length)) return [];
  const states = await readMessageStates(run, conversationId);
  const storedCheckpoints = await run.db.prisma.checkpoint.findMany({
    where: { conversationId },
    select: { position: true, summary: true, createdAt: true },
  });

  function adaptCheckpoint(checkpoint: TreeCheckpoint, lastIndex: number): TreeCheckpoint[] {
    // A stored checkpoint with the same time is this one, even if it was edited here.
    const isStored = storedCheckpoints.some(
      ({ position, summary, createdAt }) =>
        position === states.get(ids.get(lastIndex)!)?.position &&
        (summary === checkpoint.summary ||
          (!checkpoint.edited && +createdAt === checkpoint.createdAt?.getTime())),
    );
    if (isStored) return [];
    const path: [MessageOutline, MessageState | undefined][] = [];
    for (let index: number | null = lastIndex; index !== null; index = messages[index]!.parent)
      path.push([messages[index]!, states.get(ids.get(index)!)]);
    const originalStates = path[0]![1] && computeOriginalStates(checkpoint, path);
    if (originalStates) return [{ ...checkpoint, departures: originalStates }];
    const message = 'A checkpoint was skipped, because it summarises a message that was deleted here.';
    run.reportProblem({ location: validated.location, message, conversationId });
    return [];
  }

  const newCheckpoints: [string, TreeCheckpoint][] = [];
  for (const [index, { summaries }] of messages.entries()) {
    if (!summaries?.length) continue;
    const { checkpoints = [] } = await readContent(validated.messages, index);
    for (const checkpoint of checkpoints.flatMap((original) => adaptCheckpoint(original, index)))
      newCheckpoints.push([ids.get(index)!, checkpoint]);
  }
  return newCheckpoints;
}
