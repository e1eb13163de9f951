// oxlint-disable-next-line import/default -- Vite generates this export
import workletUrl from './frames.worklet.ts?worker&url';
import { SpeechDetector, type Detection } from './speech-detector.ts';
import { encodeWav } from './wav.ts';

/** The sample rate of speech models, in Hz. A higher rate only enlarges the upload. */
const SPEECH_SAMPLE_RATE = 16_000;
/** Echo cancellation misses some systems' synthesized speech, and a reply must not interrupt itself. */
const SENSITIVITY_WHILE_READING = 0.25;

export interface Listener {
  onLevel: (level: number) => void;
  onSpeechStart: () => void;
  onSpeechEnd: (recording: Promise<Blob>) => void;
}

async function encodeRecording(frames: Float32Array[], sampleRate: number): Promise<Blob> {
  const size = frames[0]!.length;
  const buffer = new AudioBuffer({ length: frames.length * size, sampleRate });
  frames.forEach((frame, index) => buffer.getChannelData(0).set(frame, index * size));
  const resampler = new OfflineAudioContext(
    1,
    Math.ceil(buffer.duration * SPEECH_SAMPLE_RATE),
    SPEECH_SAMPLE_RATE,
  );
  const source = new AudioBufferSourceNode(resampler, { buffer });
  source.connect(resampler.destination);
  source.start();
  return encodeWav((await resampler.startRendering()).getChannelData(0), SPEECH_SAMPLE_RATE);
}

/**
 * Detects utterances in `stream` until `signal` aborts. An utterance in progress at that time is still
 * delivered.
 */
export async function detectUtterances(
  stream: MediaStream,
  listener: Listener,
  signal: AbortSignal,
): Promise<void> {
  const context = new AudioContext();
  const detector = new SpeechDetector();
  function handleDetection(detection: Detection | undefined): void {
    if (detection?.kind === 'start') listener.onSpeechStart();
    else if (detection) listener.onSpeechEnd(encodeRecording(detection.frames, context.sampleRate));
  }
  signal.addEventListener('abort', () => {
    handleDetection(detector.end());
    void context.close();
  });

  await context.audioWorklet.addModule(workletUrl);
  if (signal.aborted) return;
  const node = new AudioWorkletNode(context, 'frames', {
    numberOfOutputs: 0,
    channelCount: 1,
    channelCountMode: 'explicit',
  });
  node.port.onmessage = ({ data }: MessageEvent<Float32Array>) => {
    if (signal.aborted) return;
    handleDetection(
      detector.push(data, globalThis.speechSynthesis?.speaking ? SENSITIVITY_WHILE_READING : 1),
    );
    listener.onLevel(detector.level);
  };
  context.createMediaStreamSource(stream).connect(node);
  await context.resume();
}
