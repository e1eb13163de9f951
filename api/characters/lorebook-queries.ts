import { LRUCache } from 'lru-cache';
import { readChildPage } from '../db/child-pages.ts';
import type { Database } from '../db/database.ts';
import type { StandaloneLorebook as LorebookRecord } from '../generated/client.ts';
import { encodeCursor } from '../lib/cursors.ts';
import { createNotFoundError } from '../lib/errors.ts';
import { getEntityType } from '../lib/ids.ts';
import type { JsonObject } from '../lib/json.ts';
import { assertInputAtMost, LIMITS } from '../lib/limits.ts';
import type { ForwardPageArgs, Page } from '../lib/paging.ts';
import type { Owner } from '../lib/viewer.ts';
import { readLorebook, type Lorebook } from './lorebook.ts';
import { VERSION_HISTORY_FIELDS } from './origin.ts';

/** `book` can be large, and `originId` is used only as a filter. */
export const OMITTED_LOREBOOK_FIELDS = { book: true, originId: true, ...VERSION_HISTORY_FIELDS } as const;

export type StandaloneLorebook = Omit<LorebookRecord, keyof typeof OMITTED_LOREBOOK_FIELDS>;

/** Returns the lorebooks in the order of `ids`. Skips those that are deleted or belong to another user. */
export async function findLorebooks(
  db: Database,
  owner: Owner,
  ids: string[],
): Promise<StandaloneLorebook[]> {
  const validIds = [...new Set(ids)].filter((id) => getEntityType(id) === 'StandaloneLorebook');
  if (validIds.length === 0) return [];
  const lorebooks = await db.prisma.standaloneLorebook.findMany({
    where: { id: { in: validIds }, ownerId: owner.userId },
    omit: OMITTED_LOREBOOK_FIELDS,
  });
  return lorebooks.sort((a, b) => validIds.indexOf(a.id) - validIds.indexOf(b.id));
}

export async function findLorebook(
  db: Database,
  owner: Owner,
  id: string,
): Promise<StandaloneLorebook | null> {
  return (await findLorebooks(db, owner, [id]))[0] ?? null;
}

export async function getLorebook(db: Database, owner: Owner, id: string): Promise<StandaloneLorebook> {
  const lorebook = await findLorebook(db, owner, id);
  if (!lorebook) throw createNotFoundError('lorebook', id);
  return lorebook;
}

/** Returns `ids` without duplicates. Throws unless `owner` has each lorebook. */
export async function validateLorebookIds(db: Database, owner: Owner, ids: string[]): Promise<string[]> {
  assertInputAtMost('lorebookIds', ids.length, LIMITS.attachedLorebooks, 'items');
  const foundIds = (await findLorebooks(db, owner, ids)).map(({ id }) => id);
  const missingId = ids.find((id) => !foundIds.includes(id));
  if (missingId !== undefined) throw createNotFoundError('lorebook', missingId);
  return foundIds;
}

export function encodeLorebookCursor({ id }: StandaloneLorebook): string {
  return encodeCursor('lorebook', id);
}

export async function listLorebooks(
  db: Database,
  owner: Owner,
  args: ForwardPageArgs,
): Promise<Page<StandaloneLorebook>> {
  return readChildPage(
    db,
    { table: 'lorebooks', parent: ['owner_id', owner.userId], cursorKind: 'lorebook' },
    args,
    (query) => db.prisma.standaloneLorebook.findMany({ ...query, omit: OMITTED_LOREBOOK_FIELDS }),
  );
}

/** Returns the lorebook's JSON exactly as stored. */
export async function getLorebookJson(db: Database, { id }: StandaloneLorebook): Promise<string> {
  const row = await db.prisma.standaloneLorebook.findUnique({ where: { id }, select: { book: true } });
  if (!row) throw createNotFoundError('lorebook', id);
  return row.book;
}

export async function getLorebookDocument(db: Database, lorebook: StandaloneLorebook): Promise<JsonObject> {
  return JSON.parse(await getLorebookJson(db, lorebook)) as JsonObject;
}

const bookCache = new LRUCache<string, Lorebook>({ maxSize: 4 * LIMITS.cardBytes });

/** Runs on every send. Reads the JSON only if this revision is not cached. */
export async function getLorebookContent(db: Database, lorebook: StandaloneLorebook): Promise<Lorebook> {
  const cacheKey = `${lorebook.id} ${lorebook.revision}`;
  const cachedBook = bookCache.get(cacheKey);
  if (cachedBook) return cachedBook;
  const json = await getLorebookJson(db, lorebook);
  const book = readLorebook(JSON.parse(json) as JsonObject);
  bookCache.set(cacheKey, book, { size: json.length });
  return book;
}
