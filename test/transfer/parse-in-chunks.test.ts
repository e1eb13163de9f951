import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseJson } from '../../api/transfer/formats/json.ts';
import { parseJsonInChunks } from '../../api/transfer/read/parse-in-chunks.ts';

async function getOutcome(parse: () => unknown) {
  try {
    return JSON.stringify(await parse());
  } catch (error) {
    return (error as Error).name;
  }
}

async function parseChunkedAndWhole(json: string, chunkBytes: number) {
  const bytes = Buffer.from(json);
  return [
    await getOutcome(() => parseJsonInChunks(bytes, chunkBytes)),
    await getOutcome(() => parseJson(json)),
  ];
}

test('returns the same value as a single parse, for any chunk size', async () => {
  const value = fc.jsonValue({
    depthSize: 'medium',
    stringUnit: fc.constantFrom(...'a灯"\\,:{}[] '.split('')),
  });
  await fc.assert(
    fc.property(
      fc.array(value),
      fc.nat(2),
      fc.integer({ min: 1, max: 60 }),
      async (values, indent, chunkBytes) => {
        const [chunked, whole] = await parseChunkedAndWhole(
          JSON.stringify({ values }, null, indent),
          chunkBytes,
        );
        expect(chunked).toBe(whole);
      },
    ),
  );
});

test('rejects what a single parse rejects, with any one character deleted or duplicated', async () => {
  const json = '{"a": [1, {"b\\"": "x,y"}, [ ], [2]], "__proto__": {"c": null}, "d": { }, "d": 3} ';
  for (const chunkBytes of [1, 9, 30]) {
    for (let index = 0; index <= json.length; index++) {
      for (const mutatedText of [
        json.slice(0, index) + json.slice(index + 1),
        json.slice(0, index + 1) + json.slice(index),
      ]) {
        const [chunked, whole] = await parseChunkedAndWhole(mutatedText, chunkBytes);
        expect(chunked).toBe(whole);
      }
    }
  }
});
