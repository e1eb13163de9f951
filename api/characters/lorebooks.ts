// Standalone lorebooks, which characters and conversations refer to by id.
import type { Database, Transaction } from '../db/database.ts';
import type { FileServices } from '../files/files.ts';
import type { StandaloneLorebook as LorebookRecord } from '../generated/client.ts';
import {
  runIdempotently,
  type IdempotentInput,
  type SaveIdempotencyKey,
} from '../idempotency/idempotency.ts';
import { ApiError, createNotFoundError } from '../lib/errors.ts';
import { createId } from '../lib/ids.ts';
import { omitKeys, type JsonObject } from '../lib/json.ts';
import { assertAtMost, LIMITS } from '../lib/limits.ts';
import { validateRequiredName } from '../lib/validation.ts';
import type { Owner } from '../lib/viewer.ts';
import { readSmallFile } from './avatars.ts';
import { decodeJsonFile, serializeWithinLimits } from './card-file.ts';
import { editLorebook, type LorebookInput } from './edit.ts';
import { assertLorebookWithinLimits, readLorebook, type LoreEntry } from './lorebook.ts';
import { findLorebookAlias, saveLorebookAlias, type LorebookReference } from './lorebook-aliases.ts';
import {
  getLorebook,
  getLorebookDocument,
  OMITTED_LOREBOOK_FIELDS,
  type StandaloneLorebook,
} from './lorebook-queries.ts';
import { hashToUuid, isSupersededBy, lockCharacterLibrary, type SourceFile } from './origin.ts';
import { readLorebookFile } from './world-info.ts';

export interface StandaloneLorebookInput {
  name?: string | null;
  book?: LorebookInput | null;
}

function validateLorebook(inputName: string, document: JsonObject): { name: string; book: string } {
  const name = validateRequiredName('name', inputName);
  const book = serializeWithinLimits('The lorebook', omitKeys(document, 'name'));
  assertLorebookWithinLimits(readLorebook(document));
  return { name, book };
}

function getLorebookOriginId(name: string, document: JsonObject): string {
  return hashToUuid([name, omitKeys(document, 'name')]);
}

/**
 * Returns true if `stored` was not edited here, and `document` has most of its entries, by keys or by content.
 * Unrelated files can have one name.
 */
function isReplaceable(stored: LorebookRecord, document: JsonObject): boolean {
  const storedDocument = JSON.parse(stored.book) as JsonObject;
  if (stored.originId !== getLorebookOriginId(stored.name, storedDocument)) return false;
  const listIdentifiers = ({ keys, content }: LoreEntry): string[] =>
    [keys.join('\n'), content].filter(Boolean);
  const identifiers = new Set(readLorebook(document).entries.flatMap(listIdentifiers));
  const { entries } = readLorebook(storedDocument);
  const retained = entries.filter((entry) =>
    listIdentifiers(entry).some((identifier) => identifiers.has(identifier)),
  );
  return 2 * retained.length > entries.length;
}

/**
 * With `isImport`, returns the owner's existing lorebook if it has this content or was imported with it, and
 * updates an earlier version of the file `fileStem`.
 */
export function addLorebook(
  { db, files }: FileServices,
  owner: Owner,
  { name, document, fileStem, fileModifiedAt }: { name: string; document: JsonObject } & SourceFile,
  { isImport, saveKey }: { isImport: boolean; saveKey?: SaveIdempotencyKey },
): Promise<StandaloneLorebook> {
  const ownerId = owner.userId;
  const content = validateLorebook(name, document);
  const originId = isImport ? getLorebookOriginId(content.name, document) : null;
  const omit = OMITTED_LOREBOOK_FIELDS;

  async function storeLorebook(
    tx: Transaction,
    byFile: LorebookReference | undefined,
    previous: LorebookRecord | null | undefined,
  ): Promise<StandaloneLorebook> {
    const lorebooks = tx.prisma.standaloneLorebook;
    const duplicate =
      originId &&
      !byFile?.isReserved &&
      (await lorebooks.findFirst({ where: { ownerId, OR: [{ originId }, content] }, omit }));
    if (duplicate) return duplicate;
    await files.assertStorageAvailable(tx, ownerId, Buffer.byteLength(content.book));
    if (previous && isReplaceable(previous, document)) {
      const supersededOriginIds = { push: previous.originId! };
      const version = { originId, supersededOriginIds, fileModifiedAt, revision: { increment: 1 } };
      const data = { ...content, ...version, updatedAt: new Date() };
      return lorebooks.update({ where: { id: previous.id }, data, omit });
    }
    const lorebookCount = await lorebooks.count({ where: { ownerId } });
    assertAtMost('With this one, the account', lorebookCount + 1, LIMITS.lorebooksPerUser, 'lorebooks');
    const reference = byFile?.isReserved ? byFile : await findLorebookAlias(tx, owner, content.name);
    const id = reference?.isReserved ? reference.id : createId('StandaloneLorebook');
    return lorebooks.create({ data: { id, ownerId, ...content, originId, fileModifiedAt }, omit });
  }

  return db.transaction(async (tx) => {
    lockCharacterLibrary(tx, owner);
    const byFile = fileStem ? await findLorebookAlias(tx, owner, fileStem) : undefined;
    const previous = byFile && (await tx.prisma.standaloneLorebook.findUnique({ where: { id: byFile.id } }));
    // A superseded version is a separate lorebook, and the file's name still refers to the later one.
    const isSuperseded = previous && originId && isSupersededBy(previous, originId, fileModifiedAt);
    const lorebook = await storeLorebook(tx, byFile, isSuperseded ? null : previous);
    if (fileStem && !isSuperseded) await saveLorebookAlias(tx, owner, fileStem, lorebook.id);
    saveKey?.(tx, [lorebook.id]);
    return lorebook;
  });
}

