import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { getAnswerText } from '../../api/domain/parts.ts';
import { appendChunks, type TextChunk } from '../../api/domain/swipe-content.ts';
import { getChunkEnd, getChunksAfter, toChunks } from '../../api/replies/position.ts';
import { ReplyBuffer } from '../../api/replies/reply-buffer.ts';

const delta = fc.record({
  reasoning: fc.constantFrom(false, false, false, true),
  text: fc.string({ unit: fc.constantFrom('a', '灯', '\0', '\ud83d', '\ude00'), maxLength: 3 }),
  write: fc.constantFrom('none', 'commits', 'commits', 'commits unconfirmed', 'fails'),
});

test('despite write failures, a reader gets each stored character once, from memory or storage', async () => {
  const property = fc.property(
    fc.array(delta, { maxLength: 300, size: 'max' }),
    fc.integer({ min: 1, max: 120 }),
    (deltas, readInterval) => {
      const buffer = new ReplyBuffer([{ type: 'text', text: 'begun ' }]);
      const table = new Map<string, TextChunk>();
      const getStoredParts = () => appendChunks([{ type: 'text', text: 'begun ' }], [...table.values()]);
      let [position, readText] = [{ part: 0, offset: 0 }, ''];

      function writeChunks(outcome: string) {
        for (const chunk of buffer.beginWrite()) {
          const key = `${chunk.part}:${chunk.start}`;
          expect(chunk.text.isWellFormed()).toBe(true);
          if (outcome !== 'fails' && !table.has(key)) table.set(key, { ...chunk });
        }
        if (outcome === 'commits') buffer.confirmWrite();
      }
      function readNewChunks() {
        for (const chunk of buffer.getStoredChunksAfter(position) ??
          getChunksAfter(toChunks(getStoredParts()), position)) {
          position = getChunkEnd(chunk);
          if (!chunk.reasoning) readText += chunk.text;
        }
        expect(getAnswerText(getStoredParts()).startsWith(readText)).toBe(true);
      }

      let [expected, run, isReasoning] = ['begun ', '', false];
      const endRun = () => (expected += isReasoning ? '' : run.toWellFormed().replaceAll('\0', '\uFFFD'));
      for (const [index, step] of deltas.entries()) {
        buffer.addDelta(step.reasoning, step.text);
        if (step.text && step.reasoning !== isReasoning) {
          endRun();
          [run, isReasoning] = ['', step.reasoning];
        }
        run += step.text;
        if (step.write !== 'none') writeChunks(step.write);
        if (index % readInterval === 0) readNewChunks();
      }
      endRun();
      buffer.flushSurrogate();
      writeChunks('commits');
      readNewChunks();
      expect([readText, getAnswerText(getStoredParts())]).toEqual([expected, expected]);
    },
  );
  await fc.assert(property, { seed: 2, numRuns: 200 });
});
