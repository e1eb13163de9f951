// Imports what is not a conversation: personas, assistants, characters, lorebooks and projects.
import type { ParsedConversation } from '../read/read-conversations.ts';
import { findOrCreateAssistant } from './assistant.ts';
import { findOrCreateCharacter } from './character.ts';
import { findOrCreateLorebooks } from './lorebooks.ts';
import { importPersonas } from './personas.ts';
import { importPersonalization, importProject } from './project.ts';
import type { ImportRun } from './run.ts';

async function importCharacter(run: ImportRun, parsed: ParsedConversation): Promise<void> {
  const id = await findOrCreateCharacter(run, parsed);
  if (!id || parsed.tree.character?.deleted) return;
  // A deleted character's row remains while a conversation refers to it, so the import undeletes that row.
  await run.db.prisma.character.updateMany({ where: { id, deleted: true }, data: { deleted: false } });
  run.countLibraryItems('characters', 1);
}

/** Idempotent, so a run that resumes after a crash can repeat it. */
export async function importAccountData(run: ImportRun, parsed: ParsedConversation): Promise<void> {
  const { tree, location, fileModifiedAt } = parsed;
  await importPersonas(run, parsed);
  await findOrCreateAssistant(run, parsed);
  const lorebookIds = await findOrCreateLorebooks(run, tree.lorebooks, { location }, fileModifiedAt);
  run.countLibraryItems('lorebooks', lorebookIds.length);
  await importCharacter(run, parsed);
  await importPersonalization(run, parsed);
  await importProject(run, parsed);
  await run.markHandled();
}
