import { Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useApiKeysQuery, useRevokeApiKeyMutation, type ApiKeyFieldsFragment } from '../../generated.ts';
import { Time } from '../../lib/i18n/Time.tsx';
import { useLiveQuery } from '../../lib/sync/use-live-query.ts';
import { IconButton } from '../../lib/ui/Button.tsx';
import { ConfirmationDialog } from '../../lib/ui/Dialog.tsx';
import { AddButton, Entry, Listing } from '../../lib/ui/Listing.tsx';
import { Section } from '../../lib/ui/Section.tsx';
import { KeyDialog } from './KeyDialog.tsx';
import { SCOPES } from './scopes.ts';
import { useText } from './text.ts';

function KeyEntry({ apiKey, onChanged }: { apiKey: ApiKeyFieldsFragment; onChanged: () => void }): ReactNode {
  const text = useText();
  const [, revoke] = useRevokeApiKeyMutation();
  const [isRevoking, setRevoking] = useState(false);
  const [now] = useState(Date.now);
  const { id, name, prefix, scopes, expiresAt, lastUsedAt } = apiKey;
  const highestScope = SCOPES.findLast((scope) => scopes.includes(scope)) ?? 'READ';
  const hasExpired = expiresAt !== null && Date.parse(expiresAt) <= now;

  return (
    <Entry
      title={name}
      chips={
        <>
          <span className="chip">{text.scopes[highestScope].label}</span>
          {hasExpired && <span className="chip danger">{text.expired}</span>}
        </>
      }
      details={
        <>
          <code>{prefix}…</code>
          <span>
            {lastUsedAt ? (
              <>
                {text.lastUsed} <Time value={lastUsedAt} />
              </>
            ) : (
              text.neverUsed
            )}
          </span>
          <span>
            {expiresAt ? (
              <>
                {hasExpired ? text.expired : text.expires} <Time value={expiresAt} />
              </>
            ) : (
              text.noExpiry
            )}
          </span>
        </>
      }
    >
      <IconButton icon={Trash2} label={text.revokeNamed(name)} onClick={() => setRevoking(true)} />
      {isRevoking && (
        <ConfirmationDialog
          title={text.revokeNamed(name)}
          submitLabel={text.revoke}
          onConfirm={() => revoke({ input: { apiKeyId: id } }).finally(onChanged)}
          onClose={() => setRevoking(false)}
        >
          {text.revokeWarning}
        </ConfirmationDialog>
      )}
    </Entry>
  );
}

export default function KeySettings(): ReactNode {
  const text = useText();
  const keys = useLiveQuery(useApiKeysQuery());
  const [isAdding, setAdding] = useState(false);
  return (
    <Section
      title={text.keys}
      description={text.description}
      action={<AddButton label={text.add} onClick={() => setAdding(true)} />}
    >
      <Listing
        source={keys}
        empty={text.none}
        entries={keys.data?.viewer.apiKeys.map((apiKey) => (
          <KeyEntry key={apiKey.id} apiKey={apiKey} onChanged={keys.refresh} />
        ))}
      />
      {isAdding && <KeyDialog onSaved={keys.refresh} onClose={() => setAdding(false)} />}
    </Section>
  );
}
