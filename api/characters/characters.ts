import type { Database, Transaction } from '../db/database.ts';
import { sql } from '../db/sql.ts';
import type { FileService, FileServices } from '../files/files.ts';
import {
  runIdempotently,
  type IdempotentInput,
  type SaveIdempotencyKey,
} from '../idempotency/idempotency.ts';
import { ApiError, createNotFoundError } from '../lib/errors.ts';
import { createId } from '../lib/ids.ts';
import type { JsonObject } from '../lib/json.ts';
import { assertAtMost, LIMITS } from '../lib/limits.ts';
import { foldText } from '../lib/text-folding.ts';
import type { Owner, Writer } from '../lib/viewer.ts';
import { readSmallFile, saveAvatar } from './avatars.ts';
import { getCardField, getWorldName, type Card } from './card.ts';
import { getFileStem, readCardFile, validateCard } from './card-file.ts';
import { editCard, type CardInput } from './edit.ts';
import { getCardJson, getCharacter, OMITTED_CHARACTER_FIELDS, type Character } from './queries.ts';
import { resolvePendingLinks } from './links.ts';
import { resolveLorebookName } from './lorebook-aliases.ts';
import { validateLorebookIds } from './lorebook-queries.ts';
import {
  getCardFileKey,
  getCardOriginId,
  isSupersededBy,
  lockCharacterLibrary,
  type SourceFile,
} from './origin.ts';
import { createMacroExpander } from './macros.ts';
import { splitPng, type PngImage } from './png.ts';
import { convertCardToSpec } from './specs.ts';

export type CharacterInput = CardInput & { avatarFileId?: string | null; lorebookIds?: string[] | null };

const MAX_SHORT_DESCRIPTION_LENGTH = 200;
const MAX_SEARCH_TEXT_LENGTH = 2000;
const PURGE_BATCH_SIZE = 50;

/** Derives the columns that let the character list avoid reading the card. */
function buildListColumns({ name, creatorNotes, description, tags }: Card): {
  name: string;
  shortDescription: string;
  terms: string;
} {
  const excerpt = (creatorNotes.trim() || description.trim()).slice(0, 5 * MAX_SHORT_DESCRIPTION_LENGTH);
  const shortDescription = createMacroExpander({ char: name, user: '…', conversationId: '' })(
    excerpt,
  ).text.replaceAll(/\s+/g, ' ');
  return {
    name,
    shortDescription: shortDescription.slice(0, MAX_SHORT_DESCRIPTION_LENGTH).toWellFormed(),
    terms: foldText([name, ...tags].join('\n').slice(0, MAX_SEARCH_TEXT_LENGTH).toWellFormed()),
  };
}

interface CharacterContent {
  document: JsonObject;
  picture?: PngImage;
  lorebookIds?: string[];
}

interface AddOptions {
  originId?: string;
  fileKey?: string;
  fileModifiedAt?: Date;
  /** If true, a character from an earlier import is returned instead of a new one. */
  deduplicate?: boolean;
  saveKey?: SaveIdempotencyKey;
  deleted?: boolean;
}

interface ImportTarget {
  /** The character that an earlier import created from this card, or from an earlier version of it. */
  found?: Character;
  /** Set if `found` has an earlier version, to the `originId` of that version. */
  supersededOriginId?: string;
  /** True if the account has a later version of this card. */
  isSuperseded?: boolean;
}

/** Returns the `modification_date` of a V3 card, or NaN. */
function readModificationDate(document: JsonObject): number {
  return Number(getCardField(document, 'modification_date')) || NaN;
}

async function findImportTarget(
  tx: Transaction,
  ownerId: string,
  { name, card, document }: { name: string; card: string; document: JsonObject },
  { originId, fileKey, fileModifiedAt }: AddOptions,
): Promise<ImportTarget> {
  const duplicate = await tx.prisma.character.findFirst({
    where: { ownerId, deleted: false, OR: [{ originId }, { name, card }] },
    omit: OMITTED_CHARACTER_FIELDS,
  });
  const previous =
    fileKey &&
    (await tx.prisma.character.findFirst({
      where: { ownerId, deleted: false, fileKey },
      orderBy: { id: 'desc' },
    }));
  if (!previous) return { found: duplicate ?? undefined };
  const storedDocument = JSON.parse(previous.card) as JsonObject;
  const isSuperseded =
    isSupersededBy(previous, originId!, fileModifiedAt) ||
    readModificationDate(document) < readModificationDate(storedDocument);
  if (duplicate || isSuperseded) return { found: duplicate ?? undefined, isSuperseded };
  // A card that was edited here is never overwritten.
  const storedOriginId = getCardOriginId(storedDocument);
  return previous.originId === storedOriginId ? { found: previous, supersededOriginId: storedOriginId } : {};
}

