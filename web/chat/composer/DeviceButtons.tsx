import { AudioLines, Camera } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useDevices } from '../../devices/state.ts';
import type { ComposerTarget } from '../../drafts/composer-target.ts';
import { IconButton } from '../../lib/ui/Button.tsx';
import { createLazyDialog } from '../../lib/ui/LazyComponent.tsx';
import { useText } from './text.ts';

const CameraDialog = createLazyDialog(() => import('../../camera/CameraDialog.tsx'));

export function CameraButton({
  composerTarget,
  draftKey,
}: {
  composerTarget: ComposerTarget;
  draftKey: string;
}): ReactNode {
  const text = useText();
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <IconButton icon={Camera} label={text.camera} onClick={() => setOpen(true)} />
      {isOpen && (
        <CameraDialog composerTarget={composerTarget} draftKey={draftKey} onClose={() => setOpen(false)} />
      )}
    </>
  );
}

export function VoiceButton(): ReactNode {
  const text = useText();
  const isOn = useDevices(({ isVoiceOn }) => isVoiceOn ?? false);
  return (
    <IconButton
      icon={AudioLines}
      label={text.voice}
      aria-pressed={isOn}
      onClick={() => useDevices.setState({ isVoiceOn: !isOn })}
    />
  );
}
