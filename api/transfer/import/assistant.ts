import { insertAssistant } from '../../assistants/assistants.ts';
import { findAssistant } from '../../assistants/queries.ts';
import { applyAssistantInput } from '../../assistants/settings.ts';
import type { ParsedConversation } from '../read/read-conversations.ts';
import { withErrorReport } from './error-report.ts';
import type { ImportRun } from './run.ts';

/**
 * Returns the id of `tree.assistant`, which is created unless the account can use the original or has an imported
 * copy. Returns null if there is none, or if it is rejected.
 */
export async function findOrCreateAssistant(
  run: ImportRun,
  { tree, location }: Pick<ParsedConversation, 'tree' | 'location'>,
  conversationId?: string,
): Promise<string | null> {
  if (!tree.assistant) return null;
  const { id: originId, revision, ...input } = tree.assistant;
  const { db, ownerId, quotas } = run;
  const writer = { userId: ownerId, quotas };
  const existing =
    (await findAssistant(db, writer, originId)) ??
    (await db.prisma.assistant.findFirst({ where: { ownerId, originId }, select: { id: true } }));
  if (existing) return existing.id;
  return withErrorReport(run, { location, conversationId }, 'The assistant', async () => {
    const { mcpTools, ...otherSettings } = applyAssistantInput(undefined, input);
    // MCP tools run with all the owner's access, which neither the file nor the importing key may have.
    const settings = { ...otherSettings, mcpTools: mcpTools && [] };
    const { id } = await db.transaction((tx) =>
      insertAssistant(tx, writer, settings, { originId, revision }),
    );
    if (mcpTools?.length)
      run.reportProblem({
        location,
        message: `An import cannot give an assistant MCP tools. Select them again: ${mcpTools.map(({ name }) => name).join(', ')}.`,
        conversationId,
      });
    return id;
  });
}
