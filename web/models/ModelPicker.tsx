import { Combobox } from '@base-ui/react/combobox';
import { Check, ChevronsUpDown } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { PickerPopup } from '../lib/ui/PickerPopup.tsx';
import { useModels } from './Models.tsx';
import { getModelOptions } from './options.ts';
import { useText } from './text.ts';
import './models.css';

interface Props {
  /** Null selects the server's default model. */
  value: string | null;
  onChange: (model: string) => void;
  /** Uses the form field style instead of the composer style. */
  isField?: boolean;
}

export function ModelPicker({ value, onChange, isField }: Props): ReactNode {
  const text = useText();
  const source = useModels();
  const { data, refresh } = source;
  const models = useMemo(() => new Map(data?.models.map((model) => [model.id, model])), [data]);
  const [query, setQuery] = useState('');
  const ids = useMemo(() => (data ? getModelOptions(data, query) : []), [data, query]);
  const current = value ?? data?.defaultModel ?? null;
  const getName = (id: string): string => models.get(id)?.name ?? id;
  const isAmbiguous = data?.models.some(
    ({ id, name }) => current && id !== current && name === getName(current),
  );
  const label = current && (isAmbiguous ? current : getName(current));

  return (
    <Combobox.Root
      items={ids}
      value={current}
      filter={null}
      inputValue={query}
      onInputValueChange={setQuery}
      modal
      autoHighlight
      onOpenChange={(isOpen) => isOpen && refresh()}
      onValueChange={(id) => id && onChange(id)}
    >
      <Combobox.Trigger
        className={`row ${isField ? 'input picker-field' : 'model-trigger'}`}
        aria-label={text.model}
      >
        <span className="truncate">{label ?? text.model}</span>
        <ChevronsUpDown />
      </Combobox.Trigger>
      <PickerPopup label={text.model} findLabel={text.find} empty={text.none} source={source}>
        {(id: string) => (
          <Combobox.Item key={id} value={id} className="popup-item">
            <span className="grow truncate">{getName(id)}</span>
            {id === current && <Check />}
            <span className="soft">{models.get(id)?.provider ?? text.unlisted}</span>
          </Combobox.Item>
        )}
      </PickerPopup>
    </Combobox.Root>
  );
}
