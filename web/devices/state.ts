import { create } from 'zustand';
import type { ComposerTarget } from '../drafts/composer-target.ts';

export interface Observation {
  composerTarget: ComposerTarget;
  facingMode: string;
  /** Sent with each frame. */
  prompt: string;
  minIntervalMs: number;
}

interface Devices {
  isVoiceOn?: boolean;
  observation?: Observation;
}

/** Not persisted: a device opens only after a click in this document. */
export const useDevices = create<Devices>(() => ({}));
