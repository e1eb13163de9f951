import { parseJsonDocument } from '../../characters/card-file.ts';
import { resolveLorebookName } from '../../characters/lorebook-aliases.ts';
import { addLorebook } from '../../characters/lorebooks.ts';
import type { PortableLorebook } from '../../domain/conversation-tree.ts';
import { quoteValue } from '../../lib/errors.ts';
import { assertAtMost, LIMITS } from '../../lib/limits.ts';
import { sanitizeForPostgres } from '../../lib/text.ts';
import { withErrorReport, type ProblemContext } from './error-report.ts';
import type { ImportRun } from './run.ts';

async function findOrCreateLorebook(
  run: ImportRun,
  { name, book, fileStem }: PortableLorebook,
  context: ProblemContext,
  fileModifiedAt: Date | undefined,
): Promise<string> {
  if (book !== undefined) {
    const document = parseJsonDocument('lorebook', book);
    return (
      await addLorebook(run, run.writer, { name, document, fileStem, fileModifiedAt }, { isImport: true })
    ).id;
  }
  const { id, isReserved } = await resolveLorebookName(run.db, run.writer, sanitizeForPostgres(name));
  const message = `The lorebook ${quoteValue(name)} is missing. It will be attached when it is imported.`;
  if (isReserved) run.reportProblem({ ...context, message });
  return id;
}

/** Returns the ids of `lorebooks`, which are created unless the account has them. Reports the others. */
export async function findOrCreateLorebooks(
  run: ImportRun,
  lorebooks: PortableLorebook[] = [],
  context: ProblemContext,
  fileModifiedAt?: Date,
): Promise<string[]> {
  const ids = new Set<string>();
  for (const lorebook of lorebooks) {
    await withErrorReport(run, context, `The lorebook ${quoteValue(lorebook.name)}`, async () => {
      assertAtMost('With this one, the list', ids.size + 1, LIMITS.attachedLorebooks, 'lorebooks');
      ids.add(await findOrCreateLorebook(run, lorebook, context, fileModifiedAt));
    });
  }
  return [...ids];
}
