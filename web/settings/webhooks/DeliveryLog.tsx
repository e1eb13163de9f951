import { RefreshCw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import {
  useDeliveriesQuery,
  useRedeliverWebhookMutation,
  type DeliveryFieldsFragment,
  type DeliveryStatus,
} from '../../generated.ts';
import { Time } from '../../lib/i18n/Time.tsx';
import { useLiveQuery } from '../../lib/sync/use-live-query.ts';
import { usePolling } from '../../lib/sync/use-polling.ts';
import { IconButton } from '../../lib/ui/Button.tsx';
import { Dialog } from '../../lib/ui/Dialog.tsx';
import { SelectField } from '../../lib/ui/Field.tsx';
import { Entry, Listing } from '../../lib/ui/Listing.tsx';
import { showToast, handleMutationResult } from '../../lib/ui/Toasts.tsx';
import { useText } from './text.ts';

const TONES: Record<DeliveryStatus, string> = { DELIVERED: 'good', PENDING: 'caution', FAILED: 'danger' };
const POLL_INTERVAL_MS = 2000;

function Delivery({
  delivery,
  isPaused,
  onChanged,
}: {
  delivery: DeliveryFieldsFragment;
  isPaused: boolean;
  onChanged: () => void;
}): ReactNode {
  const text = useText();
  const [, redeliver] = useRedeliverWebhookMutation();
  const { id, type, status, attempts, responseStatus, error, createdAt, nextAttemptAt } = delivery;
  const requestRedelivery = (): void =>
    handleMutationResult(
      redeliver({ input: { deliveryId: id } }).finally(onChanged),
      ({ redeliverWebhook: { webhook } }) =>
        showToast({ content: webhook?.enabled === false ? text.queuedWhilePaused : text.queued }),
    );

  return (
    <Entry
      title={type}
      chips={<span className={`chip ${TONES[status]}`}>{text.statuses[status]}</span>}
      details={
        <>
          <Time value={createdAt} />
          {responseStatus && <span>HTTP {responseStatus}</span>}
          <span>{text.attempts(attempts)}</span>
          {nextAttemptAt && isPaused && <span>{text.pendingWhilePaused}</span>}
          {nextAttemptAt && !isPaused && (
            <span>
              {text.nextAttempt} <Time value={nextAttemptAt} />
            </span>
          )}
          {error && <span className="entry-error">{error}</span>}
        </>
      }
    >
      <IconButton icon={RefreshCw} label={text.redeliver} onClick={requestRedelivery} />
    </Entry>
  );
}

function DeliveryList(variables: {
  webhookId: string;
  status?: DeliveryStatus;
  after?: string | null;
}): ReactNode {
  const text = useText();
  const source = useLiveQuery(useDeliveriesQuery({ variables }));
  const node = source.data?.node;
  const webhook = node?.__typename === 'Webhook' ? node : undefined;
  const page = webhook?.deliveries;

  const mayChange = !variables.after || page?.nodes.some(({ status }) => status === 'PENDING');
  usePolling(source.refresh, POLL_INTERVAL_MS, mayChange);

  if (node === null) return <p className="callout">{text.notFound}</p>;
  return (
    <Listing
      source={source}
      empty={!variables.after && (variables.status ? text.noneMatch : text.noDeliveries)}
      entries={page?.nodes.map((delivery) => (
        <Delivery
          key={delivery.id}
          delivery={delivery}
          isPaused={!webhook?.enabled}
          onChanged={source.refresh}
        />
      ))}
      nextPage={page?.pageInfo.hasNextPage && <DeliveryList {...variables} after={page.pageInfo.endCursor} />}
    />
  );
}

export function DeliveryLog({
  webhookId,
  url,
  onClose,
}: {
  webhookId: string;
  url: string;
  onClose: () => void;
}): ReactNode {
  const text = useText();
  const [status, setStatus] = useState<DeliveryStatus | ''>('');
  return (
    <Dialog title={text.deliveries} className="delivery-log" onClose={onClose}>
      <p className="entry-details soft">{url}</p>
      <SelectField
        label={text.status}
        value={status}
        onChange={(event) => setStatus(event.target.value as DeliveryStatus)}
      >
        <option value="">{text.anyStatus}</option>
        {Object.entries(text.statuses).map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </SelectField>
      <DeliveryList key={status} webhookId={webhookId} status={status || undefined} />
    </Dialog>
  );
}
