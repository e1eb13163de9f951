import { Camera, EyeOff, type LucideIcon, Mic, Pin, ScanEye, ScrollText } from 'lucide-react';
import type { ReactNode } from 'react';
import type { MessageFieldsFragment } from '../../generated.ts';
import { useOpenContext } from './state.ts';
import { useText } from './text.ts';

const SOURCE_ICONS = { VOICE: Mic, CAMERA: Camera, OBSERVATION: ScanEye };

function Badge({ icon: Icon, label }: { icon: LucideIcon; label: string }): ReactNode {
  return (
    <span className="chip message-mark" title={label}>
      <Icon />
      <span>{label}</span>
    </span>
  );
}

/** Badges for a message's `source`, `pinned` and `hidden` fields. */
export function MessageBadges({
  message: { source, pinned, hidden },
}: {
  message: MessageFieldsFragment;
}): ReactNode {
  const text = useText();
  return (
    <>
      {source !== 'TEXT' && <Badge icon={SOURCE_ICONS[source]} label={text.sources[source]} />}
      {pinned && <Badge icon={Pin} label={text.pinned} />}
      {hidden && <Badge icon={EyeOff} label={text.hidden} />}
    </>
  );
}

/** Rendered below the last message that the summary covers. Positions have gaps, so it needs `nextPosition`. */
export function SummaryMarker({
  position,
  nextPosition,
}: {
  position: number;
  nextPosition: number;
}): ReactNode {
  const text = useText();
  const checkpoint = useOpenContext(({ checkpoint: current }) =>
    current && position <= current.position && current.position < nextPosition ? current : null,
  );
  if (!checkpoint) return null;
  return (
    <p className="summary-marker row soft">
      <ScrollText />
      <span>
        {checkpoint.hasGap ? text.markerWithGap : text.marker}
        {' · '}
        <button type="button" onClick={() => useOpenContext.setState({ isInspecting: true })}>
          {text.readSummary}
        </button>
      </span>
    </p>
  );
}
