import { type ReactNode, useState } from 'react';
import { useWebhooksQuery } from '../../generated.ts';
import { useLiveQuery } from '../../lib/sync/use-live-query.ts';
import { usePolling } from '../../lib/sync/use-polling.ts';
import { AddButton, Listing } from '../../lib/ui/Listing.tsx';
import { Section } from '../../lib/ui/Section.tsx';
import { useText } from './text.ts';
import { WebhookDialog } from './WebhookDialog.tsx';
import { WebhookEntry } from './WebhookEntry.tsx';
import './webhooks.css';

const POLL_INTERVAL_MS = 3000;

export default function WebhookSettings(): ReactNode {
  const text = useText();
  const webhooks = useLiveQuery(useWebhooksQuery());
  // The event feed reports neither delivery results nor changes to webhooks.
  usePolling(webhooks.refresh, POLL_INTERVAL_MS, true);
  const [isAdding, setAdding] = useState(false);

  return (
    <Section
      title={text.webhooks}
      description={text.description}
      action={<AddButton label={text.add} onClick={() => setAdding(true)} />}
    >
      <Listing
        source={webhooks}
        empty={text.none}
        entries={webhooks.data?.webhooks.map((webhook) => (
          <WebhookEntry key={webhook.id} webhook={webhook} onChanged={webhooks.refresh} />
        ))}
      />
      {isAdding && <WebhookDialog onSaved={webhooks.refresh} onClose={() => setAdding(false)} />}
    </Section>
  );
}
