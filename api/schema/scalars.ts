import { GraphQLError } from 'graphql';
import { z } from 'zod';
import type { Json } from '../lib/json.ts';
import { builder } from './builder.ts';

const isoTime = z.iso.datetime({ offset: true });

builder.scalarType('DateTime', {
  description: 'A timestamp in ISO 8601 format, such as `2027-01-31T09:30:00Z`.',
  serialize: (time) => time.toISOString(),
  parseValue(value) {
    const { data } = isoTime.safeParse(value);
    if (!data)
      throw new GraphQLError(
        'DateTime must be an ISO 8601 timestamp with a time zone, such as 2027-01-31T09:30:00Z.',
      );
    return new Date(data);
  },
});

builder.scalarType('JSON', {
  description: 'Any JSON value.',
  serialize: (value) => value,
  parseValue: (value) => value as Json,
});
