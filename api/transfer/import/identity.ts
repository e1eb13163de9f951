// Decides whether a conversation in a file is a version of one that is stored. Ids only select the
// candidates, because sources omit and reuse them. A merge needs evidence from the messages.
import { mapInTimeSlices } from '../../lib/time-slice.ts';
import type { SwipeFingerprint } from '../read/spool/fingerprints.ts';
import type { MessageOutline } from '../read/spool/spooled-messages.ts';
import type { ImportedMessage } from './imported-messages.ts';
import type { ValidatedConversation } from './validated-conversation.ts';

/**
 * How a message of the file compares with the entry that it was matched to.
 * - `identical`: they have a swipe with the same text and the same timestamp.
 * - `sameText`: they have a swipe with the same text, and one of the two has no timestamp.
 * - `conflicting`: they have no such swipe.
 * - `unmatched`: there is no entry.
 */
type Comparison = 'identical' | 'sameText' | 'conflicting' | 'unmatched';

export interface Candidate {
  /** The stored conversation's messages, oldest first. */
  entries: ImportedMessage[];
  /** For each message of the file, its element of `entries`. */
  matches: (ImportedMessage | undefined)[];
  /** Timestamps by message id. Most formats date messages and not swipes, so `entries` lack them. */
  messageTimes: Map<string, number>;
  /** True if both have the same conversation id, and no other conversation is known to have it. */
  hasExclusiveId: boolean;
}

function compareSwipes(fingerprints: SwipeFingerprint[], entry: ImportedMessage): Comparison {
  const timesByDigest = new Map<string, Set<number>>();
  for (const [digest, time] of entry.marks) timesByDigest.getOrInsert(digest, new Set()).add(time);
  let comparison: Comparison = 'conflicting';
  for (const [digest, time] of fingerprints) {
    const times = timesByDigest.get(digest);
    if (time > 0 && times?.has(time)) return 'identical';
    if (times && (time === 0 || times.has(0))) comparison = 'sameText';
  }
  return comparison;
}

function isTimeZoneOffset(differenceMs: number): boolean {
  const quarterHours = differenceMs / (15 * 60_000);
  return Number.isInteger(quarterHours) && Math.abs(quarterHours) <= 14 * 4;
}

function compareMessage(
  { fingerprints, time: fileTime, wallClockTime }: MessageOutline,
  { matches, messageTimes }: Candidate,
  index: number,
): Comparison {
  const entry = matches[index];
  if (!entry) return 'unmatched';
  const comparison = compareSwipes(fingerprints, entry);
  const storedTime = messageTimes.get(entry.id);
  if (comparison !== 'sameText' || fileTime === undefined || storedTime === undefined) return comparison;
  if (fileTime === storedTime) return 'identical';
  // The earlier import may have read a time without a zone in another zone.
  const isZoneOffset = wallClockTime !== undefined && isTimeZoneOffset(wallClockTime - storedTime);
  return isZoneOffset ? 'sameText' : 'conflicting';
}

function isShared(comparison: Comparison | undefined): boolean {
  return comparison === 'identical' || comparison === 'sameText';
}

/** True if both continue after their last shared message, other than by regenerating the last reply. */
function hasDiverged(
  messages: MessageOutline[],
  { entries, matches }: Candidate,
  lastShared: number,
): boolean {
  const storedTailLength = entries.length - 1 - entries.indexOf(matches[lastShared]!);
  const next = messages[lastShared + 1];
  if (!next || storedTailLength === 0) return false;
  return storedTailLength > 1 || next.role !== 'ASSISTANT';
}

/** Returns the number of messages that the file shares with `candidate`, or 0 if it is another conversation. */
export async function scoreCandidate(
  validated: ValidatedConversation,
  candidate: Candidate,
): Promise<number> {
  const { tree } = validated;
  const messages = await validated.loadOutlines();
  const comparisons = await mapInTimeSlices(messages, (message, index) =>
    compareMessage(message, candidate, index),
  );
  const sharedCount = comparisons.filter(isShared).length;
  const isOneContainedInOther = sharedCount === Math.min(candidate.entries.length, messages.length);
  if (isOneContainedInOther) return sharedCount;

  // Unrelated conversations share greetings and system prompts, and often a first question.
  const evidence = comparisons.slice(validated.messages.skeleton.opening?.index).filter(isShared);
  const hasTimestamps = evidence.includes('identical');
  if (!hasTimestamps && (tree.sourceId === undefined || evidence.length < 2)) return 0;

  const lastShared = comparisons.findLastIndex(isShared);
  let editCount = 0;
  for (const [index, { role, parent, sourceId }] of messages.entries()) {
    if (comparisons[index] !== 'conflicting') continue;
    // Without a later shared message, a different prompt under the same id indicates a reused id.
    const isReusedId = sourceId !== undefined && index > lastShared;
    if (role === 'USER' && (!hasTimestamps || isReusedId)) return 0;
    const isRewrittenReply = role === 'ASSISTANT' && comparisons[parent ?? -1] === 'identical';
    if (!isRewrittenReply) editCount++;
  }
  if (editCount >= sharedCount) return 0;

  // Copies and branch files also share a prefix, so content alone cannot justify merging after a fork.
  const mayDiverge = hasTimestamps && candidate.hasExclusiveId;
  return mayDiverge || !hasDiverged(messages, candidate, lastShared) ? sharedCount : 0;
}
