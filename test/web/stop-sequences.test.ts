import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseStopSequences, formatStopSequences } from '../../web/chat/sampling/stop-sequences.ts';

test('saving the settings preserves any stop sequences', async () => {
  const stop = fc.string({ unit: fc.constantFrom('\\', 'n', 'r', '\n', '\r', ' ', '水'), minLength: 1 });
  await fc.assert(
    fc.property(fc.array(stop, { minLength: 1 }), (stops) => {
      expect(parseStopSequences(formatStopSequences(stops))).toEqual(stops);
    }),
    { seed: 4 },
  );
  expect(parseStopSequences('\r\n')).toBeNull();
});