function mergeLorebookIds(...lists: string[][]): string[] {
  return [...new Set(lists.flat())].slice(0, LIMITS.attachedLorebooks);
}

export async function addCharacter(
  { db, files }: FileServices,
  writer: Writer,
  { document, picture, lorebookIds = [] }: CharacterContent,
  options: AddOptions = {},
): Promise<Character> {
  const { originId, fileKey, fileModifiedAt, deduplicate, deleted = false, saveKey } = options;
  const ownerId = writer.userId;
  const { card, json } = validateCard(document);
  const content = { ...buildListColumns(card), card: json };
  const omit = OMITTED_CHARACTER_FIELDS;
  const avatarId = picture ? await saveAvatar(files, writer, picture) : null;
  const character = await db.transaction(async (tx) => {
    lockCharacterLibrary(tx, writer);
    const { character: characters } = tx.prisma;
    const { found, supersededOriginId, isSuperseded }: ImportTarget = deduplicate
      ? await findImportTarget(tx, ownerId, { ...content, document }, options)
      : {};
    // A superseded version is a separate character, which later versions of the file do not update.
    const fileColumns = isSuperseded ? {} : { fileKey, fileModifiedAt };
    const id = found?.id ?? createId('Character');
    saveKey?.(tx, [id]);
    if (!found || supersededOriginId)
      await files.assertStorageAvailable(tx, ownerId, Buffer.byteLength(json));
    if (!found) {
      const characterCount = await characters.count({ where: { ownerId } });
      assertAtMost('With this one, the account', characterCount + 1, LIMITS.charactersPerUser, 'characters');
      const data = { id, ownerId, ...content, avatarId, lorebookIds, originId, ...fileColumns, deleted };
      return characters.create({ data, omit });
    }
    // The first import may have been the JSON of a card that now comes with its picture and lorebooks.
    const takesLorebooks = supersededOriginId || found.revision === 1;
    const data = {
      ...fileColumns,
      avatarId: found.avatarId ?? avatarId,
      ...(takesLorebooks && { lorebookIds: mergeLorebookIds(found.lorebookIds, lorebookIds) }),
      ...(supersededOriginId && {
        ...content,
        originId,
        supersededOriginIds: { push: supersededOriginId },
        revision: { increment: 1 },
        updatedAt: new Date(),
      }),
    };
    const [updated] = await characters.updateManyAndReturn({
      where: { id, revision: found.revision },
      data,
      omit,
    });
    if (!updated) throw createRevisionConflictError();
    await characters.updateMany({ where: { id, originId: null }, data: { originId } });
    return updated;
  });
  if (avatarId && character.avatarId !== avatarId) await files.release(avatarId);
  if (!deleted) await resolvePendingLinks(db, writer, character);
  return character;
}

async function readAvatarImage(
  files: FileService,
  owner: Owner,
  fileId?: string | null,
): Promise<PngImage | undefined> {
  return fileId == null ? undefined : splitPng((await readSmallFile(files, owner, fileId)).bytes).picture;
}

export function createCharacter(
  services: FileServices,
  owner: Writer,
  input: CharacterInput & IdempotentInput,
): Promise<Character> {
  const { idempotencyKey: _key, ...fields } = input;
  return runIdempotently(services.db, owner, {
    name: 'createCharacter',
    input,
    async attempt(saveKey) {
      const picture = await readAvatarImage(services.files, owner, fields.avatarFileId);
      const lorebookIds = await validateLorebookIds(services.db, owner, fields.lorebookIds ?? []);
      const blank = convertCardToSpec({ name: fields.name ?? '' }, 'V2');
      return addCharacter(
        services,
        owner,
        { document: editCard(blank, fields), picture, lorebookIds },
        { saveKey },
      );
    },
    loadStoredResult: ([id]) => getCharacter(services.db, owner, id!),
  });
}

/** Adds a card, or updates the character that it was imported as. Attaches the lorebook that it names. */
export async function addImportedCard(
  services: FileServices,
  owner: Writer,
  { document, picture, fileStem, fileModifiedAt, lorebookIds = [] }: CharacterContent & SourceFile,
  saveKey?: SaveIdempotencyKey,
): Promise<Character> {
  const worldName = getWorldName(document).trim();
  const linkedIds = worldName ? [(await resolveLorebookName(services.db, owner, worldName)).id] : [];
  const origin = { originId: getCardOriginId(document), fileKey: getCardFileKey(document, fileStem) };
  const content = { document, picture, lorebookIds: mergeLorebookIds(linkedIds, lorebookIds) };
  return addCharacter(services, owner, content, { ...origin, fileModifiedAt, deduplicate: true, saveKey });
}

