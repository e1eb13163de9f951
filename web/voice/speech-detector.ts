const FRAME_MS = 20;
/** Speech starts after this much loud audio within `PRE_ROLL_MS`. Clicks and knocks are shorter. */
const ONSET_MS = 200;
/** Audio retained from before the onset, so that the first syllable is not truncated. */
const PRE_ROLL_MS = 600;
const END_SILENCE_MS = 900;
const MAX_UTTERANCE_MS = 120_000;
/** Speech has pauses, so the minimum level in this window is the noise floor. */
const NOISE_WINDOW_MS = 3000;
const MIN_SIGNAL_TO_NOISE_RATIO = 3;
const MIN_SPEECH_LEVEL = 0.012;

const toFrameCount = (ms: number): number => ms / FRAME_MS;

export function getFrameLength(sampleRate: number): number {
  return Math.round((sampleRate * FRAME_MS) / 1000);
}

export type Detection = { kind: 'start' } | { kind: 'end'; frames: Float32Array[] };

/** Detects utterances by comparing the audio level with the noise floor. */
export class SpeechDetector {
  /** The RMS level of the last frame, from 0 to 1. */
  level = 0;
  #levels: number[] = [];
  #frames: { samples: Float32Array; isLoud: boolean }[] = [];
  #isSpeaking = false;

  /** A `sensitivity` below 1 requires a higher level to start an utterance. */
  push(samples: Float32Array, sensitivity = 1): Detection | undefined {
    this.level = Math.sqrt(samples.reduce((sum, sample) => sum + sample * sample, 0) / samples.length);
    // Ignores the zeros that a device sends during start-up, which would lower the noise floor.
    if (this.level > 0 || this.#levels.length > 0)
      this.#levels = [...this.#levels, this.level].slice(-toFrameCount(NOISE_WINDOW_MS));
    const threshold = Math.max(MIN_SPEECH_LEVEL, MIN_SIGNAL_TO_NOISE_RATIO * Math.min(...this.#levels));
    this.#frames.push({ samples, isLoud: this.level * (this.#isSpeaking ? 1 : sensitivity) > threshold });

    if (this.#isSpeaking) {
      const hasRecentSpeech = this.#frames.slice(-toFrameCount(END_SILENCE_MS)).some(({ isLoud }) => isLoud);
      return hasRecentSpeech && this.#frames.length < toFrameCount(MAX_UTTERANCE_MS) ? undefined : this.end();
    }
    this.#frames = this.#frames.slice(-toFrameCount(PRE_ROLL_MS));
    this.#isSpeaking = this.#frames.filter(({ isLoud }) => isLoud).length >= toFrameCount(ONSET_MS);
    return this.#isSpeaking ? { kind: 'start' } : undefined;
  }

  /** Ends the utterance, if there is one. */
  end(): Detection | undefined {
    if (!this.#isSpeaking) return undefined;
    this.#isSpeaking = false;
    return { kind: 'end', frames: this.#frames.splice(0).map(({ samples }) => samples) };
  }
}
