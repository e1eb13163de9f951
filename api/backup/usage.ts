import type { Queryable } from '../db/database.ts';
import { raw, sql } from '../db/sql.ts';
import { ANONYMOUS_ID } from '../usage/upsert.ts';
import { quoteIdentifier, type Column, type Table } from './catalog.ts';
import type { TextRow } from './rows.ts';

const ROWS_PER_FETCH = 2000;
const GROUP_COLUMNS = ['owner_id', 'day', 'model'];

function buildAggregate({ name }: Column): string {
  if (name === 'conversation_id') return ANONYMOUS_ID.text;
  return GROUP_COLUMNS.includes(name)
    ? `${quoteIdentifier(name)}::text`
    : `sum(${quoteIdentifier(name)})::text`;
}

/**
 * Sums the `usage` rows that match `exclusionCondition` for each user, day and model, under the nil
 * conversation id. A backup thus keeps all spending without identifying a temporary or purged conversation.
 */
export async function* readMergedUsage(
  tx: Queryable,
  { columns }: Table,
  exclusionCondition: string,
): AsyncGenerator<TextRow[]> {
  await tx.query(sql`
    DECLARE merged_usage NO SCROLL CURSOR FOR
    SELECT json_build_array(${raw(columns.map(buildAggregate).join(', '))}) AS cells
    FROM usage WHERE ${raw(exclusionCondition)} GROUP BY ${raw(GROUP_COLUMNS.join(', '))}`);
  for (;;) {
    const rows = await tx.query<{ cells: TextRow }>(raw(`FETCH ${ROWS_PER_FETCH} FROM merged_usage`));
    if (rows.length === 0) break;
    yield rows.map(({ cells }) => cells);
  }
  await tx.query(sql`CLOSE merged_usage`);
}
