import { type ReactNode, useState } from 'react';
import {
  useCharactersQuery,
  useConversationCharacterQuery,
  useSetConversationCharacterMutation,
  type ConversationCharacterQuery,
} from '../generated.ts';
import { useLiveQuery } from '../lib/sync/use-live-query.ts';
import { Dialog } from '../lib/ui/Dialog.tsx';
import { InputField, SelectField } from '../lib/ui/Field.tsx';
import { Form } from '../lib/ui/Form.tsx';
import { ErrorCallout, PendingState } from '../lib/ui/Status.tsx';
import { useLibraryText } from './library-text.ts';
import { LorebookChoices } from './LorebookChoices.tsx';
import { useText } from './text.ts';

type Conversation = NonNullable<ConversationCharacterQuery['conversation']>;

/** Lists the newest characters, with a search box if there are more. The selected one is always listed. */
function CharacterField({ initial }: { initial: Conversation['character'] }): ReactNode {
  const text = useLibraryText();
  const { search: searchLabel } = useText();
  const [search, setSearch] = useState('');
  const [selected, setSelected] = useState(initial);
  const { data, error, refresh } = useLiveQuery(useCharactersQuery({ variables: { search: search.trim() } }));
  const matches = data?.characters.nodes ?? [];
  const options =
    selected && !matches.some(({ id }) => id === selected.id) ? [selected, ...matches] : matches;
  return (
    <>
      {(search || data?.characters.pageInfo.hasNextPage) && (
        <InputField
          type="search"
          label={searchLabel}
          value={search}
          onChange={({ target }) => setSearch(target.value)}
          // Enter would submit the form before a character is selected.
          onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
        />
      )}
      <SelectField
        name="characterId"
        label={text.character}
        hint={text.characterHint}
        value={selected?.id ?? ''}
        onChange={({ target }) => setSelected(options.find(({ id }) => id === target.value) ?? null)}
      >
        <option value="">{text.noCharacter}</option>
        {options.map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </SelectField>
      {error && <ErrorCallout error={error} onRetry={refresh} />}
    </>
  );
}

interface FormProps {
  conversation: Conversation;
  persona: ConversationCharacterQuery['persona'];
  onClose: () => void;
}

function CharacterForm({ conversation, persona, onClose }: FormProps): ReactNode {
  const text = useLibraryText();
  const [, setCharacter] = useSetConversationCharacterMutation();
  // Undefined until changed, because a new list also drops the lorebooks that are not imported yet.
  const [lorebookIds, setLorebookIds] = useState<string[]>();
  const alternateNames = [...new Set(persona.alternates.map(({ name }) => name))];
  return (
    <Form
      onSubmit={(getValue) =>
        setCharacter({
          input: {
            conversationId: conversation.id,
            characterId: getValue('characterId') || null,
            personaName: alternateNames.length > 0 ? getValue('personaName') : undefined,
            lorebookIds,
          },
        })
      }
      onDone={onClose}
      onCancel={onClose}
    >
      <CharacterField initial={conversation.character} />
      {alternateNames.length > 0 && (
        <SelectField name="personaName" label={text.persona} defaultValue={conversation.personaName ?? ''}>
          <option value="">{text.defaultPersona(persona.name)}</option>
          {alternateNames.map((name) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </SelectField>
      )}
      <LorebookChoices
        selectedIds={lorebookIds ?? conversation.lorebooks.map(({ id }) => id)}
        onChange={setLorebookIds}
      />
    </Form>
  );
}

/** Sets a conversation's character, persona and lorebooks. */
export default function CharacterDialog({
  conversationId,
  onClose,
}: {
  conversationId: string;
  onClose: () => void;
}): ReactNode {
  const text = useLibraryText();
  const [{ data, error }, reload] = useConversationCharacterQuery({ variables: { id: conversationId } });
  return (
    <Dialog title={text.characterAndLore} onClose={onClose}>
      {data?.conversation ? (
        <CharacterForm conversation={data.conversation} persona={data.persona} onClose={onClose} />
      ) : (
        <PendingState error={error} onRetry={reload} />
      )}
    </Dialog>
  );
}
