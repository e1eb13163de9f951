import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Observation } from '../devices/state.ts';
import { paths } from '../lib/paths.ts';
import { Button } from '../lib/ui/Button.tsx';
import { ErrorCallout } from '../lib/ui/Status.tsx';
import { useText } from './text.ts';
import { useCamera } from './use-camera.tsx';
import { MAX_FRAMES, stopObserving, useObserving } from './use-observing.ts';
import '../devices/devices.css';

export default function ObservationBar({ observation }: { observation: Observation }): ReactNode {
  const text = useText();
  const { preview, video, error } = useCamera(observation.facingMode);
  const { count, conversationId, title } = useObserving(observation, video);
  return (
    <section className="device-bar" aria-label={text.observation}>
      <div className="column row">
        <span className="device-indicator" data-on={video && true} />
        {preview}
        <div className="grow">
          <p className="truncate">
            <b role="status">{error ? text.notObserving : text.observing}</b>{' '}
            {conversationId && title && <Link href={paths.conversation(conversationId)}>{title}</Link>}
          </p>
          <p className="soft">{text.sent(count, MAX_FRAMES)}</p>
        </div>
        <Button aria-label={text.stop} onClick={stopObserving}>
          {text.stopShort}
        </Button>
      </div>
      {error && (
        <div className="column">
          <ErrorCallout error={error} />
        </div>
      )}
    </section>
  );
}
