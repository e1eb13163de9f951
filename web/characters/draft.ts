import { create } from 'zustand';
import type { CardInput, CharacterFieldsFragment, LorebookInput } from '../generated.ts';

export type Card = Omit<CharacterFieldsFragment['card'], 'spec' | 'lorebook'> & { lorebook: Lorebook };
type StoredBook = CharacterFieldsFragment['card']['lorebook'];
export type Lorebook = Omit<StoredBook, 'entries'> & { entries: Entry[] };
/** An unsaved entry has a negative `index`. */
export type Entry = StoredBook['entries'][number];
export type TextField = { [Name in keyof Card]: Card[Name] extends string ? Name : never }[keyof Card];

/** Holds only the changed fields, so that saving does not revert another device's edit to a different field. */
export interface Draft {
  card: Partial<Card>;
  /** Null removes the avatar. */
  avatar?: { fileId: string } | null;
  lorebookIds?: string[];
  /** The character revision to which the lorebook's entry indexes refer. */
  revision?: number;
}

export const EMPTY_CARD: Card = {
  name: '',
  nickname: '',
  description: '',
  personality: '',
  scenario: '',
  greeting: '',
  alternateGreetings: [],
  examples: '',
  systemPrompt: '',
  postHistoryInstructions: '',
  creatorNotes: '',
  creator: '',
  version: '',
  tags: [],
  depthPrompt: { text: '', depth: 4 },
  lorebook: { scanDepth: null, tokenBudget: null, recursive: false, entries: [] },
};

/** Drafts by character id. They persist across navigation, and `beforeunload` prompts before they are lost. */
export const useDrafts = create<Record<string, Draft | undefined>>(() => ({}));
addEventListener('beforeunload', (event) => {
  if (Object.values(useDrafts.getState()).some(Boolean)) event.preventDefault();
});

/** Returns the edits that were made to `current` while the request for `saved` was pending, if there are any. */
export function removeSavedEdits(current: Draft | undefined, saved: Draft): Draft | undefined {
  if (!current) return undefined;
  const cardEdits = Object.entries(current.card).filter(
    ([name, value]) => value !== saved.card[name as keyof Card],
  );
  const avatar = current.avatar === saved.avatar ? undefined : current.avatar;
  const lorebookIds = current.lorebookIds === saved.lorebookIds ? undefined : current.lorebookIds;
  if (cardEdits.length === 0 && avatar === undefined && !lorebookIds) return undefined;
  const revision = current.card.lorebook === saved.card.lorebook ? undefined : current.revision;
  return { card: Object.fromEntries(cardEdits), avatar, lorebookIds, revision };
}

function trimNonEmpty(values: string[]): string[] {
  return values.map((value) => value.trim()).filter(Boolean);
}

export function toLorebookInput(lorebook: Lorebook): LorebookInput {
  const entries = lorebook.entries.map(({ unusableKeys: _unusable, index, ...entry }) => ({
    ...entry,
    index: index < 0 ? null : index,
    keys: trimNonEmpty(entry.keys),
    secondaryKeys: trimNonEmpty(entry.secondaryKeys),
  }));
  return { ...lorebook, entries };
}

export function toInput({ tags, lorebook, ...rest }: Partial<Card>): CardInput {
  return { ...rest, tags: tags && trimNonEmpty(tags), lorebook: lorebook && toLorebookInput(lorebook) };
}
