import {
  Archive,
  ArchiveRestore,
  CopyPlus,
  Download,
  FolderInput,
  Pencil,
  Pin,
  PinOff,
  Share2,
  Trash2,
} from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useLastMessageQuery, type ConversationSummaryFragment } from '../generated.ts';
import { ConfirmationDialog } from '../lib/ui/Dialog.tsx';
import { createLazyDialog } from '../lib/ui/LazyComponent.tsx';
import { Menu, MenuItem, MenuSeparator } from '../lib/ui/Menu.tsx';
import { useCommonText } from '../lib/ui/text.ts';
import { handleMutationResult } from '../lib/ui/Toasts.tsx';
import { useText as useProjectText } from '../projects/text.ts';
import { RenameDialog } from './RenameDialog.tsx';
import { useText } from './text.ts';
import { useConversationActions } from './use-actions.ts';
import { useFork } from './use-fork.ts';

const ShareDialog = createLazyDialog(() => import('../shares/ShareDialog.tsx'));
const MoveDialog = createLazyDialog(() => import('../projects/MoveDialog.tsx'));
const ExportDialog = createLazyDialog(() => import('../transfer/ExportDialog.tsx'));

function ForkItem({ conversationId }: { conversationId: string }): ReactNode {
  const text = useText();
  const fork = useFork();
  const [{ data }] = useLastMessageQuery({ variables: { conversationId } });
  const lastMessage = data?.conversation?.messages.nodes[0];
  return (
    <MenuItem
      icon={CopyPlus}
      label={text.fork}
      disabled={!lastMessage}
      onClick={() => lastMessage && fork(lastMessage.id)}
    />
  );
}

interface Props {
  conversation: ConversationSummaryFragment;
  /** Additional menu items for the open conversation. */
  children?: ReactNode;
}

export function ConversationMenu({ conversation, children }: Props): ReactNode {
  const text = useText();
  const commonText = useCommonText();
  const projectText = useProjectText();
  const { id, title, pinned, archived, temporary, workspace } = conversation;
  const { update, moveToTrash, deleteTemporary } = useConversationActions(id);
  const [dialog, setDialog] = useState<'rename' | 'move' | 'share' | 'export' | 'delete'>();
  const close = (): void => setDialog(undefined);

  return (
    <>
      <Menu label={text.actionsFor(title || commonText.untitled)}>
        <MenuItem icon={Pencil} label={text.rename} onClick={() => setDialog('rename')} />
        {!temporary && (
          <>
            <MenuItem
              icon={pinned ? PinOff : Pin}
              label={pinned ? text.unpin : text.pin}
              onClick={() => handleMutationResult(update({ pinned: !pinned }))}
            />
            <MenuItem
              icon={archived ? ArchiveRestore : Archive}
              label={archived ? text.unarchive : text.archive}
              onClick={() => handleMutationResult(update({ archived: !archived }))}
            />
            <MenuItem icon={FolderInput} label={projectText.move} onClick={() => setDialog('move')} />
            <MenuItem icon={Share2} label={text.share} onClick={() => setDialog('share')} />
          </>
        )}
        <ForkItem conversationId={id} />
        <MenuItem icon={Download} label={text.export} onClick={() => setDialog('export')} />
        {children}
        <MenuSeparator />
        {temporary ? (
          <MenuItem icon={Trash2} tone="danger" label={text.purge} onClick={() => setDialog('delete')} />
        ) : (
          <MenuItem icon={Trash2} tone="danger" label={text.moveToTrash} onClick={moveToTrash} />
        )}
      </Menu>
      {dialog === 'delete' && (
        <ConfirmationDialog title={text.purge} onConfirm={deleteTemporary} onClose={close}>
          {text.temporarySkipsTrash} {text.purgeWarning(title || commonText.untitled)}
        </ConfirmationDialog>
      )}
      {dialog === 'move' && <MoveDialog workspace={workspace} onMove={update} onClose={close} />}
      {dialog === 'share' && <ShareDialog conversationId={id} onClose={close} />}

      {dialog === 'export' && <ExportDialog entityType="conversation" id={id} onClose={close} />}

      {dialog === 'rename' && <RenameDialog conversation={conversation} onClose={close} />}
    </>
  );
}
