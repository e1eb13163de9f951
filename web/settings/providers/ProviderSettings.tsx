import { Pencil, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import {
  useDeleteProviderMutation,
  useProvidersQuery,
  useSetDefaultModelMutation,
  type ProviderFieldsFragment,
} from '../../generated.ts';
import { publishChange } from '../../lib/sync/changes.ts';
import { useLiveQuery } from '../../lib/sync/use-live-query.ts';
import { IconButton } from '../../lib/ui/Button.tsx';
import { ConfirmationDialog } from '../../lib/ui/Dialog.tsx';
import { AddButton, Entry, Listing } from '../../lib/ui/Listing.tsx';
import { Section } from '../../lib/ui/Section.tsx';
import { handleMutationResult } from '../../lib/ui/Toasts.tsx';
import { ModelPicker } from '../../models/ModelPicker.tsx';
import { ModelLimits } from './ModelLimits.tsx';
import { ProviderDialog } from './ProviderDialog.tsx';
import { useText } from './text.ts';

/** The event feed does not report provider changes, and every displayed model list depends on them. */
const refetchAll = (): void => publishChange(null);

function ProviderItem({ provider }: { provider: ProviderFieldsFragment }): ReactNode {
  const text = useText();
  const [, deleteProvider] = useDeleteProviderMutation();
  const [dialog, setDialog] = useState<'edit' | 'delete'>();
  const close = (): void => setDialog(undefined);
  const { name, baseUrl, hasKey, fromEnvironment, error } = provider;

  return (
    <Entry
      title={name}
      chips={fromEnvironment && <span className="chip">{text.fromEnvironment}</span>}
      details={
        <>
          <code>{baseUrl}</code>
          <span>{hasKey ? text.hasKey : text.noKey}</span>
          {error && <span className="entry-error">{error}</span>}
        </>
      }
    >
      {!fromEnvironment && (
        <>
          <IconButton icon={Pencil} label={text.edit(name)} onClick={() => setDialog('edit')} />
          <IconButton icon={Trash2} label={text.remove(name)} onClick={() => setDialog('delete')} />
        </>
      )}

      {dialog === 'edit' && <ProviderDialog provider={provider} onSaved={refetchAll} onClose={close} />}
      {dialog === 'delete' && (
        <ConfirmationDialog
          title={text.remove(name)}
          onConfirm={() => deleteProvider({ input: { name } }).finally(refetchAll)}
          onClose={close}
        >
          {text.removeWarning}
        </ConfirmationDialog>
      )}
    </Entry>
  );
}

export function ProviderSettings(): ReactNode {
  const text = useText();
  const providers = useLiveQuery(useProvidersQuery());
  const [, setDefaultModel] = useSetDefaultModelMutation();
  const [isAdding, setAdding] = useState(false);

  return (
    <>
      <Section
        title={text.providers}
        description={text.description}
        action={<AddButton label={text.add} onClick={() => setAdding(true)} />}
      >
        <Listing
          source={providers}
          empty={text.none}
          entries={providers.data?.providers.map((provider) => (
            <ProviderItem key={provider.name} provider={provider} />
          ))}
        />
      </Section>
      <Section title={text.defaultModel} description={text.defaultModelIntro}>
        <ModelPicker
          isField
          value={null}
          onChange={(model) => handleMutationResult(setDefaultModel({ input: { model } }), refetchAll)}
        />
      </Section>
      <ModelLimits />
      {isAdding && <ProviderDialog onSaved={refetchAll} onClose={() => setAdding(false)} />}
    </>
  );
}
