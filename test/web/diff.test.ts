import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { computeDiff, type Diff } from '../../web/chat/swipes/diff.ts';

/** Reconstructs the older and the newer text from a diff. */
function reconstructTexts({ pages }: Diff) {
  return ['added', 'removed'].map((other) =>
    pages
      .flat()
      .flatMap(({ kind, text }) => (kind === other ? [] : text))
      .join(''),
  );
}

function computeCheckedDiff(older: string, newer: string) {
  const diff = computeDiff(older, newer);
  expect(reconstructTexts(diff)).toEqual([older, newer]);
  for (const page of diff.pages) expect(page.map(({ text }) => text).join('').length).toBeLessThan(50_000);
  return diff;
}

test.each([
  ['我们明天去学校看书。', '我们明天去医院看书。', '我们明天去[-学校][+医院]看书。'],
  ['The old red door opens.', 'The new green door opens.', 'The [-old red][+new green] door opens.'],
])('marks whole words: %s', (older, newer, marked) => {
  const marks = { same: '$', removed: '[-$]', added: '[+$]' };
  const chunks = computeDiff(older, newer)
    .pages.flat()
    .map(({ kind, text }) => marks[kind].replace('$', text));
  expect(chunks.join('')).toBe(marked);
});

test('both texts can be reconstructed from their diff', async () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'b', ' ', '\n', '\r', '.', '。', '灯', '塔', '👩‍👩‍👧') });
  await fc.assert(
    fc.property(text, text, (older, newer) => {
      expect(reconstructTexts(computeDiff(older, newer))).toEqual([older, newer]);
    }),
    { seed: 1 },
  );
});

test('texts with too many changes are diffed at a coarser granularity, and paginated', () => {
  const createLines = (word: string, count: number) =>
    Array.from({ length: count }, (_, n) => `${word} `.repeat(20) + `${n}.\n`).join('');
  expect(computeCheckedDiff(createLines('ebb', 200), createLines('flow', 200)).unit).toBe('sentences');
  expect(computeCheckedDiff(createLines('ebb', 2000), createLines('flow', 2000)).unit).toBe('whole');
  expect(computeCheckedDiff('潮'.repeat(100_000), `${'潮'.repeat(100_000)}!`).pages.length).toBeGreaterThan(
    3,
  );
});
