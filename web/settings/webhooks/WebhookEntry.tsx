import { History, KeyRound, Pause, Pencil, Play, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import {
  useDeleteWebhookMutation,
  useUpdateWebhookMutation,
  type WebhookFieldsFragment,
} from '../../generated.ts';
import { Time } from '../../lib/i18n/Time.tsx';
import { IconButton } from '../../lib/ui/Button.tsx';
import { ConfirmationDialog } from '../../lib/ui/Dialog.tsx';
import { Entry } from '../../lib/ui/Listing.tsx';
import { Menu, MenuItem, MenuSeparator } from '../../lib/ui/Menu.tsx';
import { handleMutationResult } from '../../lib/ui/Toasts.tsx';
import { DeliveryLog } from './DeliveryLog.tsx';
import { RotateDialog } from './RotateDialog.tsx';
import { useText } from './text.ts';
import { WebhookDialog } from './WebhookDialog.tsx';

interface Props {
  webhook: WebhookFieldsFragment;
  onChanged: () => void;
}

export function WebhookEntry({ webhook, onChanged }: Props): ReactNode {
  const text = useText();
  const [, updateWebhook] = useUpdateWebhookMutation();
  const [, deleteWebhook] = useDeleteWebhookMutation();
  const [dialog, setDialog] = useState<'log' | 'edit' | 'rotate' | 'delete'>();
  const { id: webhookId, url, kinds, enabled } = webhook;
  const name = webhook.name ?? new URL(url).host;
  const [latest] = webhook.latest.nodes;

  function closeDialog(): void {
    setDialog(undefined);
    onChanged();
  }

  return (
    <Entry
      title={name}
      chips={
        <>
          {!enabled && <span className="chip caution">{text.paused}</span>}
          {latest?.error && <span className="chip danger">{text.failing}</span>}
        </>
      }
      details={
        <>
          <code>{url}</code>
          <span>
            {kinds.length > 1
              ? text.kindCount(kinds.length)
              : kinds[0]
                ? text.kinds[kinds[0]]
                : text.allEvents}
          </span>
          {latest && (
            <span>
              {text.lastEvent} <Time value={latest.createdAt} />
            </span>
          )}
        </>
      }
    >
      <IconButton icon={History} label={text.deliveriesTo(name)} onClick={() => setDialog('log')} />
      <Menu label={text.actionsFor(name)}>
        <MenuItem icon={Pencil} label={text.edit} onClick={() => setDialog('edit')} />
        <MenuItem
          icon={enabled ? Pause : Play}
          label={enabled ? text.pause : text.resume}
          hint={text.pauseHint}
          onClick={() =>
            handleMutationResult(
              updateWebhook({ input: { webhookId, enabled: !enabled } }).finally(onChanged),
            )
          }
        />
        <MenuItem icon={KeyRound} label={text.rotate} onClick={() => setDialog('rotate')} />
        <MenuSeparator />
        <MenuItem icon={Trash2} tone="danger" label={text.delete} onClick={() => setDialog('delete')} />
      </Menu>
      {dialog === 'log' && <DeliveryLog webhookId={webhookId} url={url} onClose={closeDialog} />}
      {dialog === 'edit' && <WebhookDialog webhook={webhook} onSaved={onChanged} onClose={closeDialog} />}
      {dialog === 'rotate' && <RotateDialog webhookId={webhookId} onClose={closeDialog} />}
      {dialog === 'delete' && (
        <ConfirmationDialog
          title={`${text.delete} ${name}`}
          onConfirm={() => deleteWebhook({ input: { webhookId } })}
          onClose={closeDialog}
        >
          {text.deleteWarning}
        </ConfirmationDialog>
      )}
    </Entry>
  );
}
