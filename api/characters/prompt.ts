// Builds the text around the history from a card, a persona, lorebooks and the latest messages.
import type { Conversation } from '../domain/records.ts';
import { countTokensCached } from '../lib/tokenizer/tokenizer.ts';
import { readCard, type Card } from './card.ts';
import type { Insertion } from './card-values.ts';
import { readChatPromptSettings, type ChatPromptSettings, type ChatSettingsSource } from './chat-settings.ts';
import {
  countTokensWithinLimit,
  isUnconditional,
  selectLoreEntries,
  type TriggeredLoreEntry,
} from './lore.ts';
import type { Lorebook } from './lorebook.ts';
import type { Expansion, MacroExpander } from './macros.ts';
import type { ActivePersona } from './persona.ts';
import { createPromptExpander, type MacroSources } from './prompt-macros.ts';
import { applyVariableChanges, diffVariables, type VariableChanges } from './variables.ts';

const DEFAULT_PROMPT =
  'You are {{char}}, talking with {{user}}. Stay in character, and write only what {{char}} says and does.';
const EXAMPLE_HEADING = '[An example of how {{char}} talks. It is not part of this conversation.]';
/** Fractions of the token budget. Lore and examples never extend the prompt beyond `total`. */
const BUDGET_FRACTIONS = { total: 0.6, lore: 0.25, examples: 0.15 };
/** Reserved for the framing of two messages and for paragraph breaks. */
const OVERHEAD_TOKENS = 32;
const BLANK_CARD = readCard({ name: 'Assistant' });

export interface PromptContent {
  /** Null in a conversation that has only lorebooks or an author's note. */
  card: Card | null;
  persona: ActivePersona;
  /** The standalone lorebooks of the conversation and of its character. */
  lorebooks: Lorebook[];
  /** The template of the greeting that opens the conversation, if it sets variables. */
  greeting?: string;
  /** As of the previous reply. Undefined if no template changes a variable. */
  variableChanges?: VariableChanges;
  /** Set if the author's note has an interval above 1. */
  userMessageCount?: number;
}

export interface Prompt {
  system: string | null;
  /** Sent after the history, so that it can change between turns without invalidating the cached prefix. */
  postHistory: string | null;
  /** Deepest first. */
  insertions: Insertion[];
  lore: TriggeredLoreEntry[];
  /** This and `userMessageCount` are to be stored with the reply. */
  variableChanges?: VariableChanges;
  userMessageCount?: number;
}

export interface PromptContext extends Pick<MacroSources, 'messages'> {
  conversation: Pick<Conversation, 'id' | 'systemPrompt'> & ChatSettingsSource;
  budget: number;
  /** The tokens of `budget` used by tools, pinned messages and the message being answered. */
  reserved: number;
}

function joinParagraphs(texts: string[]): string {
  return texts
    .map((text) => text.trim())
    .filter(Boolean)
    .join('\n\n');
}

/** The card's system prompt replaces the default prompt, but never `conversationPrompt`. */
function buildInstructions(
  card: Card | null,
  conversationPrompt: string | null,
  expandMacros: MacroExpander,
): Expansion[] {
  if (!card)
    return conversationPrompt ? [{ text: conversationPrompt, stable: conversationPrompt, volatile: '' }] : [];
  const originalPrompt = conversationPrompt ?? DEFAULT_PROMPT;
  if (!card.systemPrompt.trim()) return [expandMacros(originalPrompt)];
  const isOriginalHandled = conversationPrompt === null || /\{\{\s*original\s*\}\}/i.test(card.systemPrompt);
  return [
    expandMacros(card.systemPrompt, originalPrompt),
    expandMacros(isOriginalHandled ? '' : originalPrompt),
  ];
}

function buildDefinition(card: Card, persona: ActivePersona, expandMacros: MacroExpander): Expansion[] {
  const sections = {
    '[About {{char}}]': card.description,
    "[{{char}}'s personality]": card.personality,
    '[Scenario]': card.scenario,
    '[About {{user}}]': persona.description,
  };
  return Object.entries(sections).map(([heading, template]) => {
    const addHeading = (text: string): string =>
      text.trim() && `${expandMacros(heading).text}\n${text.trim()}`;
    const { text, stable, volatile } = expandMacros(template);
    return { text: addHeading(text), stable: addHeading(stable), volatile: addHeading(volatile) };
  });
}

/** A note that only some requests have is volatile, because it would invalidate the cached prefix. */
function expandNote(
  { note, noteInterval }: ChatPromptSettings,
  userMessageCount: number | undefined,
  expandMacros: MacroExpander,
): Expansion {
  if (userMessageCount === undefined) return expandMacros(note.text);
  const isDue = userMessageCount > 0 && userMessageCount % noteInterval === 0;
  const text = isDue ? expandMacros(note.text).text : '';
  return { text, stable: '', volatile: text };
}

async function selectExamples(
  { examples }: Card,
  expandMacros: MacroExpander,
  remainingTokens: number,
): Promise<string[]> {
  const blocks: string[] = [];
  for (const block of examples.split(/<start>/i).filter((text) => text.trim())) {
    const { text } = expandMacros(`${EXAMPLE_HEADING}\n${block.trim()}`);
    const tokens = await countTokensWithinLimit(text, remainingTokens);
    if (tokens === null) break;
    remainingTokens -= tokens;
    blocks.push(text);
  }
  return blocks;
}

