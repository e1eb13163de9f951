import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { hasSceneChanged, computeScene } from '../../web/camera/scene.ts';
import { SentenceSplitter } from '../../web/voice/sentences.ts';
import { getFrameLength, SpeechDetector } from '../../web/voice/speech-detector.ts';
import { generateHum, SAMPLE_RATE, generateSpeech } from '../voice/support.ts';

describe('speech detection', () => {
  /** Returns the duration of each utterance, rounded to seconds. */
  function getUtteranceDurations(...sounds: number[][]) {
    const sound = Float32Array.from(sounds.flat());
    const detector = new SpeechDetector();
    const size = getFrameLength(SAMPLE_RATE);
    return Array.from({ length: sound.length / size }, (_, frame) =>
      detector.push(sound.subarray(frame * size, (frame + 1) * size)),
    ).flatMap((found) =>
      found?.kind === 'end' ? [Math.round((found.frames.length * size) / SAMPLE_RATE)] : [],
    );
  }

  test('a short silence does not end an utterance, and a long one does', () => {
    expect(
      getUtteranceDurations(
        generateHum(1),
        generateSpeech(1),
        generateHum(0.5),
        generateSpeech(1.5),
        generateHum(2),
        generateSpeech(1),
        generateHum(1),
      ),
    ).toEqual([4, 2]);
  });

  test('a knock and a loud fan are not speech, and speech over the fan is', () => {
    expect(getUtteranceDurations(generateHum(1), generateHum(0.1, 0.9), generateHum(2))).toEqual([]);
    expect(getUtteranceDurations(generateHum(0.5, 0), generateHum(6, 0.05), generateHum(1))).toEqual([]);
    expect(getUtteranceDurations(generateHum(2, 0.03), generateSpeech(1), generateHum(2, 0.03))).toEqual([2]);
  });
});

describe('sentence splitting', () => {
  const reply = [
    '## The plan',
    '**First, relax. Then read** [the guide. It helps](https://example.com/a.b). Pi is 3.14, e.g. here!',
    '',
    '1. Run `rm. Now` twice.',
    '    Wait at https://example.com/x?y=1 then.',
    '```js',
    'alert("Never. Said.");',
    '```',
    '$$',
    'x^2',
    '$$',
    '| Name | Age |',
    '| --- | --- |',
    '---',
    '    code(); More();',
    '> 你好。**重要。**再见！',
    '',
  ].join('\n');
  const expectedSentences = [
    'The plan',
    'First, relax. Then read the guide. It helps.',
    'Pi is 3.14, e.g. here!',
    'Run twice.',
    'Wait at then.',
    'Name, Age',
    '你好。',
    '重要。再见！',
  ];

  test('omits markup, code, formulas and URLs, for any chunk size', async () => {
    await fc.assert(
      fc.property(fc.integer({ min: 1, max: reply.length }), (size) => {
        const sentences = new SentenceSplitter();
        const chunks = reply.match(new RegExp(`[^]{1,${size}}`, 'g'))!;
        expect(chunks.flatMap((piece) => sentences.push(piece))).toEqual(expectedSentences);
      }),
      { seed: 7, examples: [[1], [2], [3]] },
    );
  });

  test('emits a sentence as soon as the next one begins', () => {
    const sentences = new SentenceSplitter();
    expect([sentences.push('One. '), sentences.push('Tw')]).toEqual([[], ['One.']]);
  });
});

test('a scene changes when something moves, not when the exposure does', () => {
  const createScene = (level: (pixel: number) => number) =>
    computeScene(Array.from({ length: 400 }, (_, index) => level(Math.floor(index / 4))));
  const baseScene = createScene((pixel) => pixel);
  expect(
    hasSceneChanged(
      baseScene,
      createScene((pixel) => pixel + 60 + (pixel % 7)),
    ),
  ).toBe(false);
  expect(
    hasSceneChanged(
      baseScene,
      createScene((pixel) => (pixel < 15 ? 200 : pixel)),
    ),
  ).toBe(true);
});
