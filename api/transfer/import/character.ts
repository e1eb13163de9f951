import { isDeepStrictEqual } from 'node:util';
import { buffer } from 'node:stream/consumers';
import { Readable } from 'node:stream';
import { parseCard } from '../../characters/card-file.ts';
import { addCharacter, addImportedCard } from '../../characters/characters.ts';
import { readChatPromptSettings } from '../../characters/chat-settings.ts';
import { hasCharacterChoice, linkCharacterByName, saveConversationLinks } from '../../characters/links.ts';
import { splitPng } from '../../characters/png.ts';
import { findConversation, type CharacterLinks } from '../../history/index.ts';
import { assertAtMost, LIMITS } from '../../lib/limits.ts';
import { sanitizeForPostgres } from '../../lib/text.ts';
import { sillyTavern } from '../formats/sillytavern.ts';
import type { ParsedConversation } from '../read/read-conversations.ts';
import { withErrorReport } from './error-report.ts';
import { findOrCreateLorebooks } from './lorebooks.ts';
import { resolvePersonaName } from './personas.ts';
import type { ImportRun } from './run.ts';

async function findCharacterId(
  { db, ownerId }: ImportRun,
  originId: string | undefined,
): Promise<string | null> {
  if (!originId) return null;
  const character = await db.prisma.character.findFirst({
    where: { ownerId, OR: [{ id: originId }, { originId }] },
    select: { id: true },
    orderBy: { deleted: 'asc' },
  });
  return character?.id ?? null;
}

/**
 * Returns the id of `tree.character`, which is created unless the account already has the original or an
 * imported copy.
 */
export async function findOrCreateCharacter(
  run: ImportRun,
  { tree, attachments, location, fileModifiedAt }: ParsedConversation,
  conversationId?: string,
): Promise<string | null> {
  if (!tree.character) return findCharacterId(run, tree.characterReference?.originId);
  const { sourceId, card, fileStem, avatar, deleted, lorebooks } = tree.character;
  const existingId = await findCharacterId(run, sourceId);
  if (existingId) return existingId;
  const context = { location, conversationId };
  return withErrorReport(run, context, 'The character', async () => {
    const png = avatar && (await buffer(Readable.from(attachments.readBytes(avatar))));
    assertAtMost('The avatar', png?.length ?? 0, LIMITS.cardFileBytes, 'bytes');
    const lorebookIds = await findOrCreateLorebooks(run, lorebooks, context);
    const content = { document: parseCard(card), picture: png && splitPng(png).picture, lorebookIds };
    const character = sourceId
      ? await addCharacter(run, run.writer, content, { originId: sourceId, deleted })
      : await addImportedCard(run, run.writer, { ...content, fileStem, fileModifiedAt });
    return character.id;
  });
}

/** Returns the character, persona and lorebooks of `parsed`, and creates those that the file contains. */
export async function resolveCharacterLinks(
  run: ImportRun,
  parsed: ParsedConversation,
  conversationId: string,
): Promise<Required<CharacterLinks>> {
  const { tree, location } = parsed;
  return {
    characterId: await findOrCreateCharacter(run, parsed, conversationId),
    personaName: await resolvePersonaName(run, tree),
    lorebookIds: await findOrCreateLorebooks(run, tree.lorebooks, { location, conversationId }),
  };
}

/** Links a stored chat to the character that its file names, unless it has one or the user removed it. */
export async function linkReferencedCharacter(
  run: ImportRun,
  { tree: { characterReference: reference } }: ParsedConversation,
  conversationId: string,
): Promise<void> {
  const conversation = reference && (await findConversation(run.db, run.writer, conversationId));
  if (!conversation || (await hasCharacterChoice(run.db, conversation))) return;
  await linkCharacterByName(run.db, run.writer, conversationId, sanitizeForPostgres(reference.name));
}

/**
 * Adds the links that a SillyTavern chat lacks, because its first import may predate its character, persona and
 * lorebooks. Reports the prompt settings that have changed in the file, because stored settings are never replaced.
 */
export async function updateImportedChat(
  run: ImportRun,
  parsed: ParsedConversation,
  conversationId: string,
): Promise<void> {
  const stored =
    parsed.format === sillyTavern.name && (await findConversation(run.db, run.writer, conversationId));
  if (!stored) return;
  if (!isDeepStrictEqual(readChatPromptSettings(parsed.tree), readChatPromptSettings(stored))) {
    const message =
      "The author's note, scenario, examples or variables in the file differ from the conversation's, and were not imported.";
    run.reportProblem({ location: parsed.location, conversationId, message });
  }
  if (await hasCharacterChoice(run.db, stored)) return;
  const links = await resolveCharacterLinks(run, parsed, conversationId);
  const missingLinks = {
    ...(links.characterId && { characterId: links.characterId }),
    ...(links.personaName && !stored.personaName && { personaName: links.personaName }),
    ...(links.lorebookIds.length > 0 &&
      stored.lorebookIds.length === 0 && { lorebookIds: links.lorebookIds }),
  };
  if (Object.keys(missingLinks).length > 0)
    await saveConversationLinks(run.db, run.writer, conversationId, missingLinks);
}
