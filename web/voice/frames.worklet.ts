// Posts the input audio in fixed-length frames. Runs on the audio thread, which is not throttled in a
// background tab.
import { getFrameLength } from './speech-detector.ts';

declare const sampleRate: number;
declare const AudioWorkletProcessor: new () => { port: MessagePort };
declare function registerProcessor(name: string, processor: typeof AudioWorkletProcessor): void;

registerProcessor(
  'frames',
  class extends AudioWorkletProcessor {
    readonly #frame = new Float32Array(getFrameLength(sampleRate));
    #sampleCount = 0;

    process(inputs: Float32Array[][]): boolean {
      for (const sample of inputs[0]?.[0] ?? []) {
        this.#frame[this.#sampleCount] = sample;
        this.#sampleCount = (this.#sampleCount + 1) % this.#frame.length;
        if (this.#sampleCount === 0) this.port.postMessage(this.#frame);
      }
      return true;
    }
  },
);
