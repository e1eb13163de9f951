import type { Database } from '../db/database.ts';
import type { Conversation } from '../domain/records.ts';
import { findMessageAtIndex } from '../history/index.ts';
import { TEXT_FIELDS, type Card } from './card.ts';
import { readChatPromptSettings } from './chat-settings.ts';
import { findLorebooks, getLorebookContent } from './lorebook-queries.ts';
import { getActivePersona } from './persona.ts';
import type { PromptContent } from './prompt.ts';
import { findCharacterWithPersona } from './queries.ts';
import { listGreetings } from './start.ts';
import { countUserMessages } from './user-message-count.ts';
import { hasVariableWrite, readVariableChanges, type PathPrefix } from './variables.ts';

/** Returns the template of the selected greeting, if the card's greetings set variables. */
async function findGreetingWithVariables(
  db: Database,
  conversation: Conversation,
  card: Card,
): Promise<string | undefined> {
  const greetings = listGreetings(card);
  if (!greetings.some(hasVariableWrite)) return undefined;
  const firstMessage = greetings.length > 1 ? await findMessageAtIndex(db, conversation, 0) : null;
  return greetings[firstMessage?.selectedSwipe.index ?? 0] ?? greetings[0];
}

/** Returns the templates that a request can expand, except the greetings, which are expanded once. */
function listTemplates({ card, persona, lorebooks }: PromptContent): string[] {
  const cardTexts = card ? TEXT_FIELDS.filter((name) => name !== 'greeting').map((name) => card[name]) : [];
  const entries = [...lorebooks, ...(card ? [card.lorebook] : [])].flatMap((book) => book.entries);
  return [
    persona.description,
    card?.depthPrompt.text ?? '',
    ...cardTexts,
    ...entries.map(({ body }) => body),
  ];
}

/** Returns undefined, without a query, if `conversation` has no character, lorebook or author's note. */
export async function loadPromptContent(
  db: Database,
  conversation: Conversation,
  span: PathPrefix,
): Promise<PromptContent | undefined> {
  const { ownerId, characterId, personaName } = conversation;
  const owner = { userId: ownerId };
  const character = characterId
    ? await findCharacterWithPersona(db, ownerId, characterId, personaName)
    : undefined;
  const lorebooks = await findLorebooks(db, owner, [
    ...conversation.lorebookIds,
    ...(character?.lorebookIds ?? []),
  ]);
  const { note, noteInterval, scenario } = readChatPromptSettings(conversation);
  if (!character && lorebooks.length === 0 && !note.text) return undefined;
  const content = {
    card: character?.card ?? null,
    persona: character?.persona ?? (await getActivePersona(db, owner, personaName)),
    lorebooks: await Promise.all(lorebooks.map((lorebook) => getLorebookContent(db, lorebook))),
    greeting: character && (await findGreetingWithVariables(db, conversation, character.card)),
    userMessageCount: note.text && noteInterval > 1 ? await countUserMessages(db, span) : undefined,
  };
  const templates = [conversation.systemPrompt ?? '', note.text, scenario, ...listTemplates(content)];
  if (!templates.some(hasVariableWrite)) return content;
  return { ...content, variableChanges: await readVariableChanges(db, span) };
}
