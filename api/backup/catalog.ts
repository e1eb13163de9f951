// Tables are discovered from the PostgreSQL catalog, so a new table is backed up without a change here.
import type { Queryable } from '../db/database.ts';
import { raw, sql } from '../db/sql.ts';

export interface Column {
  name: string;
  type: string;
}

export interface ForeignKey {
  table: string;
  /** Pairs of a referencing column and the referenced column. */
  columns: [string, string][];
}

export interface Table {
  name: string;
  /** Excludes generated columns. */
  columns: Column[];
  references: ForeignKey[];
}

const CURRENT_SCHEMA = raw('(SELECT oid FROM pg_namespace WHERE nspname = current_schema())');

export function quoteIdentifier(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/** Returns the tables in topological order: each comes after the tables that it references. */
export async function readTables(db: Queryable): Promise<Table[]> {
  const tables = await db.query<Table>(sql`
    SELECT relname AS name,
      (SELECT json_agg(json_build_object('name', attname, 'type', format_type(atttypid, atttypmod)) ORDER BY attnum)
       FROM pg_attribute WHERE attrelid = t.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '') AS columns,
      (SELECT coalesce(json_agg(json_build_object(
         'table', (SELECT relname FROM pg_class WHERE oid = confrelid),
         'columns', (SELECT json_agg(json_build_array(source.attname, target.attname))
                     FROM unnest(conkey, confkey) pair (source_number, target_number)
                     JOIN pg_attribute source ON (source.attrelid, source.attnum) = (conrelid, source_number)
                     JOIN pg_attribute target ON (target.attrelid, target.attnum) = (confrelid, target_number)))), '[]')
       FROM pg_constraint WHERE conrelid = t.oid AND contype = 'f') AS "references"
    FROM pg_class t WHERE relkind = 'r' AND relnamespace = ${CURRENT_SCHEMA} ORDER BY relname`);

  const unsortedTables = new Map(tables.map((table) => [table.name, table]));
  return tables.map(() => {
    const next = unsortedTables
      .values()
      .find(({ references }) => !references.some(({ table }) => unsortedTables.has(table)));
    if (!next)
      throw new Error(
        `Foreign keys form a cycle among these tables: ${[...unsortedTables.keys()].join(', ')}`,
      );
    unsortedTables.delete(next.name);
    return next;
  });
}

export function readSequences(db: Queryable): Promise<{ name: string; value: string }[]> {
  return db.query<{ name: string; value: string }>(sql`
    SELECT sequencename AS name, last_value::text AS value FROM pg_sequences
    WHERE schemaname = current_schema() AND last_value IS NOT NULL`);
}
