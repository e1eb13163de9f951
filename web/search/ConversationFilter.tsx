import { Combobox } from '@base-ui/react/combobox';
import { ChevronsUpDown } from 'lucide-react';
import { type ReactNode, useId, useState } from 'react';
import { useConversationListQuery, useConversationQuery } from '../generated.ts';
import { useLiveQuery } from '../lib/sync/use-live-query.ts';
import { PickerPopup } from '../lib/ui/PickerPopup.tsx';
import { useCommonText } from '../lib/ui/text.ts';
import { useText } from './text.ts';

interface Choice {
  id?: string;
  title: string;
}

export function ConversationFilter({
  id,
  onChange,
}: {
  id: string | null;
  onChange: (id: string | undefined) => void;
}): ReactNode {
  const text = useText();
  const commonText = useCommonText();
  const triggerId = useId();
  const [inputValue, setInputValue] = useState('');
  const title = inputValue.trim() || undefined;
  const source = useLiveQuery(
    useConversationListQuery({ variables: { first: 20, filter: { title, archived: null } } }),
    ({ kind }) => kind.startsWith('CONVERSATION_'),
  );
  const selectedConversation = useLiveQuery(
    useConversationQuery({ variables: { id: id ?? '' }, pause: !id }),
    ({ kind, conversationId }) => conversationId === id && kind.startsWith('CONVERSATION_'),
  );
  const choices: Choice[] = [
    ...(title ? [] : [{ title: text.everywhere }]),
    ...(source.data?.conversations.nodes ?? []),
  ];

  return (
    <div className="field">
      <label htmlFor={triggerId}>{text.conversation}</label>
      <Combobox.Root<Choice>
        items={choices}
        filter={null}
        value={null}
        modal
        autoHighlight
        inputValue={inputValue}
        onInputValueChange={setInputValue}
        itemToStringLabel={(choice) => choice.title}
        onValueChange={(choice) => choice && onChange(choice.id)}
      >
        <Combobox.Trigger id={triggerId} className="input row picker-field">
          <span className="grow truncate">
            {id ? selectedConversation.data?.conversation?.title || '…' : text.everywhere}
          </span>
          <ChevronsUpDown />
        </Combobox.Trigger>
        <PickerPopup
          label={text.conversation}
          findLabel={text.findTitle}
          empty={text.noConversation}
          source={source}
        >
          {(choice: Choice) => (
            <Combobox.Item key={choice.id ?? ''} value={choice} className="popup-item">
              <span className="truncate">{choice.title || commonText.untitled}</span>
            </Combobox.Item>
          )}
        </PickerPopup>
      </Combobox.Root>
    </div>
  );
}
