import { raw, sql, type Sql } from '../db/sql.ts';

const COUNTER_COLUMNS = [
  'requests',
  'input_tokens',
  'output_tokens',
  'cached_input_tokens',
  'cache_write_tokens',
  'reasoning_tokens',
  'estimated_input_tokens',
  'estimated_output_tokens',
];

/** The `owner_id` and `conversation_id` of deleted users' usage: the nil UUID. */
export const ANONYMOUS_ID = raw(`'00000000-0000-0000-0000-000000000000'::uuid`);
export const COUNTER_SUMS = raw(COUNTER_COLUMNS.map((column) => `sum(${column})`).join(', '));

const COUNTERS = raw(COUNTER_COLUMNS.join(', '));
const INCREMENTS = raw(
  COUNTER_COLUMNS.map((column) => `${column} = u.${column} + excluded.${column}`).join(', '),
);

/**
 * Adds `rows` to the totals. `rows` must select the owner, conversation, day and model, then
 * `COUNTER_COLUMNS`.
 */
export function buildUsageUpsert(rows: Sql): Sql {
  return sql`
    INSERT INTO usage AS u (owner_id, conversation_id, day, model, ${COUNTERS}) ${rows}
    ON CONFLICT (owner_id, day, conversation_id, model) DO UPDATE SET ${INCREMENTS}`;
}
