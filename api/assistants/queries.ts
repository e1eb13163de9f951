import { createBatchLoader } from '../db/batch-loader.ts';
import { listChildIds, loadPageRows } from '../db/child-pages.ts';
import type { Database } from '../db/database.ts';
import { encodeCursor } from '../lib/cursors.ts';
import { createNotFoundError } from '../lib/errors.ts';
import { getEntityType } from '../lib/ids.ts';
import { toForwardPage, truncatePageToBytes, type ForwardPageArgs, type Page } from '../lib/paging.ts';
import type { ReadBudget } from '../lib/read-budget.ts';
import { getOwnership, type Owner } from '../lib/viewer.ts';
import type { Assistant } from './settings.ts';

/** The small columns, which are read before a read budget admits the others. */
const HEADER_FIELDS = { id: true, ownerId: true, published: true, bytes: true } as const;

type AssistantHeader = Pick<Assistant, keyof typeof HEADER_FIELDS>;

const loadHeader = createBatchLoader(async (db, ids) => {
  const headers = await db.prisma.assistant.findMany({ where: { id: { in: ids } }, select: HEADER_FIELDS });
  return headers.map((header) => [header.id, header] as const);
});

const loadAssistant = createBatchLoader(async (db, ids) => {
  const assistants = await db.prisma.assistant.findMany({ where: { id: { in: ids } } });
  return assistants.map((assistant) => [assistant.id, assistant as Assistant] as const);
});

/** An end user can use only the assistant of its token. */
function canUseAssistant(user: Owner, header: AssistantHeader | undefined): header is AssistantHeader {
  if (!header || (user.endUser && user.endUser.assistantId !== header.id)) return false;
  return header.published || header.ownerId === getOwnership(user).ownerId;
}

/** Returns null unless `user` owns the assistant or it is published. The result must not be shown to `user`. */
export async function findAssistantForReply(
  db: Database,
  user: Owner,
  id: string | null,
  budget?: ReadBudget,
): Promise<Assistant | null> {
  if (id === null || getEntityType(id) !== 'Assistant') return null;
  if (budget) {
    const header = await loadHeader(db, id);
    if (!canUseAssistant(user, header)) return null;
    await budget.reserve(header.bytes);
  }
  const assistant = await loadAssistant(db, id);
  return canUseAssistant(user, assistant) ? assistant : null;
}

/** Removes the HTTP tools unless `user` is the owner, because a URL can contain a token. */
export function withoutPrivateTools({ userId }: Owner, assistant: Assistant): Assistant {
  if (assistant.ownerId === userId) return assistant;
  return { ...assistant, tools: assistant.tools.filter(({ url }) => url === undefined) };
}

/** Like `findAssistantForReply`, with only what `user` may read. */
export async function findAssistant(
  db: Database,
  user: Owner,
  id: string | null,
  budget?: ReadBudget,
): Promise<Assistant | null> {
  const assistant = await findAssistantForReply(db, user, id, budget);
  return assistant && withoutPrivateTools(user, assistant);
}

export async function getAssistant(db: Database, user: Owner, id: string): Promise<Assistant> {
  const assistant = await findAssistant(db, user, id);
  if (!assistant) throw createNotFoundError('assistant', id);
  return assistant;
}

export function encodeAssistantCursor({ id }: Assistant): string {
  return encodeCursor('assistant', id);
}

/** Lists the assistants that `user` owns together with the published ones, newest first. */
export async function listAssistants(
  db: Database,
  user: Owner,
  args: ForwardPageArgs,
  budget: ReadBudget,
): Promise<Page<Assistant>> {
  const range = { table: 'assistants', cursorKind: 'assistant' } as const;
  // Two index ranges, because one query with OR would read and sort every match.
  const idLists = await Promise.all([
    listChildIds(db, { ...range, parent: ['owner_id', user.userId] }, args),
    listChildIds(db, { ...range, parent: ['published', true] }, args),
  ]);
  const ids = [...new Set(idLists.flat())].sort().reverse();
  const page = truncatePageToBytes(
    await loadPageRows(toForwardPage(ids, args), (query) =>
      db.prisma.assistant.findMany({ ...query, select: HEADER_FIELDS }),
    ),
  );
  await budget.reserve(page.items.reduce((sum, { bytes }) => sum + bytes, 0));
  const assistants = await Promise.all(page.items.map((header) => findAssistant(db, user, header.id)));
  return { ...page, items: assistants.filter((assistant) => assistant !== null) };
}
