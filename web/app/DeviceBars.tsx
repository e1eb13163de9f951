import { type ReactNode, useEffect, useState } from 'react';
import { useDevices } from '../devices/state.ts';
import { LoadFailureDialog, createLazyComponent } from '../lib/ui/LazyComponent.tsx';

function BarLoadFailure(): ReactNode {
  const isRequested = useDevices(({ isVoiceOn, observation }) => Boolean(isVoiceOn || observation));
  return isRequested && <LoadFailureDialog onClose={() => useDevices.setState({}, true)} />;
}

const VoiceBar = createLazyComponent(() => import('../voice/VoiceBar.tsx'), BarLoadFailure, null);
const ObservationBar = createLazyComponent(
  () => import('../camera/ObservationBar.tsx'),
  BarLoadFailure,
  null,
);

/** Rendered below every page, so that an open device stays open and visible across navigation. */
export function DeviceBars(): ReactNode {
  const { isVoiceOn, observation } = useDevices();
  // `VoiceBar` stays mounted after voice is turned off, to finish sending the last utterance.
  const [hasUsedVoice, setUsedVoice] = useState(false);
  if (isVoiceOn && !hasUsedVoice) setUsedVoice(true);
  // Resets on unmount, so that signing in again does not reopen a device.
  useEffect(() => () => useDevices.setState({}, true), []);
  return (
    <>
      {hasUsedVoice && <VoiceBar />}
      {observation && <ObservationBar observation={observation} />}
    </>
  );
}