export function createLorebook(
  services: FileServices,
  owner: Owner,
  input: StandaloneLorebookInput & IdempotentInput,
): Promise<StandaloneLorebook> {
  const document = editLorebook({ entries: [], extensions: {} }, input.book ?? {}, 'book');
  return runIdempotently(services.db, owner, {
    name: 'createLorebook',
    input,
    attempt: (saveKey) =>
      addLorebook(services, owner, { name: input.name ?? '', document }, { isImport: false, saveKey }),
    loadStoredResult: ([id]) => getLorebook(services.db, owner, id!),
  });
}

export function importLorebook(
  services: FileServices,
  owner: Owner,
  input: IdempotentInput & { fileId: string },
): Promise<StandaloneLorebook> {
  return runIdempotently(services.db, owner, {
    name: 'importLorebook',
    input,
    async attempt(saveKey) {
      const { name, bytes } = await readSmallFile(services.files, owner, input.fileId);
      const content = readLorebookFile(decodeJsonFile('lorebook', bytes), name);
      const lorebook = await addLorebook(services, owner, content, { isImport: true, saveKey });
      await services.files.release(input.fileId);
      return lorebook;
    },
    loadStoredResult: ([id]) => getLorebook(services.db, owner, id!),
  });
}

export async function updateLorebook(
  { db, files }: FileServices,
  owner: Owner,
  input: StandaloneLorebookInput & { lorebookId: string; revision?: number | null },
): Promise<StandaloneLorebook> {
  const stored = await getLorebook(db, owner, input.lorebookId);
  const storedDocument = await getLorebookDocument(db, stored);
  const content = validateLorebook(
    input.name ?? stored.name,
    editLorebook(storedDocument, input.book ?? {}, 'book'),
  );
  const addedBytes = Buffer.byteLength(content.book) - Buffer.byteLength(JSON.stringify(storedDocument));
  const expectedRevision = input.revision ?? stored.revision;
  const [lorebook] = await db.transaction(async (tx) => {
    if (expectedRevision !== stored.revision) return [];
    lockCharacterLibrary(tx, owner);
    if (addedBytes > 0) await files.assertStorageAvailable(tx, owner.userId, addedBytes);
    return tx.prisma.standaloneLorebook.updateManyAndReturn({
      where: { id: stored.id, revision: expectedRevision },
      data: { ...content, revision: { increment: 1 }, updatedAt: new Date() },
      omit: OMITTED_LOREBOOK_FIELDS,
    });
  });
  if (lorebook) return lorebook;
  throw new ApiError(
    'CONFLICT',
    `The lorebook has changed since revision ${expectedRevision}. Load it again, and redo the edit.`,
  );
}

export async function deleteLorebook(db: Database, owner: Owner, id: string): Promise<void> {
  await getLorebook(db, owner, id);
  const { count } = await db.transaction(async (tx) => {
    lockCharacterLibrary(tx, owner);
    // An alias without a lorebook would reserve the id for another one.
    await tx.prisma.lorebookAlias.deleteMany({ where: { ownerId: owner.userId, lorebookId: id } });
    return tx.prisma.standaloneLorebook.deleteMany({ where: { id } });
  });
  if (count === 0) throw createNotFoundError('lorebook', id);
}
