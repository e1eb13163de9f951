// Links a conversation to a character, a persona and lorebooks.
import type { Database } from '../db/database.ts';
import type { Conversation } from '../domain/records.ts';
import { changeCharacterLinks, withLockedConversation, type CharacterLinks } from '../history/index.ts';
import { ApiError } from '../lib/errors.ts';
import { validateName } from '../lib/validation.ts';
import type { Owner, Writer } from '../lib/viewer.ts';
import { validateLorebookIds } from './lorebook-queries.ts';
import { hashToUuid } from './origin.ts';
import { findCharacterIdByName, getCharacter, type Character } from './queries.ts';

/** An omitted field is unchanged, and null clears it. */
export type CharacterLinksInput = { [Name in keyof CharacterLinks]: CharacterLinks[Name] | null };

export async function setConversationLinks(
  db: Database,
  writer: Writer,
  conversationId: string,
  { characterId, personaName, lorebookIds }: CharacterLinksInput,
): Promise<Conversation> {
  const links: CharacterLinks = {};
  if (characterId !== undefined)
    links.characterId = characterId === null ? null : (await getCharacter(db, writer, characterId)).id;
  if (personaName !== undefined) links.personaName = validateName('personaName', personaName);
  if (lorebookIds !== undefined) links.lorebookIds = await validateLorebookIds(db, writer, lorebookIds ?? []);
  return saveConversationLinks(db, writer, conversationId, links);
}

/** Does not validate `links`, so `lorebookIds` can have reserved ids. */
export function saveConversationLinks(
  db: Database,
  writer: Writer,
  conversationId: string,
  links: CharacterLinks,
): Promise<Conversation> {
  return withLockedConversation(db, writer, conversationId, async (conversationTx) => {
    const { pendingCharacterLink } = conversationTx.tx.prisma;
    const where = { conversationId };
    if (links.characterId) await pendingCharacterLink.deleteMany({ where });
    else if (links.characterId === null && conversationTx.conversation.characterId)
      await pendingCharacterLink.upsert({ where, create: where, update: { digest: null } });
    return changeCharacterLinks(conversationTx, links);
  });
}

/** Returns true if the conversation has a character, or if the user removed the one that it had. */
export async function hasCharacterChoice(db: Database, { id, characterId }: Conversation): Promise<boolean> {
  if (characterId) return true;
  return (await db.prisma.pendingCharacterLink.count({ where: { conversationId: id, digest: null } })) > 0;
}

function getNameDigest({ userId }: Owner, name: string): string {
  return hashToUuid([userId, name.trim()]);
}

/** Links the conversation to the character called `name`: now if the owner has one, or else when it is added. */
export async function linkCharacterByName(
  db: Database,
  writer: Writer,
  conversationId: string,
  name: string,
): Promise<void> {
  // The row is written first, so that a character that is added concurrently finds it or is found below.
  const digest = getNameDigest(writer, name);
  await db.prisma.pendingCharacterLink.createMany({ data: { conversationId, digest }, skipDuplicates: true });
  const characterId = await findCharacterIdByName(db, writer, name.trim());
  if (characterId) await setConversationLinks(db, writer, conversationId, { characterId });
}

/** Links `character` to the imported chats that name it. */
export async function resolvePendingLinks(db: Database, writer: Writer, character: Character): Promise<void> {
  const pendingLinks = await db.prisma.pendingCharacterLink.findMany({
    where: { digest: getNameDigest(writer, character.name) },
  });
  for (const { conversationId } of pendingLinks) {
    try {
      await setConversationLinks(db, writer, conversationId, { characterId: character.id });
    } catch (error) {
      // The conversation is in the trash.
      if (!(error instanceof ApiError && error.code === 'NOT_FOUND')) throw error;
    }
  }
}
