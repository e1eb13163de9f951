// Imports personas. A conversation selects one by name, so duplicate names are numbered: "Ash", "Ash (2)".
import {
  findStoredPersona,
  getSpeakerName,
  setDefaultTimeZone,
  setPersona,
  type Persona,
} from '../../characters/persona.ts';
import type { ConversationHeader } from '../../domain/conversation-tree.ts';
import { quoteValue } from '../../lib/errors.ts';
import { LIMITS } from '../../lib/limits.ts';
import { sanitizeForPostgres } from '../../lib/text.ts';
import type { ParsedConversation } from '../read/read-conversations.ts';
import { withErrorReport } from './error-report.ts';
import type { ImportRun } from './run.ts';

/** An alternate persona needs a name. */
const UNNAMED_PERSONA = 'Imported';

function isSamePersona(a: Persona, b: Persona): boolean {
  return getSpeakerName(a.name.trim()) === getSpeakerName(b.name.trim()) && a.description === b.description;
}

function createUniqueName(name: string, personas: Persona[]): string {
  const names = new Set(personas.map((persona) => persona.name.trim()));
  let uniqueName = name.trim();
  for (let number = 2; names.has(uniqueName); number++)
    uniqueName = `${getSpeakerName(name.trim())} (${number})`;
  return uniqueName;
}

/** Returns the account's personas, the default one first, or an empty list if none is set. */
async function listPersonas({ db, writer }: ImportRun): Promise<Persona[]> {
  const stored = await findStoredPersona(db, writer);
  return stored ? [{ name: stored.name ?? '', description: stored.description }, ...stored.alternates] : [];
}

/** Never overwrites a persona: if the account has a default one, the imported ones become its alternates. */
export async function importPersonas(run: ImportRun, { tree, location }: ParsedConversation): Promise<void> {
  if (!tree.account?.persona) return;
  const { name = '', description, alternates = [], timeZone } = tree.account.persona;
  const personas = await listPersonas(run);
  const messages: string[] = [];
  function addPersona(persona: Persona): string | undefined {
    if (personas.some((known) => isSamePersona(known, persona))) return undefined;
    if (personas.length > LIMITS.alternatePersonas) {
      messages.push(
        `The persona ${quoteValue(persona.name)} was not imported. The limit is ${LIMITS.alternatePersonas} alternates.`,
      );
      return undefined;
    }
    const uniqueName = createUniqueName(persona.name, personas);
    personas.push({ ...persona, name: uniqueName });
    return uniqueName;
  }
  if (personas.length === 0) personas.push({ name, description });
  const isDefault = isSamePersona(personas[0]!, { name, description });
  const addedName = !isDefault && addPersona({ name: name || UNNAMED_PERSONA, description });
  if (addedName)
    messages.push(
      `The account has a different default persona, so ${quoteValue(addedName)} was added as another persona.`,
    );
  for (const alternate of alternates) addPersona(alternate);
  await withErrorReport(run, { location }, 'The persona', async () => {
    await setPersona(run.db, run.writer, { ...personas[0]!, alternates: personas.slice(1) });
    if (timeZone) await setDefaultTimeZone(run.db, run.writer, timeZone);
    for (const message of messages) run.reportProblem({ location, message });
  });
}

/** Returns the name under which the account has the persona of `tree`. */
export async function resolvePersonaName(run: ImportRun, tree: ConversationHeader): Promise<string | null> {
  const name = sanitizeForPostgres(tree.personaName?.slice(0, LIMITS.nameLength).trim() ?? '');
  const description = tree.personaDescription;
  if (!name || description === undefined) return name || null;
  return (await listPersonas(run)).find((known) => isSamePersona(known, { name, description }))?.name ?? name;
}
