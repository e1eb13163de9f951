import { useEffect, useEffectEvent, useState } from 'react';
import { useDevice } from '../devices/use-device.ts';
import { useActiveComposer, type ComposerTarget } from '../drafts/composer-target.ts';
import { detectUtterances } from './microphone.ts';

const MICROPHONE_CONSTRAINTS = { audio: { echoCancellation: true, noiseSuppression: true } };

export interface ListeningHandlers {
  onLevel: (level: number) => void;
  onStart: (composerTarget: ComposerTarget) => void;
  /** Also called after the component unmounts, for an utterance that was in progress. */
  onUtterance: (utterance: { composerTarget: ComposerTarget; recording: Promise<Blob> }) => void;
}

/** Associates each utterance with the composer that was active when it began. Drops it if there was none. */
export function useListening(
  isOn: boolean,
  handlers: ListeningHandlers,
): { isOpen: boolean; isSpeechDetected: boolean; error?: Error } {
  const { stream, error } = useDevice(isOn ? MICROPHONE_CONSTRAINTS : undefined);
  const [isSpeechDetected, setSpeechDetected] = useState(false);
  const [failure, setFailure] = useState<Error>();
  const getHandlers = useEffectEvent(() => handlers);

  useEffect(() => {
    if (!stream) return undefined;
    const controller = new AbortController();
    let activeUtterance: { composerTarget: ComposerTarget; handlers: ListeningHandlers } | undefined;
    detectUtterances(
      stream,
      {
        onLevel: (level) => getHandlers().onLevel(level),
        onSpeechStart() {
          const { composerTarget } = useActiveComposer.getState();
          activeUtterance = composerTarget && { composerTarget, handlers: getHandlers() };
          setSpeechDetected(Boolean(activeUtterance));
          activeUtterance?.handlers.onStart(activeUtterance.composerTarget);
        },
        onSpeechEnd(recording) {
          setSpeechDetected(false);
          activeUtterance?.handlers.onUtterance({
            composerTarget: activeUtterance.composerTarget,
            recording,
          });
        },
      },
      controller.signal,
    ).catch((reason: Error) => controller.signal.aborted || setFailure(reason));
    return () => {
      controller.abort();
      setFailure(undefined);
    };
  }, [stream]);

  return { isOpen: Boolean(stream), isSpeechDetected, error: error ?? failure };
}
