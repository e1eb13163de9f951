import type { z } from 'zod';

const TYPE_NAMES: Record<string, string> = {
  int: 'an integer',
  array: 'an array',
  object: 'an object',
  record: 'an object',
};
const FORMAT_NAMES: Record<string, string> = {
  email: 'an email address',
  url: 'a URL',
  uuid: 'a UUID',
  date: 'an ISO 8601 date',
  datetime: 'an ISO 8601 timestamp',
};

function formatValues(values: readonly unknown[]): string {
  return values.map((value) => JSON.stringify(value)).join(', ');
}

/** Reports only the length of a string, which may be a secret. */
function describeBound(comparison: string, bound: number | bigint, input: unknown): string {
  const limit = `${comparison} ${bound.toLocaleString('en')}`;
  if (typeof input !== 'string' && !Array.isArray(input))
    return `must be ${limit}; received ${String(input)}`;
  const unit = `${typeof input === 'string' ? 'character' : 'item'}${bound === 1 ? '' : 's'}`;
  return `must have ${limit} ${unit}; received ${input.length.toLocaleString('en')}`;
}

/** The `error` option for every `safeParse` whose messages reach a user. It replaces Zod's default wording. */
export function describeIssue(issue: z.core.$ZodRawIssue): string {
  if (issue.input === undefined) return 'is required';
  switch (issue.code) {
    case 'too_small':
      return describeBound(
        issue.inclusive === false ? 'greater than' : 'at least',
        issue.minimum,
        issue.input,
      );
    case 'too_big':
      return describeBound(issue.inclusive === false ? 'less than' : 'at most', issue.maximum, issue.input);
    case 'invalid_type':
      return `must be ${TYPE_NAMES[issue.expected] ?? `a ${issue.expected}`}`;
    case 'invalid_format':
      return `must be ${FORMAT_NAMES[issue.format] ?? `in ${issue.format} format`}`;
    case 'invalid_value':
      return `must be ${issue.values.length > 1 ? 'one of ' : ''}${formatValues(issue.values)}`;
    case 'unrecognized_keys':
      return `has unknown keys: ${formatValues(issue.keys)}`;
    default:
      return 'has an unsupported value';
  }
}
