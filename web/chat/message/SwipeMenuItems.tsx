import { Columns2, Download, GalleryVerticalEnd } from 'lucide-react';
import type { ReactNode } from 'react';
import type { MessageFieldsFragment } from '../../generated.ts';
import { MenuItem } from '../../lib/ui/Menu.tsx';
import { openHistoryDialog } from '../dialog-state.ts';
import { useText } from './text.ts';

export function SwipeMenuItems({ message }: { message: MessageFieldsFragment }): ReactNode {
  const text = useText();
  const {
    id: messageId,
    selectedSwipe: { id: swipeId, index },
  } = message;
  return (
    <>
      {message.swipeCount > 1 && (
        <MenuItem
          icon={GalleryVerticalEnd}
          label={text.allVersions}
          onClick={() => openHistoryDialog({ kind: 'swipes', messageId, index })}
        />
      )}
      {message.role === 'ASSISTANT' && (
        <MenuItem
          icon={Columns2}
          label={text.severalModels}
          onClick={() => openHistoryDialog({ kind: 'models', messageId })}
        />
      )}
      <MenuItem
        icon={Download}
        label={text.exportVersion}
        onClick={() => openHistoryDialog({ kind: 'export', swipeId })}
      />
    </>
  );
}
