import type { ReactNode } from 'react';
import { useExportsQuery } from '../generated.ts';
import { Dialog } from '../lib/ui/Dialog.tsx';
import { PendingState } from '../lib/ui/Status.tsx';
import { Downloads } from './Downloads.tsx';
import { useText } from './text.ts';

interface Props {
  entityType: 'conversation' | 'swipe';
  id: string;
  onClose: () => void;
}

export default function ExportDialog({ entityType, id, onClose }: Props): ReactNode {
  const text = useText();
  const [{ data, error }, reexecute] = useExportsQuery({ variables: { id } });
  return (
    <Dialog title={text.exportTitles[entityType]} onClose={onClose}>
      {data?.node && 'markdown' in data.node ? (
        <Downloads urls={data.node} isOneSwipe={entityType === 'swipe'} onChosen={onClose} />
      ) : data ? (
        <p>{text.notFound}</p>
      ) : (
        <PendingState error={error} onRetry={() => reexecute()} />
      )}
    </Dialog>
  );
}
