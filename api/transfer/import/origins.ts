// Finds the conversation that an earlier import created from the same source.
import { createHash } from 'node:crypto';
import { removeCopySuffix } from '../../characters/origin.ts';
import type { Transaction } from '../../db/database.ts';
import { sql, type Sql } from '../../db/sql.ts';
import { findConversation, IS_LIVE, joinById } from '../../history/index.ts';
import { readChatIdentity, sillyTavern } from '../formats/sillytavern.ts';
import { hashStrings, toDigest } from '../read/spool/fingerprints.ts';
import { readOutlines, type OutlineRecord, type SpooledMessages } from '../read/spool/spooled-messages.ts';
import { scoreCandidate } from './identity.ts';
import { matchImportedMessages, readImportedMessages, type ImportedMessage } from './imported-messages.ts';
import { addExportedEntries, findSillyTavernSource } from './own-exports.ts';
import type { ImportRun } from './run.ts';
import { readStoredMessages } from './stored-messages.ts';
import type { ValidatedConversation } from './validated-conversation.ts';

export interface Origin {
  /** Derived from the conversation's id or, if it has none, from its first user message. */
  key: string;
  /** Stored instead of `key` when another live conversation has the same `key`, so that lookups stay selective. */
  specificKey: string;
  /** The branch files of one SillyTavern chat have the same id, and may differ only in their file names. */
  isBranchFile: boolean;
  digest: string;
  /** The digest that version 0.1.0 stored. It omits message timestamps, so it only selects candidates. */
  undatedDigest: string;
}

export interface PreviousImport {
  conversationId: string;
  lastMessageId: string | null;
  /** One element per message of the file. Undefined if the file is unchanged since the last import. */
  matches?: (ImportedMessage | undefined)[];
}

/** The maximum number of stored conversations that are compared for each key. */
const MAX_CANDIDATES = 5;

export function getOriginKey(ownerId: string, format: string, identity: string): string {
  return hashStrings([ownerId, format, identity]);
}

function getOutlineTime({ wallClockTime, time }: OutlineRecord): number | undefined {
  return wallClockTime ?? time;
}

/** Hashes the outlines one page at a time. The result is that of `hashStrings` with the pages joined. */
async function computeDigests(
  key: string,
  messages: SpooledMessages,
): Promise<Pick<Origin, 'digest' | 'undatedDigest'>> {
  const undatedHash = createHash('sha256').update(`${key}\0`);
  const timesByPage: string[] = [];
  const allSummaries: string[] = [];
  for await (const outlines of readOutlines(messages)) {
    const lines = outlines.map(({ sourceId, role, parent, fingerprints }) =>
      [sourceId, role, parent, fingerprints].join(),
    );
    undatedHash.update((timesByPage.length > 0 ? '\n' : '') + lines.join('\n'));
    timesByPage.push(outlines.map(getOutlineTime).join());
    for (const summary of outlines.flatMap(({ summaries = [] }) => summaries)) allSummaries.push(summary);
  }
  const undatedDigest = toDigest(undatedHash.update('\0'));
  return { undatedDigest, digest: hashStrings([undatedDigest, timesByPage.join(), ...allSummaries]) };
}

export async function computeOrigin(
  ownerId: string,
  { tree, format, messages }: ValidatedConversation,
): Promise<Origin> {
  const { opening } = messages.skeleton;
  const fingerprint = opening?.fingerprints[0];
  const identity = tree.sourceId ?? opening?.sourceId ?? JSON.stringify(fingerprint ?? null);
  const key = getOriginKey(ownerId, format, identity);
  const isBranchFile =
    format === sillyTavern.name && readChatIdentity(tree.metadata).parentChat !== undefined;
  const qualifier = isBranchFile
    ? [tree.title && removeCopySuffix(tree.title)]
    : [fingerprint?.[0], opening && getOutlineTime(opening)];
  const specificKey = hashStrings([key, qualifier.join()]);
  return { key, specificKey, isBranchFile, ...(await computeDigests(key, messages)) };
}

export function saveOrigin(
  tx: Transaction,
  conversationId: string,
  origin: Origin,
  lastMessageId: string | null,
): void {
  const isKeyShared = sql`${origin.isBranchFile} OR EXISTS (
    SELECT FROM import_sources o ${joinById('conversations', 'c', 'o.conversation_id')}
    WHERE key = ${origin.key} AND ${IS_LIVE})`;
  tx.write(sql`
    INSERT INTO import_sources (conversation_id, key, digest, last_message_id)
    VALUES (
      ${conversationId}, CASE WHEN ${isKeyShared} THEN ${origin.specificKey} ELSE ${origin.key} END,
      ${origin.digest}, ${lastMessageId})
    ON CONFLICT (conversation_id) DO UPDATE SET digest = excluded.digest, last_message_id = excluded.last_message_id`);
}

