import { expect, test } from 'vitest';
import { stringifyForPostgres } from '../../api/lib/text.ts';

test.each([
  ['a\0', 'a\uFFFD'],
  ['\ud800a\udc00', '\uFFFDa\uFFFD'],
  ['\\\0', '\\\uFFFD'],
  ['\\u0000', '\\u0000'],
  ['🙂\0', '🙂\uFFFD'],
])('stringifyForPostgres stores %j as %j, in a key and in a value', (text, expected) => {
  expect(stringifyForPostgres({ [text]: [text] })).toBe(JSON.stringify({ [expected]: [expected] }));
});
