import { LRUCache } from 'lru-cache';
import { createBatchLoader } from '../db/batch-loader.ts';
import { readChildPage } from '../db/child-pages.ts';
import type { Database } from '../db/database.ts';
import { sql } from '../db/sql.ts';
import type { Character as CharacterRecord } from '../generated/client.ts';
import { encodeCursor } from '../lib/cursors.ts';
import { createNotFoundError } from '../lib/errors.ts';
import { getEntityType } from '../lib/ids.ts';
import type { JsonObject } from '../lib/json.ts';
import { LIMITS } from '../lib/limits.ts';
import type { ForwardPageArgs, Page } from '../lib/paging.ts';
import { sanitizeForPostgres } from '../lib/text.ts';
import { foldText } from '../lib/text-folding.ts';
import type { Owner } from '../lib/viewer.ts';
import { readCard, type Card } from './card.ts';
import { VERSION_HISTORY_FIELDS } from './origin.ts';
import { buildPersonaQuery, type ActivePersona } from './persona.ts';

/** `card` can be large, and the others are used only as filters. */
export const OMITTED_CHARACTER_FIELDS = {
  card: true,
  terms: true,
  originId: true,
  fileKey: true,
  ...VERSION_HISTORY_FIELDS,
} as const;

export type Character = Omit<CharacterRecord, keyof typeof OMITTED_CHARACTER_FIELDS>;

const loadCharacter = createBatchLoader(async (db, ids) => {
  const characters = await db.prisma.character.findMany({
    where: { id: { in: ids } },
    omit: OMITTED_CHARACTER_FIELDS,
  });
  return characters.map((character) => [character.id, character] as const);
});

/**
 * Returns the id of the owner's newest character called `name`. The subquery's only condition is the expression of
 * `characters_name_idx`, so no plan can scan the owner's characters instead.
 */
export async function findCharacterIdByName(
  db: Database,
  { userId }: Owner,
  name: string,
): Promise<string | null> {
  const [character] = await db.query<{ id: string }>(sql`
    SELECT id FROM (SELECT id, deleted FROM characters WHERE owner_id::text || name = ${userId + name} OFFSET 0) named
    WHERE NOT deleted ORDER BY id DESC LIMIT 1`);
  return character?.id ?? null;
}

/** Also returns a deleted character, while a conversation references it. */
export async function findCharacter(
  db: Database,
  owner: Owner,
  id: string | null,
): Promise<Character | null> {
  const character = id && getEntityType(id) === 'Character' ? await loadCharacter(db, id) : undefined;
  return character?.ownerId === owner.userId ? character : null;
}

export async function getCharacter(db: Database, owner: Owner, id: string): Promise<Character> {
  const character = await findCharacter(db, owner, id);
  if (!character) throw createNotFoundError('character', id);
  return character;
}

export function encodeCharacterCursor({ id }: Character): string {
  return encodeCursor('character', id);
}

export async function listCharacters(
  db: Database,
  owner: Owner,
  args: ForwardPageArgs & { search?: string | null },
): Promise<Page<Character>> {
  const search = foldText(sanitizeForPostgres(args.search?.trim().slice(0, LIMITS.searchLength) ?? ''));
  const condition = sql`NOT deleted AND strpos(terms, ${search}) > 0`;
  return readChildPage(
    db,
    { table: 'characters', parent: ['owner_id', owner.userId], condition, cursorKind: 'character' },
    args,
    (query) => db.prisma.character.findMany({ ...query, omit: OMITTED_CHARACTER_FIELDS }),
  );
}

/** Returns the card's JSON exactly as stored. */
export async function getCardJson(db: Database, { id }: Character): Promise<string> {
  const row = await db.prisma.character.findUnique({ where: { id }, select: { card: true } });
  if (!row) throw createNotFoundError('character', id);
  return row.card;
}

export interface CharacterWithPersona {
  card: Card;
  persona: ActivePersona;
  lorebookIds: string[];
}

const cardCache = new LRUCache<string, { revision: number; card: Card }>({ maxSize: 4 * LIMITS.cardBytes });

/** Runs on every send, in one round trip. Transfers the card only if its revision is not the cached one. */
export async function findCharacterWithPersona(
  db: Database,
  ownerId: string,
  id: string,
  personaName: string | null,
): Promise<CharacterWithPersona | undefined> {
  const cachedCard = cardCache.get(id);
  const [row] = await db.query<
    ActivePersona & { lorebookIds: string[]; revision: number; json: string | null }
  >(sql`
    SELECT persona.*, lorebook_ids::text[], revision, CASE WHEN revision <> ${cachedCard?.revision ?? 0} THEN card END AS json
    FROM characters, (${buildPersonaQuery(ownerId, personaName)}) persona WHERE id = ${id} AND owner_id = ${ownerId}`);
  if (!row) return undefined;
  const { json, revision, lorebookIds, ...persona } = row;
  if (json === null) return { card: cachedCard!.card, persona, lorebookIds };
  const card = readCard(JSON.parse(json) as JsonObject);
  cardCache.set(id, { revision, card }, { size: json.length });
  return { card, persona, lorebookIds };
}

export async function getCharacterWithPersona(
  db: Database,
  { ownerId, id }: Character,
  personaName: string | null = null,
): Promise<CharacterWithPersona> {
  const characterWithPersona = await findCharacterWithPersona(db, ownerId, id, personaName);
  if (!characterWithPersona) throw createNotFoundError('character', id);
  return characterWithPersona;
}
