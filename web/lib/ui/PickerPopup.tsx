import { Combobox } from '@base-ui/react/combobox';
import type { ReactNode } from 'react';
import type { LiveQuery } from '../sync/use-live-query.ts';
import { ErrorCallout, Loading } from './Status.tsx';

interface Props<Item> {
  label: string;
  findLabel: string;
  empty: string;
  source: LiveQuery<unknown>;
  /** Renders a `Combobox.Item`. */
  children: (item: Item) => ReactNode;
}

/** The popup of a `Combobox.Root`: a filter input and the list of items. */
export function PickerPopup<Item>({ label, findLabel, empty, source, children }: Props<Item>): ReactNode {
  const { data, error, refresh } = source;
  return (
    <Combobox.Portal>
      <Combobox.Positioner sideOffset={6} align="start" collisionPadding={8}>
        <Combobox.Popup className="popup picker-popup" aria-label={label}>
          <Combobox.Input className="input" aria-label={findLabel} placeholder={findLabel} />
          {error && <ErrorCallout error={error} onRetry={refresh} />}
          <Combobox.Empty>
            {data ? <p className="popup-item soft">{empty}</p> : !error && <Loading />}
          </Combobox.Empty>
          <Combobox.List aria-label={label}>{children}</Combobox.List>
        </Combobox.Popup>
      </Combobox.Positioner>
    </Combobox.Portal>
  );
}
