import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { EMPTY_DOCUMENT, parseDocument } from '../../web/lib/markdown/document.ts';
import { splitParagraph } from '../../web/lib/markdown/groups.ts';
import { lexInline } from '../../web/lib/markdown/syntax.ts';

const LINES = [
  '',
  '',
  '',
  'words',
  '# title',
  '- item',
  '1. one',
  '2. two',
  '  inside',
  '    code',
  '> quote',
  '```',
  '---',
  '| a | b |',
  '|---|---|',
  '$$x$$',
  '$$',
  '<div>',
  '[ref]: https://example.com',
  '中文',
];

const getStructure = ({ blocks }: typeof EMPTY_DOCUMENT) =>
  blocks.filter(({ type }) => type !== 'space').map(({ type, raw }) => [type, raw.trim()]);

test('incremental parsing gives the same result as parsing the complete text', async () => {
  const lines = fc.array(fc.constantFrom(...LINES), { maxLength: 30, size: 'max' });
  await fc.assert(
    fc.property(
      lines,
      fc.constantFrom('\n', '\r\n'),
      fc.integer({ min: 1, max: 9 }),
      (parts, lineEnd, step) => {
        const source = parts.join(lineEnd);
        let document = EMPTY_DOCUMENT;
        for (let end = 0; end < source.length + step; end += step)
          document = parseDocument(source.slice(0, end), document);
        expect(getStructure(document)).toEqual(getStructure(parseDocument(source, EMPTY_DOCUMENT)));
      },
    ),
    { seed: 7, numRuns: 300 },
  );
});

test('earlier blocks are not parsed again as a reply grows', () => {
  const prefix = 'A paragraph.\n\n'.repeat(50);
  const initialDocument = parseDocument(prefix, EMPTY_DOCUMENT);
  const extendedDocument = parseDocument(`${prefix}More`, initialDocument);
  expect(extendedDocument.blocks[90]).toBe(initialDocument.blocks[90]);
  expect(extendedDocument.links).toBe(initialDocument.links);
});

test('a long paragraph is split only outside inline markup, and its earlier groups do not change', () => {
  const source = 'A line with **bold\ntext** and $$\nx\n$$ in it.\n'.repeat(300).trimEnd();
  const groups = splitParagraph(source);
  expect([groups.length > 1, groups.join('\n')]).toEqual([true, source]);
  const listMarkup = (text: string) =>
    lexInline(text, EMPTY_DOCUMENT.links).flatMap(({ type, raw }) => (/strong|math/.test(type) ? [raw] : []));
  expect(groups.flatMap(listMarkup)).toEqual(listMarkup(source));
  expect(splitParagraph(`${source}\nMore`).slice(0, groups.length - 1)).toEqual(groups.slice(0, -1));
});

test.each([
  ['$5 and $10', ['text']],
  ['so $x^2$ and \\(y\\)', ['text', 'math', 'text', 'math']],
  ['**注意：**这里', ['strong', 'text']],
  ['用Python**很好**', ['text', 'strong']],
  ['**价格：**100', ['strong', 'text']],
  ['*a* _b_ **c** ~~d~~', ['em', 'text', 'em', 'text', 'strong', 'text', 'del']],
  ['**A**cronym', ['strong', 'text']],
  ['$a + b$, $AB$ and $n$-th', ['math', 'text', 'math', 'text', 'math', 'text']],
  ['\\$5', ['escape', 'text']],
  ['<img src=x onerror=y>', ['text']],
])('%s', (source, types) => {
  expect(lexInline(source, EMPTY_DOCUMENT.links).map(({ type }) => type)).toEqual(types);
});
