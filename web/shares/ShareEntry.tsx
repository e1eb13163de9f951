import { Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useRevokeShareMutation, type ShareFieldsFragment } from '../generated.ts';
import { Time } from '../lib/i18n/Time.tsx';
import { IconButton } from '../lib/ui/Button.tsx';
import { CopyButton } from '../lib/ui/CopyButton.tsx';
import { ConfirmationDialog } from '../lib/ui/Dialog.tsx';
import { Entry } from '../lib/ui/Listing.tsx';
import { getShareUrl } from './link.ts';
import { useText } from './text.ts';

export function ShareEntry({
  share,
  onChanged,
}: {
  share: ShareFieldsFragment;
  onChanged: () => void;
}): ReactNode {
  const text = useText();
  const [, revoke] = useRevokeShareMutation();
  const [isRevoking, setRevoking] = useState(false);
  const { id, title, messageCount, createdAt, conversation } = share;

  return (
    <Entry
      title={title}
      chips={!conversation && <span className="chip caution">{text.inTrash}</span>}
      details={
        <>
          <span>{text.messages(messageCount)}</span>
          <span>
            {text.shared} <Time value={createdAt} />
          </span>
          {conversation && (
            <a href={getShareUrl(share)} target="_blank" rel="noreferrer">
              {text.open}
            </a>
          )}
        </>
      }
    >
      <CopyButton label={text.copyLink} value={getShareUrl(share)} />
      <IconButton icon={Trash2} label={text.revokeLink} onClick={() => setRevoking(true)} />
      {isRevoking && (
        <ConfirmationDialog
          title={text.revokeLink}
          submitLabel={text.revoke}
          onConfirm={() => revoke({ input: { shareId: id } }).finally(onChanged)}
          onClose={() => setRevoking(false)}
        >
          {text.revokeWarning(title)}
        </ConfirmationDialog>
      )}
    </Entry>
  );
}