/** Joins the texts that have the same depth and role. */
function mergeInsertions(insertions: Insertion[]): Insertion[] {
  const groups = Map.groupBy(insertions, ({ depth, role }) => `${depth} ${role}`);
  return [...groups.values()]
    .map((group) => ({ ...group[0]!, text: joinParagraphs(group.map(({ text }) => text)) }))
    .filter(({ text }) => text)
    .sort((a, b) => b.depth - a.depth);
}

/** A system message at depth 0 is at the same position as the post-history text, so it becomes part of it. */
function isPostHistory({ depth, role }: Insertion): boolean {
  return depth === 0 && role === 'SYSTEM';
}

export async function buildCharacterPrompt(
  content: PromptContent,
  { conversation, messages, budget, reserved }: PromptContext,
): Promise<Prompt> {
  const { persona, greeting = '', userMessageCount } = content;
  const chat = readChatPromptSettings(conversation);
  const card = { ...(content.card ?? BLANK_CARD) };
  card.scenario = chat.scenario || card.scenario;
  card.examples = chat.examples || card.examples;
  const sources = { card, persona, conversation };
  const initialVariables = new Map<string, string>();
  // Without messages, macros have the values that they had when the conversation started.
  const initialSources = { ...sources, messages: [] };
  createPromptExpander(initialSources, { variables: initialVariables })(greeting);
  for (const [name, value] of chat.variables) initialVariables.set(name, value);
  const expandExampleMacros = createPromptExpander(initialSources, { variables: new Map(initialVariables) });
  const changes = content.variableChanges ?? new Map();
  const variables = applyVariableChanges(initialVariables, changes);
  const expandMacros = createPromptExpander(
    { ...sources, messages },
    { variables, volatileVariables: changes.keys() },
  );
  const instructions = buildInstructions(content.card, conversation.systemPrompt, expandMacros);
  const definition = content.card ? buildDefinition(card, persona, expandMacros) : [];
  const depthPrompt = { ...card.depthPrompt, text: expandMacros(card.depthPrompt.text).text };
  const note = expandNote(chat, userMessageCount, expandMacros);
  const postHistory = expandMacros(card.postHistoryInstructions).text;

  const requiredTexts = [...instructions, ...definition, depthPrompt, note].map(({ text }) => text);
  const requiredTokens =
    OVERHEAD_TOKENS + (await countTokensCached(joinParagraphs([...requiredTexts, postHistory])));
  let availableTokens = Math.min(budget * BUDGET_FRACTIONS.total, budget - reserved) - requiredTokens;
  const books = [card.lorebook, ...content.lorebooks].filter(({ entries }) => entries.length > 0);
  const loreTokenLimit = Math.min(
    availableTokens,
    budget * BUDGET_FRACTIONS.lore,
    books.reduce((sum, { tokenBudget }) => sum + (tokenBudget ?? Infinity), 0),
  );
  const scan = { messages: messages.map(({ text }) => text), turnId: messages[0]?.id ?? '', expandMacros };
  const lore = await selectLoreEntries(books, scan, loreTokenLimit);
  // The examples are in the cached prefix, so their number must not depend on which entries are triggered.
  const hasConditionalEntries = books.some(({ entries }) =>
    entries.some((entry) => entry.enabled && !isUnconditional(entry)),
  );
  availableTokens -= hasConditionalEntries
    ? loreTokenLimit
    : lore.reduce((sum, { tokens }) => sum + (tokens ?? 0), 0);
  const exampleTokenLimit = Math.min(availableTokens, budget * BUDGET_FRACTIONS.examples);
  const examples = await selectExamples(card, expandExampleMacros, exampleTokenLimit);

  const sentLore = lore.filter(({ tokens }) => tokens !== null);
  const {
    before = [],
    after = [],
    conditional = [],
  } = Object.groupBy(sentLore, ({ entry }) => {
    if (entry.insertion) return 'inserted';
    if (!isUnconditional(entry)) return 'conditional';
    return entry.afterCharacter ? 'after' : 'before';
  });
  const prefix = [
    ...instructions,
    ...before,
    ...definition,
    ...after,
    ...(chat.isNoteInPrompt ? [note] : []),
  ];
  const insertions = mergeInsertions([
    ...sentLore.flatMap(({ entry: { insertion }, text }) => (insertion ? { ...insertion, text } : [])),
    depthPrompt,
    ...(chat.isNoteInPrompt ? [] : [{ ...chat.note, text: note.text }]),
  ]);
  const trailingTexts = [...conditional, ...insertions.filter(isPostHistory)].map(({ text }) => text);
  return {
    system: joinParagraphs([...prefix.map(({ stable }) => stable), ...examples]) || null,
    postHistory:
      joinParagraphs([...prefix.map(({ volatile }) => volatile), ...trailingTexts, postHistory]) || null,
    insertions: insertions.filter((insertion) => !isPostHistory(insertion)),
    lore,
    variableChanges: content.variableChanges && diffVariables(initialVariables, variables),
    userMessageCount,
  };
}
