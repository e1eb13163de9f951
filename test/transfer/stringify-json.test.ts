import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringifyJson } from '../../api/lib/json.ts';

const DEPTH = 10_000;

test('a value too deep for JSON.stringify gets the text that JSON.stringify would give', async () => {
  const property = fc.property(fc.jsonValue(), (json) => {
    const leaf = { json, omitted: undefined, items: [undefined, new Date(0)] };
    let value: object = leaf;
    // An integer key keeps V8 from using its iterative serializer.
    for (let level = 0; level < DEPTH; level++) value = { 0: value };
    expect(() => JSON.stringify(value)).toThrow(RangeError);
    expect(stringifyJson(value)).toBe(`${'{"0":'.repeat(DEPTH)}${JSON.stringify(leaf)}${'}'.repeat(DEPTH)}`);
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});
