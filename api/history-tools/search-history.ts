import { z } from 'zod';
import { findConversation } from '../history/index.ts';
import { listDocumentsOfMessages } from '../projects/documents.ts';
import {
  buildConversationCondition,
  buildEligibilityCondition,
  listCandidateConversations,
} from '../recall/eligibility.ts';
import { findMatchPage, loadHit, type SearchHit } from '../search/search.ts';
import { cursorSchema, defineTool, limitSchema, roleSchema, type ToolContext } from './tool.ts';
import { getVisibleTitle } from './visibility.ts';

const timeSchema = z
  .union([z.iso.date(), z.iso.datetime({ offset: true })])
  .transform((text) => new Date(text))
  .optional();

async function summarizeHit(
  context: ToolContext,
  { message, swipe, snippet, fileName }: SearchHit,
): Promise<Record<string, unknown>> {
  const { db, viewer, budget } = context;
  return {
    conversationId: message.conversationId,
    title: getVisibleTitle(context, await findConversation(db, viewer, message.conversationId, budget)),
    messageId: message.id,
    ...(swipe.id !== message.selectedSwipe.id && { swipeId: swipe.id }),
    role: message.role,
    createdAt: message.createdAt.toISOString(),
    ...(fileName !== null && { fileName }),
    snippet: snippet.text,
  };
}

export const searchHistoryTool = defineTool({
  name: 'search_history',
  description:
    "Searches the user's stored conversations, and returns a snippet of each matching message, newest first. To read a match in context, pass its messageId to read_messages as around.",
  scope: 'READ',
  inputSchema: z.strictObject({
    query: z
      .string()
      .describe(
        'Words that must all occur, in any form, in a message or its document. Put a phrase in double quotes.',
      ),
    conversationId: z.string().optional().describe('Searches only this conversation.'),
    role: roleSchema.optional(),
    since: timeSchema.describe('Only messages at or after this ISO 8601 date or time.'),
    until: timeSchema.describe('Only messages before this ISO 8601 date or time.'),
    limit: limitSchema,
    after: cursorSchema,
  }),
  async run(context, { limit, ...criteria }) {
    const { db, files, viewer, budget, eligibility } = context;
    const isProjectScope = eligibility?.shared?.workspace != null && !eligibility.shared.endUserId;
    const restriction = eligibility && {
      conversation: buildConversationCondition(eligibility),
      swipe: buildEligibilityCondition(eligibility),
      endUserId: eligibility.shared?.endUserId,
      conversationIds: isProjectScope ? await listCandidateConversations(db, eligibility) : null,
    };
    // With a `conversationId`, the index skips the matches in other conversations.
    if (eligibility && !eligibility.shared) criteria.conversationId ??= eligibility.path.conversationId;
    const projectId = criteria.role ? null : eligibility?.shared?.projectId;
    const { items, hasNext, phrases } = await findMatchPage(
      { db, files },
      viewer,
      { ...criteria, restriction, projectId, first: limit },
      budget,
    );
    const matches = await Promise.all(
      items.map(async (match) => {
        const { messageId, document } = match;
        const [file] = projectId && document ? await listDocumentsOfMessages(db, [messageId]) : [];
        if (file) return [{ documentId: file.id, fileName: file.name, snippet: document!.snippet.text }];
        const hits = await loadHit(db, viewer, match, phrases, budget);
        return Promise.all(hits.map((hit) => summarizeHit(context, hit)));
      }),
    );
    const lastMatch = items.at(-1);
    return { matches: matches.flat(), nextCursor: hasNext && lastMatch ? lastMatch.cursor : null };
  },
});
