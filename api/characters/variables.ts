// Carries macro variables from one reply to the next. They are stored in each reply's swipe, so a reroll or a
// branch starts from the values before it.
import type { Database } from '../db/database.ts';
import { sql } from '../db/sql.ts';
import { JOIN_SELECTED_SWIPE, joinById, mergeSwipeMetadata, selectIdsBefore } from '../history/index.ts';
import { toObject, type Json } from '../lib/json.ts';
import { LIMITS } from '../lib/limits.ts';
import { sanitizeForPostgres } from '../lib/text.ts';

/** The variables that differ from those with which the conversation started. Null means deleted. */
export type VariableChanges = Map<string, string | null>;

/** The messages of a path before the position `before`. */
export type PathPrefix = Parameters<typeof selectIdsBefore>[0] & { before: number };

const VARIABLE_WRITE = /\{\{\s*(set|add|inc|dec|delete)(global)?var\b/i;
export const SCANNED_MESSAGE_COUNT = 50;
/** Leaves the other half to the client's own metadata. */
const MAX_STORED_BYTES = LIMITS.metadataBytes / 2;

export function hasVariableWrite(template: string): boolean {
  return VARIABLE_WRITE.test(template);
}

export function applyVariableChanges(
  initial: Map<string, string>,
  changes: VariableChanges,
): Map<string, string> {
  const variables = new Map(initial);
  for (const [name, value] of changes) {
    if (value === null) variables.delete(name);
    else variables.set(name, value);
  }
  return variables;
}

export function diffVariables(initial: Map<string, string>, current: Map<string, string>): VariableChanges {
  const names = [...initial.keys(), ...current.keys()];
  return new Map(
    names
      .filter((name) => initial.get(name) !== current.get(name))
      .map((name) => [name, current.get(name) ?? null]),
  );
}

/** Returns the changes that the latest reply in `span` stored. */
export async function readVariableChanges(db: Database, span: PathPrefix): Promise<VariableChanges> {
  const [row] = await db.query<{ variables: Json }>(sql`
    SELECT s.metadata -> 'macroVariables' AS variables
    FROM (${selectIdsBefore(span, span.before, SCANNED_MESSAGE_COUNT)}) ids (id)
      ${joinById('messages', 'm', 'ids.id')} ${JOIN_SELECTED_SWIPE}
    WHERE s.metadata -> 'macroVariables' IS NOT NULL ORDER BY m.position DESC LIMIT 1`);
  const entries = Object.entries(toObject(row?.variables));
  return new Map(entries.map(([name, value]) => [name, typeof value === 'string' ? value : null]));
}

/** Omits each variable that would take the total past `MAX_STORED_BYTES`. */
export async function saveVariableChanges(
  db: Database,
  swipeId: string,
  changes: VariableChanges,
): Promise<void> {
  const entries: [string, string | null][] = [];
  let remainingBytes = MAX_STORED_BYTES;
  for (const [name, value] of changes) {
    const bytes = Buffer.byteLength(JSON.stringify([name, value]));
    if (bytes > remainingBytes) continue;
    remainingBytes -= bytes;
    entries.push([sanitizeForPostgres(name), value && sanitizeForPostgres(value)]);
  }
  await mergeSwipeMetadata(db, swipeId, { macroVariables: Object.fromEntries(entries) });
}
