// Reads the prompt settings in the header of an imported SillyTavern chat, which is in the conversation's metadata.
import { toCount, toJsonString, toObject, type Json } from '../lib/json.ts';
import { DEFAULT_INSERTION_DEPTH, readRole, readText, type Insertion } from './card-values.ts';

export interface ChatPromptSettings {
  /** This and `examples` replace the card's, unless they are empty. */
  scenario: string;
  examples: string;
  /** The author's note. Its text is empty if it is disabled. */
  note: Insertion;
  /** The note is sent if the number of user messages is a multiple of this. */
  noteInterval: number;
  /** True if the note belongs in the system prompt, and not in the history. */
  isNoteInPrompt: boolean;
  variables: Map<string, string>;
}

/** SillyTavern's `note_position` for a note that is inserted into the history. */
const IN_CHAT_POSITION = 1;

export type ChatSettingsSource = { metadata?: Json; endUserId?: string | null };

/** Ignores an end user's metadata, which must not add instructions or read the owner's persona. */
export function readChatPromptSettings({ metadata, endUserId }: ChatSettingsSource): ChatPromptSettings {
  const settings = endUserId ? {} : toObject(toObject(toObject(metadata).sillytavern).chat_metadata);
  const variables = Object.entries(toObject(settings.variables));
  const noteInterval = toCount(settings.note_interval) ?? 1;
  return {
    scenario: readText(settings.scenario),
    examples: readText(settings.mes_example),
    note: {
      text: noteInterval === 0 ? '' : readText(settings.note_prompt).trim(),
      depth: toCount(settings.note_depth) ?? DEFAULT_INSERTION_DEPTH,
      role: readRole(settings.note_role),
    },
    noteInterval,
    isNoteInPrompt: (toCount(settings.note_position) ?? IN_CHAT_POSITION) !== IN_CHAT_POSITION,
    variables: new Map(variables.map(([name, value]) => [name, toJsonString(value)])),
  };
}
