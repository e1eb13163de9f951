import { expect, test } from 'vitest';
import { mergeSampling } from '../../api/history/index.ts';
import { findConformanceProblem } from '../../api/lib/json-schema/conformance.ts';
import type { JsonObject } from '../../api/lib/json.ts';

const setSchema = (responseSchema: unknown) => mergeSampling({ responseSchema }, {});
const nestSchemas = (depth: number): object => (depth === 0 ? {} : { not: nestSchemas(depth - 1) });

test.each([
  [[], '', /must be an object/],
  [{ type: 'text' }, '.type', /one or more of object/],
  [{ properties: { a: { minLength: -1 } } }, '.properties.a.minLength', /at least 0/],
  [{ properties: { a: 'string' } }, '.properties.a', /must be an object/],
  [{ anyOf: [{}, { required: 'a' }] }, '.anyOf[1].required', /must be an array/],
  [{ items: { pattern: '(' } }, '.items.pattern', /regular expression/],
  [{ patternProperties: { '[': {} } }, '.patternProperties', /regular expression/],
  [{ items: { $ref: '#/$defs/missing' } }, '.items.$ref', /in this schema/],
  [{ items: { $ref: 'other.json' } }, '.items.$ref', /in this schema/],
  [{ $ref: '#' }, '', /cannot be evaluated/],
  [{ $schema: 'urn:unknown:dialect' }, '', /cannot be evaluated/],
  [nestSchemas(101), '', /more than 100 levels/],
  [{ description: 'x'.repeat(65_536) }, '', /the limit is 65,536/],
])('invalid schema %# is rejected with its path', (schema, path, message) => {
  expect(() => setSchema(schema)).toThrow(
    expect.objectContaining({
      inputPath: `sampling.responseSchema${path}`,
      message: expect.stringMatching(message),
    }),
  );
});

test.each([
  {},
  {
    $schema: 'http://json-schema.org/draft-07/schema#',
    items: [{ $ref: '#/definitions/a' }],
    definitions: { a: true },
  },
  { properties: { type: { type: ['string', 'null'] }, pattern: false, children: { items: { $ref: '#' } } } },
  { pattern: '^(?!\\.)\\p{L}+$', default: { $ref: 'only data' } },
])('valid schema %# is stored unchanged', (schema) => {
  expect(setSchema(schema)).toEqual({ responseSchema: schema });
});

const LIST_SCHEMA: JsonObject = {
  type: 'object',
  properties: { items: { type: 'array', items: { $ref: '#/$defs/item' } } },
  $defs: { item: { type: 'object', required: ['id'], properties: { id: { type: 'integer' } } } },
};

test.each([
  ['{"items":[{"id":1},{"id":"2"}]}', /at #\/items\/1\/id: .*"integer"/],
  ['{"items":[{}]}', /at #\/items\/0: .*required property "id"/],
  ['{"items":[', /^is not valid JSON/],
  ['['.repeat(1001) + ']'.repeat(1001), /nested more than 1000 levels/],
])('nonconforming document %# gets the path and cause', async (document, problem) => {
  expect(await findConformanceProblem({ document, schema: LIST_SCHEMA })).toMatch(problem);
});

test('a pattern with exponential backtracking is terminated', async () => {
  const task = { document: `"${'a'.repeat(100)}!"`, schema: { pattern: '^(a+)+$' } };
  expect(await findConformanceProblem(task, 100)).toMatch(/could not be validated within 0.1 s/);
});
