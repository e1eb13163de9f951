import { useState } from 'react';
import { navigate } from 'wouter/use-browser-location';
import {
  useCreateCharacterMutation,
  useUpdateCharacterMutation,
  type CharacterFieldsFragment,
} from '../generated.ts';
import { paths } from '../lib/paths.ts';
import { EMPTY_CARD, removeSavedEdits, toInput, useDrafts, type Card, type Draft } from './draft.ts';

export interface Editor {
  card: Card;
  avatarUrl: string | null;
  lorebookIds: string[];
  isChanged: boolean;
  /** Changes whenever stored values replace the draft. Used as the `key` of uncontrolled inputs. */
  generation: number;
  error?: Error;
  change: (fields: Partial<Card>) => void;
  setAvatar: (avatar: Draft['avatar']) => void;
  setLorebookIds: (lorebookIds: string[]) => void;
  discard: () => void;
  /** Resolves to true if the card is stored. */
  save: () => Promise<boolean>;
}

/** Edits the character `loaded`, or creates a character if it is undefined. */
export function useEditor(loaded?: CharacterFieldsFragment): Editor {
  const [updateResult, update] = useUpdateCharacterMutation();
  const [createResult, create] = useCreateCharacterMutation();
  const [saved, setSaved] = useState(loaded);
  const [error, setError] = useState<Error>();
  const [discardCount, setDiscardCount] = useState(0);
  const storedCharacter = (saved?.revision ?? 0) > (loaded?.revision ?? 0) ? saved : loaded;
  const key = storedCharacter?.id ?? 'new';
  const draft = useDrafts((drafts) => drafts[key]);

  function updateCardDraft(change: (current: Draft) => Partial<Draft>): void {
    const current = useDrafts.getState()[key] ?? { card: {} };
    useDrafts.setState({ [key]: { ...current, ...change(current) } });
  }

  async function saveDraft(): Promise<boolean> {
    if (updateResult.fetching || createResult.fetching) return false;
    if (!draft) return storedCharacter !== undefined;
    const input = {
      card: toInput(draft.card),
      avatarFileId: draft.avatar && draft.avatar.fileId,
      lorebookIds: draft.lorebookIds,
    };
    if (!storedCharacter) {
      const { data, error: failure } = await create({ input });
      setError(failure);
      if (!data) return false;
      const { id } = data.createCharacter.character;
      useDrafts.setState((drafts) => ({ [key]: undefined, [id]: removeSavedEdits(drafts[key], draft) }));
      navigate(paths.character(id), { replace: true });
      return true;
    }
    const { data, error: failure } = await update({
      input: { ...input, characterId: key, revision: draft.revision },
    });
    setError(failure);
    if (!data) return false;
    setSaved(data.updateCharacter.character);
    useDrafts.setState((drafts) => ({ [key]: removeSavedEdits(drafts[key], draft) }));
    return true;
  }

  return {
    card: { ...(storedCharacter?.card ?? EMPTY_CARD), ...draft?.card },
    avatarUrl:
      draft?.avatar === undefined
        ? (storedCharacter?.avatarUrl ?? null)
        : draft.avatar && `/files/${draft.avatar.fileId}`,
    lorebookIds: draft?.lorebookIds ?? storedCharacter?.lorebooks.map(({ id }) => id) ?? [],
    isChanged: draft !== undefined,
    generation: discardCount + (storedCharacter?.revision ?? 0),
    error,
    change: (fields) =>
      updateCardDraft((current) => ({
        card: { ...current.card, ...fields },
        revision: current.revision ?? (fields.lorebook && storedCharacter?.revision),
      })),
    setAvatar: (avatar) => updateCardDraft(() => ({ avatar })),
    setLorebookIds: (lorebookIds) => updateCardDraft(() => ({ lorebookIds })),
    discard() {
      useDrafts.setState({ [key]: undefined });
      setError(undefined);
      setDiscardCount(discardCount + 1);
    },
    save: saveDraft,
  };
}
