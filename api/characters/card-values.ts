// Reads the values of cards and lorebooks, whose types vary between the programs that write them.
import { toArray, toText, type Json } from '../lib/json.ts';
import { sanitizeForPostgres } from '../lib/text.ts';

const INSERTION_ROLES = ['SYSTEM', 'USER', 'ASSISTANT'] as const;
export type InsertionRole = (typeof INSERTION_ROLES)[number];

export const DEFAULT_INSERTION_DEPTH = 4;

/** A text that is sent as a message of its own, before the last `depth` messages. */
export interface Insertion {
  text: string;
  depth: number;
  role: InsertionRole;
}

export function readText(value: Json | undefined): string {
  return sanitizeForPostgres(toText(value) ?? '').replaceAll(/\r\n?/g, '\n');
}

export function readStringList(value: Json | undefined): string[] {
  const items = typeof value === 'string' ? value.split(/[,，]/) : toArray(value);
  return items.map((item) => readText(item).trim()).filter(Boolean);
}

export function readNumber(value: Json | undefined): number | null {
  const parsedNumber = Number(toText(value)?.trim() || NaN);
  return Number.isFinite(parsedNumber) ? parsedNumber : null;
}

/** `value` is a role's name, or its index in `INSERTION_ROLES`. */
export function readRole(value: Json | undefined): InsertionRole {
  const name = readText(value).trim().toUpperCase();
  return INSERTION_ROLES.find((role, index) => name === role || name === String(index)) ?? 'SYSTEM';
}
