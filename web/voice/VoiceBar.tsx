import { Mic, MicOff, Volume2, VolumeOff, X } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { useDevices } from '../devices/state.ts';
import { useActiveComposer } from '../drafts/composer-target.ts';
import { useCanTranscribeQuery } from '../generated.ts';
import { useLiveQuery } from '../lib/sync/use-live-query.ts';
import { Button, IconButton } from '../lib/ui/Button.tsx';
import { ErrorCallout, ErrorText } from '../lib/ui/Status.tsx';
import { useCommonText } from '../lib/ui/text.ts';
import { ReplyReader } from './ReplyReader.tsx';
import { useCanSpeak } from './speaker.ts';
import { useText } from './text.ts';
import { useListening, type ListeningHandlers } from './use-listening.ts';
import { useUtterances } from './use-utterances.ts';
import '../devices/devices.css';

function Controls({
  isBusy,
  onUtterance,
}: {
  isBusy: boolean;
  onUtterance: ListeningHandlers['onUtterance'];
}): ReactNode {
  const text = useText();
  const setup = useLiveQuery(useCanTranscribeQuery());
  const canTranscribe = setup.data?.canTranscribe;
  const canSpeak = useCanSpeak();
  const [isMicrophoneEnabled, setMicrophoneEnabled] = useState(true);
  const [isReadAloudEnabled, setReadAloudEnabled] = useState(true);
  const [interruptionCount, setInterruptionCount] = useState(0);
  const hasComposer = useActiveComposer(({ composerTarget }) => Boolean(composerTarget));
  const conversationId = useActiveComposer(({ composerTarget }) =>
    composerTarget?.destination.conversationId?.toString(),
  );
  const indicatorRef = useRef<HTMLSpanElement>(null);

  const usesMicrophone = isMicrophoneEnabled && canTranscribe === true;
  const isReading = isReadAloudEnabled && canSpeak;
  const { isOpen, isSpeechDetected, error } = useListening(usesMicrophone, {
    onLevel: (level) => indicatorRef.current?.style.setProperty('--level', Math.min(1, 6 * level).toFixed(1)),
    onStart(composerTarget) {
      setInterruptionCount((count) => count + 1);
      composerTarget.onStop?.();
    },
    onUtterance,
  });

  function getStatus(): keyof typeof text.statuses {
    if (isSpeechDetected) return 'hearing';
    if (isBusy) return 'transcribing';
    if (isOpen) return hasComposer ? 'listening' : 'elsewhere';
    return isMicrophoneEnabled && canTranscribe !== false && !error ? 'starting' : 'muted';
  }

  return (
    <>
      <div className="column row">
        <span ref={indicatorRef} className="device-indicator" data-on={isOpen || undefined} />
        <div className="grow">
          <b role="status">{text.statuses[getStatus()]}</b>
          <p className="soft">
            {canTranscribe === false ? text.notSetUp : canSpeak ? isOpen && text.hint : text.noVoice}
          </p>
        </div>
        <IconButton
          icon={usesMicrophone ? Mic : MicOff}
          label={text.microphone}
          aria-pressed={usesMicrophone}
          disabled={!canTranscribe}
          onClick={() => setMicrophoneEnabled(!isMicrophoneEnabled)}
        />
        <IconButton
          icon={isReading ? Volume2 : VolumeOff}
          label={text.readAloud}
          aria-pressed={isReading}
          disabled={!canSpeak}
          onClick={() => setReadAloudEnabled(!isReadAloudEnabled)}
        />
        <IconButton icon={X} label={text.end} onClick={() => useDevices.setState({ isVoiceOn: false })} />
      </div>
      {(error ?? setup.error) && (
        <div className="column">
          <ErrorCallout error={(error ?? setup.error)!} onRetry={error ? undefined : setup.refresh} />
        </div>
      )}
      {isReading && <ReplyReader conversationId={conversationId} interruptionCount={interruptionCount} />}
    </>
  );
}

export default function VoiceBar(): ReactNode {
  const text = useText();
  const commonText = useCommonText();
  const isOn = useDevices(({ isVoiceOn }) => isVoiceOn);
  const { add, isBusy, failed, retry, discard } = useUtterances();
  const lastFailure = failed.at(-1);
  return (
    <section className="device-bar" aria-label={text.voice}>
      {isOn && <Controls isBusy={isBusy} onUtterance={add} />}
      {lastFailure && (
        <div className="column">
          <div className="callout danger" role="alert">
            <span className="grow">
              {text.notTranscribed(failed.length)} <ErrorText error={lastFailure.error} />
            </span>
            <Button onClick={retry}>{commonText.retry}</Button>
            <Button onClick={discard}>{text.discard}</Button>
          </div>
        </div>
      )}
    </section>
  );
}
