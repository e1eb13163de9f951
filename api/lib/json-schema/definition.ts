// Checks a user's JSON Schema itself. It never executes the schema's regular expressions.
import { Validator, type Schema } from '@cfworker/json-schema';
import { z } from 'zod';
import { quoteValue } from '../errors.ts';
import { isObject, type Json, type JsonObject } from '../json.ts';
import { describeIssue } from '../validation-messages.ts';

export interface SchemaProblem {
  path: PropertyKey[];
  message: string;
}

const TYPE_NAMES = ['object', 'array', 'string', 'number', 'integer', 'boolean', 'null'];
/** Keywords whose value is a schema or an array of schemas. */
const APPLICATOR_KEYWORDS = [
  'additionalItems',
  'additionalProperties',
  'allOf',
  'anyOf',
  'contains',
  'else',
  'if',
  'items',
  'not',
  'oneOf',
  'prefixItems',
  'propertyNames',
  'then',
  'unevaluatedItems',
  'unevaluatedProperties',
];
/** Keywords whose value maps names to schemas. */
const MAP_KEYWORDS = ['$defs', 'definitions', 'dependentSchemas', 'patternProperties', 'properties'];
const MAX_PROBE_EVALUATIONS = 10_000;

function isRegularExpression(source: string): boolean {
  try {
    return Boolean(new RegExp(source, 'u'));
  } catch {
    return false;
  }
}

function defineKeywords(keywords: string[], value: z.ZodType): Record<string, z.ZodType> {
  return Object.fromEntries(keywords.map((keyword) => [keyword, value]));
}

/** The syntax of each keyword's value, without its subschemas. */
const KEYWORD_SCHEMA = z
  .object({
    ...defineKeywords(
      ['$schema', '$id', '$ref', '$dynamicRef', 'title', 'description', 'format'],
      z.string(),
    ),
    ...defineKeywords(['minimum', 'maximum'], z.number()),
    ...defineKeywords(
      [
        'minLength',
        'maxLength',
        'minItems',
        'maxItems',
        'minContains',
        'maxContains',
        'minProperties',
        'maxProperties',
      ],
      z.int().min(0),
    ),
    // Draft 4 uses booleans.
    ...defineKeywords(
      ['exclusiveMinimum', 'exclusiveMaximum'],
      z.union([z.number(), z.boolean()], 'must be a number'),
    ),
    ...defineKeywords(['allOf', 'anyOf', 'oneOf', 'prefixItems', 'enum'], z.array(z.unknown()).min(1)),
    ...defineKeywords(MAP_KEYWORDS, z.record(z.string(), z.unknown())),
    type: z.union(
      [z.enum(TYPE_NAMES), z.array(z.enum(TYPE_NAMES)).min(1)],
      `must be one or more of ${TYPE_NAMES.join(', ')}`,
    ),
    multipleOf: z.number().positive(),
    uniqueItems: z.boolean(),
    required: z.array(z.string()),
    dependentRequired: z.record(z.string(), z.array(z.string())),
    pattern: z.string().refine(isRegularExpression, 'must be a valid regular expression'),
  })
  .partial();

/** Yields `schema` and every value in a schema position below it, parents first. */
function* walkSchemas(schema: Json, path: PropertyKey[]): Generator<[Json, PropertyKey[]]> {
  yield [schema, path];
  if (!isObject(schema)) return;
  for (const [keyword, value] of Object.entries(schema)) {
    const isApplicator = APPLICATOR_KEYWORDS.includes(keyword);
    if (isApplicator && Array.isArray(value))
      for (const [index, item] of value.entries()) yield* walkSchemas(item, [...path, keyword, index]);
    else if (isApplicator) yield* walkSchemas(value, [...path, keyword]);
    else if (MAP_KEYWORDS.includes(keyword) && isObject(value))
      for (const [name, item] of Object.entries(value)) yield* walkSchemas(item, [...path, keyword, name]);
  }
}

function findSyntaxProblem(root: JsonObject): SchemaProblem | undefined {
  for (const [schema, path] of walkSchemas(root, [])) {
    if (typeof schema === 'boolean') continue;
    const issue = KEYWORD_SCHEMA.safeParse(schema, { error: describeIssue }).error?.issues[0];
    if (issue) return { path: [...path, ...issue.path], message: issue.message };
    const { patternProperties } = schema as Schema & object;
    const pattern = Object.keys(patternProperties ?? {}).find((key) => !isRegularExpression(key));
    if (pattern !== undefined)
      return {
        path: [...path, 'patternProperties'],
        message: `has the key ${quoteValue(pattern)}, which is not a valid regular expression`,
      };
  }
  return undefined;
}

function findReferenceProblem(root: JsonObject): SchemaProblem | undefined {
  const validator = new Validator(root, { maxEvaluations: MAX_PROBE_EVALUATIONS, maxErrors: 1 });
  for (const [schema, path] of walkSchemas(root, [])) {
    if (!isObject(schema)) continue;
    for (const keyword of ['$ref', '$dynamicRef']) {
      const reference = schema[keyword];
      if (typeof reference === 'string' && validator.resolve(reference, schema) === undefined)
        return {
          path: [...path, keyword],
          message: `must refer to a location in this schema; received ${quoteValue(reference)}`,
        };
    }
  }
  // Throws for an unknown dialect or a reference cycle at the root. No pattern applies to null.
  validator.validate(null);
  return undefined;
}

/** Returns the first reason why `schema` cannot be used. The caller must limit its size and depth. */
export function findSchemaProblem(schema: JsonObject): SchemaProblem | undefined {
  try {
    return findSyntaxProblem(schema) ?? findReferenceProblem(schema);
  } catch (error) {
    const cause = error instanceof RangeError ? 'its references form a cycle' : (error as Error).message;
    return { path: [], message: `cannot be evaluated: ${cause.replace(/\.$/, '')}` };
  }
}
