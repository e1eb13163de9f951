import * as fc from 'fast-check';
import { buildSchema, executeSync, getOperationAST, parse } from 'graphql';
import { expect, test } from 'vitest';
import { DEFAULT_PAGE_SIZE } from '../../api/lib/limits.ts';
import { compileCost } from '../../api/server/graphql/cost.ts';
import { assertDocumentWithinLimits } from '../../api/server/graphql/document-size.ts';

const schema = buildSchema(`
  type Query { id: ID, items(first: Int, last: Int): Page }
  type Page { total: Int, nodes: [Query!]! }`);

const item = {
  id: 'id',
  items: ({ first, last }: { first?: number; last?: number }): object => ({
    total: 0,
    nodes: Array(first ?? last ?? DEFAULT_PAGE_SIZE).fill(item),
  }),
};

function computeResultCost(value: unknown): number {
  if (typeof value !== 'object') return 1;
  const childCost = Object.values(value!).reduce((sum: number, entry) => sum + computeResultCost(entry), 0);
  return childCost + (Array.isArray(value) ? 0 : 10);
}

const level = fc.record({
  size: fc.integer({ min: 1, max: 6 }),
  argument: fc.constantFrom('first', 'last'),
  sizeSource: fc.constantFrom('literal', 'variable', 'default', 'null'),
  spread: fc.boolean(),
});

test('the cost is that of the largest result, however the page sizes are written', async () => {
  await fc.assert(
    fc.property(fc.array(level, { minLength: 1, maxLength: 2 }), (levels) => {
      const variableValues: Record<string, number | null> = {};
      let [selection, fragments, declarations] = ['id', '', ''];
      for (const [i, { size, argument, sizeSource, spread }] of levels.entries()) {
        if (sizeSource === 'variable' || sizeSource === 'null')
          variableValues[`v${i}`] = sizeSource === 'null' ? null : size;
        declarations += `$v${i}: Int = ${sizeSource === 'default' ? size : 1} `;
        if (spread) fragments += `fragment F${i} on Query { ${selection} }`;
        const nodes = `nodes { ${spread ? `...F${i}` : `... { ${selection} }`} }`;
        selection = `id items(${argument}: ${sizeSource === 'literal' ? size : `$v${i}`}) { total ${nodes} }`;
      }
      const document = parse(`query (${declarations}) { ${selection} } ${fragments}`);
      const { data } = executeSync({ schema, document, rootValue: item, variableValues });
      const computeCost = compileCost(schema, document, getOperationAST(document)!);
      expect(computeCost(variableValues)).toBe(computeResultCost(data) - 10);
    }),
    { seed: 1, numRuns: 60 },
  );
});

test('fragments that double at each step are rejected without being expanded', () => {
  const steps = Array.from({ length: 60 }, (_, i) => `fragment F${i} on Query { ...F${i + 1} ...F${i + 1} }`);
  expect(() => assertDocumentWithinLimits(parse(`{ ...F0 } ${steps.join(' ')}`))).toThrow('2,000 fields');
});

test('depth is counted through fragments, and a cycle is left for validation', () => {
  const buildNestedSelection = (levels: number) => `${'a { '.repeat(levels - 1)}a${' }'.repeat(levels - 1)}`;
  const parseSpreadDocument = (levels: number) =>
    parse(`{ a { ...F } } fragment F on Query { ${buildNestedSelection(levels - 1)} }`);
  expect(() => assertDocumentWithinLimits(parseSpreadDocument(20))).not.toThrow();
  expect(() => assertDocumentWithinLimits(parseSpreadDocument(21))).toThrow('20 levels');
  expect(() =>
    assertDocumentWithinLimits(parse('{ ...F } fragment F on Query { a { ...F } }')),
  ).not.toThrow();
});