/** A stored conversation that has the file's key or digest. */
interface CandidateRow extends Omit<PreviousImport, 'matches'> {
  isUnchanged: boolean;
  isInThisImport: boolean;
}

function listCandidates(
  { db, claim }: ImportRun,
  { tree, messages }: ValidatedConversation,
  origin: Origin,
): Promise<CandidateRow[]> {
  // Without ids, two conversations in one upload are distinct even if their content is equal.
  const hasSourceIds = tree.sourceId !== undefined && messages.skeleton.hasSourceIds;
  const isInThisImport = sql`EXISTS (
    SELECT FROM import_conversations WHERE conversation_id = c.id AND import_id = ${claim.id})`;
  const selectWhere = (condition: Sql): Sql => sql`
    SELECT conversation_id, last_message_id, digest = ${origin.digest} AS is_unchanged,
      ${isInThisImport} AS is_in_this_import
    FROM import_sources o ${joinById('conversations', 'c', 'o.conversation_id')}
    WHERE ${condition} AND ${IS_LIVE} AND (${hasSourceIds} OR NOT ${isInThisImport})`;
  return db.query<CandidateRow>(sql`
    (${selectWhere(sql`digest = ${origin.digest}`)} ORDER BY conversation_id LIMIT 1)
    UNION ALL
    (${selectWhere(sql`digest = ${origin.undatedDigest}`)} ORDER BY conversation_id LIMIT 1)
    UNION ALL
    (${selectWhere(sql`key = ${origin.specificKey}`)} ORDER BY conversation_id DESC LIMIT ${MAX_CANDIDATES})
    UNION ALL
    (${selectWhere(sql`key = ${origin.key}`)} ORDER BY conversation_id DESC LIMIT ${MAX_CANDIDATES})`);
}

/** Returns undefined if the file's conversation is not a version of the stored one. */
async function compareWithStored(
  { db, ownerId }: ImportRun,
  validated: ValidatedConversation,
  { conversationId, lastMessageId }: PreviousImport,
  hasExclusiveId: boolean,
): Promise<{ previous: PreviousImport; score: number } | undefined> {
  const outlines = await validated.loadOutlines();
  let importedMessages = await readImportedMessages(db, conversationId);
  if (validated.format === sillyTavern.name) {
    const conversation = await findConversation(db, { userId: ownerId }, conversationId);
    if (!conversation) return undefined;
    importedMessages = await addExportedEntries(db, conversation, importedMessages);
  }
  const matches = await matchImportedMessages(importedMessages, outlines);
  // The source never had the locally added messages, so their absence is not a difference.
  const matchedEntries = new Set(matches);
  const entries = importedMessages.filter((entry) => !entry.isLocal || matchedEntries.has(entry));
  const undatedIds = matches.flatMap((entry) =>
    entry?.marks.some(([, time]) => time === 0) ? entry.id : [],
  );
  const messageTimes = new Map<string, number>();
  for await (const { id, createdAt } of readStoredMessages(db, undatedIds))
    messageTimes.set(id, createdAt.getTime());
  const score = await scoreCandidate(validated, { entries, matches, messageTimes, hasExclusiveId });
  return score > 0 ? { previous: { conversationId, lastMessageId, matches }, score } : undefined;
}

/** Returns the conversation from which a SillyTavern file was exported, if the content confirms it. */
async function findExportedConversation(
  run: ImportRun,
  validated: ValidatedConversation,
): Promise<PreviousImport | undefined> {
  if (validated.format !== sillyTavern.name) return undefined;
  const source = await findSillyTavernSource(run.db, run.ownerId, validated.tree);
  if (!source) return undefined;
  const conversationId = source.id;
  const origin = await run.db.prisma.importSource.findUnique({ where: { conversationId } });
  const previousImport = { conversationId, lastMessageId: origin?.lastMessageId ?? null };
  return (await compareWithStored(run, validated, previousImport, true))?.previous;
}

/** Ignores deleted conversations, so that importing one again creates a new copy. */
export async function findPreviousImport(
  run: ImportRun,
  validated: ValidatedConversation,
  origin: Origin,
): Promise<PreviousImport | undefined> {
  const exportedConversation = await findExportedConversation(run, validated);
  if (exportedConversation) return exportedConversation;
  const candidates = await listCandidates(run, validated, origin);
  const unchangedCandidate = candidates.find(({ isUnchanged }) => isUnchanged);
  if (unchangedCandidate) return unchangedCandidate;

  const hasOwnId = validated.tree.sourceId !== undefined && !origin.isBranchFile;
  let bestCandidate: Awaited<ReturnType<typeof compareWithStored>>;
  for (const candidate of candidates) {
    const result = await compareWithStored(run, validated, candidate, hasOwnId && !candidate.isInThisImport);
    if (result && result.score > (bestCandidate?.score ?? 0)) bestCandidate = result;
  }
  return bestCandidate?.previous;
}
