import type { Database } from '../db/database.ts';
import { sql, type Sql } from '../db/sql.ts';
import { createInputError, createNotFoundError, quoteValue } from '../lib/errors.ts';
import { assertInputAtMost, LIMITS } from '../lib/limits.ts';
import { sanitizeForPostgres } from '../lib/text.ts';
import { validateName, validateRequiredName } from '../lib/validation.ts';
import type { Owner } from '../lib/viewer.ts';

/** The user's name and description in conversations with characters. */
export type Persona = { name: string; description: string };

export interface ActivePersona extends Persona {
  timeZone: string | null;
}

/** `name` is null if it defaults to the account's name. */
export interface StoredPersona extends Omit<ActivePersona, 'name'> {
  name: string | null;
  alternates: Persona[];
}

/** Distinguishes personas that have the same name, as in "Ash (2)". Valid in JavaScript and in PostgreSQL. */
const NUMBER_SUFFIX = / \(\d{1,3}\)$/;

/** Returns the name that `{{user}}` expands to. */
export function getSpeakerName(personaName: string): string {
  return personaName.replace(NUMBER_SUFFIX, '');
}

/**
 * Selects the persona called `personaName`, or else the default one. It is SQL so that a send can read it with
 * the card.
 */
export function buildPersonaQuery(userId: string, personaName: string | null): Sql {
  return sql`
    SELECT coalesce(regexp_replace(a.name, ${NUMBER_SUFFIX.source}, ''), p.name, u.name) AS name,
      coalesce(a.description, p.description, '') AS description, p.time_zone
    FROM users u LEFT JOIN personas p ON p.user_id = u.id LEFT JOIN LATERAL (
      SELECT * FROM jsonb_to_recordset(p.alternates) alternate (name text, description text)
      WHERE ${personaName} <> coalesce(p.name, '') AND alternate.name = ${personaName} LIMIT 1) a ON true
    WHERE u.id = ${userId}`;
}

export async function getActivePersona(
  db: Database,
  { userId }: Owner,
  personaName: string | null = null,
): Promise<ActivePersona> {
  const [persona] = await db.query<ActivePersona>(buildPersonaQuery(userId, personaName));
  if (!persona) throw createNotFoundError('user', userId);
  return persona;
}

/** Returns null if nothing is set. */
export async function findStoredPersona(db: Database, { userId }: Owner): Promise<StoredPersona | null> {
  const row = await db.prisma.persona.findUnique({ where: { userId }, omit: { userId: true } });
  const persona = row as StoredPersona | null;
  return persona?.name || persona?.description || persona?.alternates.length ? persona : null;
}

function validateDescription(inputPath: string, description: string): string {
  assertInputAtMost(inputPath, Buffer.byteLength(description), LIMITS.personaBytes, 'bytes');
  return sanitizeForPostgres(description);
}

function validateAlternates(alternates: Persona[], defaultName: string): Persona[] {
  assertInputAtMost('alternates', alternates.length, LIMITS.alternatePersonas, 'items');
  const names = new Set([defaultName.trim()]);
  return alternates.map((persona, index) => {
    const inputPath = `alternates[${index}]`;
    const name = validateRequiredName(`${inputPath}.name`, persona.name);
    if (names.has(name))
      throw createInputError(
        `${inputPath}.name must be unique; received ${quoteValue(name)} twice. Add a number, as in ${quoteValue(`${name} (2)`)}, which {{user}} omits.`,
        `${inputPath}.name`,
      );
    names.add(name);
    return { name, description: validateDescription(`${inputPath}.description`, persona.description) };
  });
}

function validateTimeZone(timeZone: string): string {
  try {
    return Temporal.Now.zonedDateTimeISO(timeZone).timeZoneId;
  } catch {
    throw createInputError(
      `timeZone must be an IANA time zone, such as Europe/Paris; received ${quoteValue(timeZone)}.`,
      'timeZone',
    );
  }
}

/** A blank `input.name` defaults to the account's name. An omitted `alternates` or `timeZone` is unchanged. */
export async function setPersona(
  db: Database,
  owner: Owner,
  input: Persona & { alternates?: Persona[] | null; timeZone?: string | null },
): Promise<ActivePersona> {
  const { userId } = owner;
  const fields = {
    name: validateName('name', input.name),
    description: validateDescription('description', input.description),
    alternates:
      input.alternates === undefined ? undefined : validateAlternates(input.alternates ?? [], input.name),
    timeZone: input.timeZone == null ? input.timeZone : validateTimeZone(input.timeZone),
  };
  await db.prisma.persona.upsert({ where: { userId }, create: { userId, ...fields }, update: fields });
  return getActivePersona(db, owner);
}

/** Sets the time zone, unless the persona has one. */
export async function setDefaultTimeZone(db: Database, { userId }: Owner, timeZone: string): Promise<void> {
  await db.query(sql`
    INSERT INTO personas (user_id, description, time_zone) VALUES (${userId}, '', ${validateTimeZone(timeZone)})
    ON CONFLICT (user_id) DO UPDATE SET time_zone = excluded.time_zone WHERE personas.time_zone IS NULL`);
}
