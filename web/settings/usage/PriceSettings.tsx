import { Pencil, Trash2 } from 'lucide-react';
import { type ReactNode, useId, useState } from 'react';
import {
  usePricesQuery,
  useRemoveModelPriceMutation,
  useSetModelPriceMutation,
  type PriceFieldsFragment,
} from '../../generated.ts';
import { useFormat } from '../../lib/i18n/use-format.ts';
import { useLiveQuery } from '../../lib/sync/use-live-query.ts';
import { IconButton } from '../../lib/ui/Button.tsx';
import { FormDialog } from '../../lib/ui/Dialog.tsx';
import { InputField } from '../../lib/ui/Field.tsx';
import type { GetFormValue } from '../../lib/ui/Form.tsx';
import { AddButton, Entry, Listing } from '../../lib/ui/Listing.tsx';
import { Section } from '../../lib/ui/Section.tsx';
import { showToast, handleMutationResult } from '../../lib/ui/Toasts.tsx';
import { useModels } from '../../models/Models.tsx';
import { useText } from './text.ts';

const AMOUNTS = ['input', 'output', 'cachedInput', 'cacheWrite'] as const;

interface DialogProps {
  price: Partial<PriceFieldsFragment>;
  onSave: (price: PriceFieldsFragment) => Promise<{ error?: Error }>;
  onClose: () => void;
}

function PriceDialog({ price, onSave, onClose }: DialogProps): ReactNode {
  const text = useText();
  const listId = useId();
  const models = useModels().data?.models;
  const savePrice = (getValue: GetFormValue): Promise<{ error?: Error }> =>
    onSave({
      model: getValue('model').trim(),
      input: Number(getValue('input')),
      cachedInput: getValue('cachedInput') ? Number(getValue('cachedInput')) : null,
      cacheWrite: getValue('cacheWrite') ? Number(getValue('cacheWrite')) : null,
      output: Number(getValue('output')),
    });

  return (
    <FormDialog title={text.setPrice} onClose={onClose} onSubmit={savePrice}>
      <InputField
        label={text.dimensions.MODEL}
        name="model"
        list={listId}
        defaultValue={price.model}
        readOnly={Boolean(price.model)}
        placeholder="provider/model"
        autoComplete="off"
        required
      />
      <datalist id={listId}>
        {models?.map(({ id }) => (
          <option key={id} value={id} />
        ))}
      </datalist>
      <div className="field-grid price-fields">
        {AMOUNTS.map((name) => (
          <InputField
            key={name}
            label={text[name]}
            name={name}
            type="number"
            min={0}
            step="any"
            defaultValue={price[name] ?? ''}
            required={name === 'input' || name === 'output'}
          />
        ))}
      </div>
      <p className="soft">{text.priceHint}</p>
    </FormDialog>
  );
}

export default function PriceSettings(): ReactNode {
  const text = useText();
  const format = useFormat();
  const prices = useLiveQuery(usePricesQuery());
  const [, setPrice] = useSetModelPriceMutation();
  const [, removePrice] = useRemoveModelPriceMutation();
  const [editing, setEditing] = useState<DialogProps['price']>();

  const savePrice: DialogProps['onSave'] = ({ model, input, cachedInput, cacheWrite, output }) =>
    setPrice({ input: { model, input, cachedInput, cacheWrite, output } }).finally(prices.refresh);
  const removeWithUndo = (price: PriceFieldsFragment): void =>
    handleMutationResult(removePrice({ input: { model: price.model } }).finally(prices.refresh), () =>
      showToast({
        content: text.removed,
        action: { label: text.undo, run: () => handleMutationResult(savePrice(price)) },
      }),
    );

  return (
    <Section
      title={text.prices}
      description={text.pricesIntro}
      action={<AddButton label={text.setPrice} onClick={() => setEditing({})} />}
    >
      <Listing
        source={prices}
        empty={text.noPrices}
        entries={prices.data?.modelPrices.map((price) => (
          <Entry
            key={price.model}
            title={price.model}
            details={AMOUNTS.filter((name) => name !== 'cacheWrite' || price.cacheWrite !== null).map(
              (name) => (
                <span key={name}>
                  {text[name]} {format.price(price[name] ?? price.input)}
                </span>
              ),
            )}
          >
            <IconButton icon={Pencil} label={text.editPrice(price.model)} onClick={() => setEditing(price)} />
            <IconButton
              icon={Trash2}
              label={text.removePrice(price.model)}
              onClick={() => removeWithUndo(price)}
            />
          </Entry>
        ))}
      />
      {editing && <PriceDialog price={editing} onSave={savePrice} onClose={() => setEditing(undefined)} />}
    </Section>
  );
}
