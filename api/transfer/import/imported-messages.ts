// Records which messages were imported into a conversation, and matches a later file against them.
import type { Queryable, Transaction } from '../../db/database.ts';
import { sql } from '../../db/sql.ts';
import type { PortableMessage } from '../../domain/conversation-tree.ts';
import { mapInTimeSlices } from '../../lib/time-slice.ts';
import type { SwipeFingerprint } from '../read/spool/fingerprints.ts';
import type { MessageOutline } from '../read/spool/spooled-messages.ts';

const PAGES_PER_QUERY = 10;

/** A message as it was imported, regardless of later edits or deletion. Stored as JSON. */
export interface ImportedMessage {
  id: string;
  /** The message's id in the file or, if the format has no ids, its role and its parent's stored id. */
  source: string | [role: string, parentId: string | null];
  /** The index in `marks` of the swipe that the file selected. */
  selected: number;
  /** One fingerprint per imported swipe. */
  marks: SwipeFingerprint[];
  /** Not stored. True if the message was created in Threadkeep and not by an import. */
  isLocal?: boolean;
  /** Not stored. Replaces `source` for a file that has no ids, although the message was imported with one. */
  exportedSource?: ImportedMessage['source'];
}

export function getSourceKey(
  { sourceId, role }: Pick<PortableMessage, 'sourceId' | 'role'>,
  parentId: string | null,
): ImportedMessage['source'] {
  return sourceId ?? [role, parentId];
}

export function saveImportedMessages(
  tx: Transaction,
  conversationId: string,
  entries: ImportedMessage[],
): void {
  const storedEntries = entries.map(({ id, source, selected, marks }) => ({ id, source, selected, marks }));
  tx.write(sql`
    INSERT INTO imported_message_pages (conversation_id, number, entries)
    VALUES (
      ${conversationId},
      (SELECT coalesce(max(number), 0) + 1 FROM imported_message_pages WHERE conversation_id = ${conversationId}),
      ${JSON.stringify(storedEntries)})`);
}

/** Reads one entry per message. A later entry for a message replaces the earlier one. */
export async function readImportedMessages(
  db: Queryable,
  conversationId: string,
): Promise<ImportedMessage[]> {
  const entries = new Map<string, ImportedMessage>();
  for (let afterPageNumber = 0; ;) {
    const pages = await db.query<{ number: number; entries: ImportedMessage[] }>(sql`
      SELECT number, entries FROM imported_message_pages WHERE conversation_id = ${conversationId} AND number > ${afterPageNumber}
      ORDER BY number LIMIT ${PAGES_PER_QUERY}`);
    for (const entry of pages.flatMap((page) => page.entries)) entries.set(entry.id, entry);
    if (pages.length < PAGES_PER_QUERY) return [...entries.values()];
    afterPageNumber = pages.at(-1)!.number;
  }
}

/**
 * Returns the keys by which a message is matched, most reliable first. A message without an id matches if two
 * of its parent, content digest and timestamp are equal, so that it still matches after an edit or a deletion
 * at the source.
 */
function getMatchKeys(source: ImportedMessage['source'], fingerprints: SwipeFingerprint[]): string[] {
  if (typeof source === 'string') return [source];
  const [role, parentId] = source;
  const datedFingerprints = fingerprints.filter(([, time]) => time > 0);
  return [
    ...fingerprints.map(([digest]) => `${role} ${parentId} ${digest}`),
    ...datedFingerprints.map(([digest, time]) => `${role} ${digest} ${time}`),
    ...datedFingerprints.map(([, time]) => `${role} ${parentId} ${time}`),
  ];
}

/** Returns, for each of `messages`, the entry that an earlier import stored for it, if any. */
export async function matchImportedMessages(
  importedMessages: ImportedMessage[],
  messages: MessageOutline[],
): Promise<(ImportedMessage | undefined)[]> {
  const entriesByKey = new Map<string, ImportedMessage[]>();
  await mapInTimeSlices(importedMessages.toReversed(), (entry) => {
    for (const matchKey of getMatchKeys(entry.exportedSource ?? entry.source, entry.marks))
      entriesByKey.getOrInsert(matchKey, []).push(entry);
  });

  const matchedEntries = new Set<ImportedMessage>();
  function takeEntry(matchKey: string): ImportedMessage | undefined {
    const candidates = entriesByKey.get(matchKey) ?? [];
    while (matchedEntries.has(candidates.at(-1)!)) candidates.pop();
    return candidates.pop();
  }

  const matches: (ImportedMessage | undefined)[] = [];
  await mapInTimeSlices(messages, (message) => {
    const parentId = message.parent === null ? null : (matches[message.parent]?.id ?? 'new');
    let match: ImportedMessage | undefined;
    for (const matchKey of getMatchKeys(getSourceKey(message, parentId), message.fingerprints))
      match ??= takeEntry(matchKey);
    if (match) matchedEntries.add(match);
    matches.push(match);
  });
  return matches;
}

/**
 * Returns the indexes of the `fingerprints` that `entry` lacks. Swipes with equal content count separately.
 */
export function findNewSwipeIndexes(entry: ImportedMessage, fingerprints: SwipeFingerprint[]): number[] {
  const fileCountsByDigest = new Map<string, number[]>();
  for (const [digest, , fileCount] of entry.marks) fileCountsByDigest.getOrInsert(digest, []).push(fileCount);
  // A swipe with more files than its stored copy is new: an earlier export may have omitted the files.
  return fingerprints.flatMap(([digest, , fileCount], index) =>
    (fileCountsByDigest.get(digest)?.pop() ?? -1) >= fileCount ? [] : [index],
  );
}