export function importCharacter(
  services: FileServices,
  owner: Writer,
  input: IdempotentInput & { fileId: string },
): Promise<Character> {
  return runIdempotently(services.db, owner, {
    name: 'importCharacter',
    input,
    async attempt(saveKey) {
      const { name, bytes } = await readSmallFile(services.files, owner, input.fileId);
      const content = { ...readCardFile(bytes, name), fileStem: getFileStem(name) };
      const character = await addImportedCard(services, owner, content, saveKey);
      await services.files.release(input.fileId);
      return character;
    },
    loadStoredResult: ([id]) => getCharacter(services.db, owner, id!),
  });
}

function createRevisionConflictError(): ApiError {
  return new ApiError(
    'CONFLICT',
    'The character has been changed elsewhere. Load it again, and redo the edit.',
  );
}

export async function updateCharacter(
  { db, files }: FileServices,
  owner: Owner,
  input: CharacterInput & { characterId: string; revision?: number | null },
): Promise<Character> {
  const existingCharacter = await getCharacter(db, owner, input.characterId);
  if ((input.revision ?? existingCharacter.revision) !== existingCharacter.revision)
    throw createRevisionConflictError();
  const storedJson = await getCardJson(db, existingCharacter);
  const { card, json } = validateCard(editCard(JSON.parse(storedJson) as JsonObject, input));
  const lorebookIds =
    input.lorebookIds === undefined
      ? undefined
      : await validateLorebookIds(db, owner, input.lorebookIds ?? []);
  const avatarImage = await readAvatarImage(files, owner, input.avatarFileId);
  const retainedAvatarId = input.avatarFileId === null ? null : existingCharacter.avatarId;
  const avatarId = avatarImage ? await saveAvatar(files, owner, avatarImage) : retainedAvatarId;
  const addedBytes = Buffer.byteLength(json) - Buffer.byteLength(storedJson);
  const [character] = await db.transaction(async (tx) => {
    if (addedBytes > 0) await files.assertStorageAvailable(tx, owner.userId, addedBytes);
    return tx.prisma.character.updateManyAndReturn({
      where: { id: existingCharacter.id, revision: existingCharacter.revision },
      data: {
        ...buildListColumns(card),
        card: json,
        avatarId,
        lorebookIds,
        revision: { increment: 1 },
        updatedAt: new Date(),
      },
      omit: OMITTED_CHARACTER_FIELDS,
    });
  });
  if (!character) throw createRevisionConflictError();
  if (existingCharacter.avatarId && existingCharacter.avatarId !== avatarId)
    await files.release(existingCharacter.avatarId);
  return character;
}

const IS_PURGEABLE = sql`deleted AND NOT EXISTS (SELECT FROM conversations WHERE character_id = characters.id)`;

/** Hides the character from lists immediately. The row is retained until its last conversation is purged. */
export async function deleteCharacter({ db, files }: FileServices, owner: Owner, id: string): Promise<void> {
  if ((await getCharacter(db, owner, id)).deleted) throw createNotFoundError('character', id);
  const [removed] = await db.transaction((tx) => {
    // The lock waits for a conversation that is being started, so that the DELETE sees it.
    tx.write(sql`SELECT FROM characters WHERE id = ${id} FOR UPDATE`);
    tx.write(sql`UPDATE characters SET deleted = true, updated_at = now() WHERE id = ${id}`);
    return tx.query<Pick<Character, 'avatarId'>>(
      sql`DELETE FROM characters WHERE id = ${id} AND ${IS_PURGEABLE} RETURNING avatar_id`,
    );
  });
  if (removed?.avatarId) await files.release(removed.avatarId);
}

/**
 * A background job. Skips characters updated in the last hour, which a running import may still reference.
 */
export async function purgeDeletedCharacters(db: Database): Promise<boolean> {
  const deletedRows = await db.query<{ id: string }>(sql`
    DELETE FROM characters WHERE id IN (
      SELECT id FROM characters WHERE ${IS_PURGEABLE} AND updated_at < now() - interval '1 hour' LIMIT ${PURGE_BATCH_SIZE})
    RETURNING id`);
  return deletedRows.length > 0;
}
