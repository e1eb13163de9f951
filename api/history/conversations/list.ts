import type { Database } from '../../db/database.ts';
import { empty, raw, sql, type Sql } from '../../db/sql.ts';
import type { Conversation } from '../../domain/records.ts';
import { decodeCursor, encodeCursor, TIME_AND_ID_PATTERN } from '../../lib/cursors.ts';
import {
  resolvePageSize,
  toForwardPage,
  truncatePageToBytes,
  type ForwardPageArgs,
  type Page,
} from '../../lib/paging.ts';
import { UNLIMITED_BUDGET, type ReadBudget } from '../../lib/read-budget.ts';
import { foldText } from '../../lib/text-folding.ts';
import type { Viewer } from '../../lib/viewer.ts';
import { CONVERSATION_BYTES, CONVERSATION_COLUMNS } from '../storage/conversation-columns.ts';
import { findConversation } from '../storage/lookups.ts';
import { buildOwnerCondition } from '../storage/ownership.ts';
import {
  isShortRow,
  joinShortContent,
  SHORT_BYTES,
  sumShortBytes,
  type ShortContentRow,
} from '../storage/row-sizes.ts';
import { IS_LIVE, joinById } from '../storage/rows.ts';
import {
  buildFilterConditions,
  buildTimeConditions,
  expandTerm,
  listFilterTerms,
  resolveSort,
  type ConversationFilter,
  type ConversationOrder,
  type Sort,
  type Term,
} from './filter.ts';
import { findTitleCandidates, type TitleRow } from './title-index.ts';

export interface ConversationListArgs extends ForwardPageArgs {
  orderBy?: ConversationOrder | null;
}

/** One page of a list, of at most `limit` conversations. */
interface KeyRange {
  viewer: Viewer;
  filter: ConversationFilter;
  sort: Sort;
  after: ForwardPageArgs['after'];
  limit: number;
}

const MAX_TITLES_PER_READ = 500;
const MAX_TITLE_CANDIDATES = 5000;
/** A candidate from the title index is read once, and a scanned row twice. */
const CANDIDATES_PER_SCANNED_TITLE = 2;

export function encodeConversationCursor(time: Date, id: string): string {
  return encodeCursor('conversation', time.getTime(), id);
}

/** Returns the condition for rows after `cursor`, in the order of `column` and `idColumn`. */
export function buildCursorCondition(
  column: string,
  cursor: string | null | undefined,
  direction: Sort['direction'] = 'DESC',
  idColumn = 'id',
): Sql {
  if (cursor == null) return empty;
  const [time, id] = decodeCursor('conversation', cursor, TIME_AND_ID_PATTERN);
  const comparison = raw(`(${column}, ${idColumn}) ${direction === 'DESC' ? '<' : '>'}`);
  return sql`AND ${comparison} (${new Date(Number(time))}, ${id})`;
}

/**
 * Completes a query of `conversations` or `conversation_terms` with the bounds and order of `range`. The comparison
 * with `-infinity` is always true. It is the predicate of the indexes in this order, and keeps the planner from using
 * the other order's index with a sort.
 */
function buildIndexRange({ filter, sort, after }: KeyRange, idColumn: string): Sql {
  const { column, direction } = sort;
  return sql`
    AND ${raw(column)} > '-infinity' ${buildTimeConditions(filter, column)} ${buildCursorCondition(column, after, direction, idColumn)}
    ORDER BY ${raw(`${column} ${direction}, ${idColumn} ${direction}`)}`;
}

function buildKeyOrder({ direction }: Sort, alias: string): Sql {
  return raw(`ORDER BY ${alias}.time ${direction}, ${alias}.id ${direction}`);
}

/**
 * Returns the term whose conversations are the furthest apart at the start of `range`. Scanning its index
 * entries rejects the fewest rows.
 */
async function findSparsestTerm(db: Database, range: KeyRange, terms: Term[]): Promise<Term> {
  if (terms.length === 1) return terms[0]!;
  const { viewer, filter, sort, limit } = range;
  const [row] = await db.query<{ number: number }>(sql`
    SELECT number FROM jsonb_array_elements(${JSON.stringify(terms)}::jsonb) WITH ORDINALITY terms (term, number)
    ORDER BY (
      SELECT ${raw(sort.column)} FROM conversation_terms
      WHERE digest = hash_term(${viewer.userId}, term) AND archived = ${filter.archived ?? false}
        ${buildIndexRange(range, 'conversation_id')} OFFSET ${limit} LIMIT 1
    ) ${raw(sort.direction === 'DESC' ? 'ASC' : 'DESC')} NULLS FIRST LIMIT 1`);
  return terms[row!.number - 1]!;
}

/** A condition on `conversations` with every filter except `title`, `archived` and the range of `sort`. */
function buildMatchCondition({ viewer, filter, sort }: KeyRange): Sql {
  return sql`
    ${buildOwnerCondition(viewer, filter.externalId)} AND ${IS_LIVE} AND NOT temporary ${buildFilterConditions(filter, sort)}`;
}

function listArchivedValues({ archived }: ConversationFilter): boolean[] {
  return archived === null ? [false, true] : [archived ?? false];
}

/** One end user has few conversations, so its own index is more selective than any other. */
function isForEndUser({ viewer, filter }: KeyRange): boolean {
  return Boolean(viewer.endUser) || filter.externalId != null;
}

/** Selects the `id` and sort `time` of the conversations in `range`, applying every filter except `title`. */
async function selectKeys(db: Database, range: KeyRange): Promise<Sql> {
  const { viewer, filter, sort, limit } = range;
  const time = raw(`${sort.column} AS time`);
  const isMatch = sql`archived = is_archive AND ${buildMatchCondition(range)}`;
  const terms = isForEndUser(range) ? [] : listFilterTerms(filter);
  const source =
    terms.length === 0
      ? sql`LATERAL (SELECT id, ${time} FROM conversations c WHERE ${isMatch} ${buildIndexRange(range, 'id')} LIMIT ${limit})`
      : sql`
        jsonb_array_elements(${JSON.stringify(expandTerm(await findSparsestTerm(db, range, terms)))}::jsonb) terms (term),
        LATERAL (
          SELECT conversation_id AS id, ${time} FROM conversation_terms
          WHERE digest = hash_term(${viewer.userId}, term) AND archived = is_archive
            AND (SELECT ${isMatch} FROM conversations c WHERE id = conversation_id)
            ${buildIndexRange(range, 'conversation_id')} LIMIT ${limit})`;
  return sql`
    SELECT found.* FROM unnest(${listArchivedValues(filter)}::boolean[]) requested (is_archive), ${source} found
    ${buildKeyOrder(sort, 'found')} LIMIT ${limit}`;
}

function selectRowsByKeys(columns: Sql, keys: Sql, sort: Sort, joins = empty): Sql {
  return sql`
    SELECT ${columns} FROM (${keys}) keys ${joinById('conversations', 'c', 'keys.id')} ${joins}
    ${buildKeyOrder(sort, 'keys')}`;
}

/** Like `selectKeys`, but considers only the conversations in `ids`, which may have duplicates. */
function selectKeysAmong(range: KeyRange, ids: string[]): Sql {
  return sql`
    SELECT c.id, ${raw(range.sort.column)} AS time
    FROM unnest(${[...new Set(ids)]}::uuid[]) candidates (candidate_id) ${joinById('conversations', 'c', 'candidate_id')}
    WHERE archived = ANY (${listArchivedValues(range.filter)}::boolean[]) AND ${buildMatchCondition(range)}
      ${buildIndexRange(range, 'c.id')} LIMIT ${range.limit}`;
}

/**
 * A scan in list order soon fills the page if the title is common, and the title index has few candidates if it is
 * rare. The two alternate with growing limits, so the cost is proportional to that of the cheaper one.
 */
async function selectKeysByTitle(db: Database, range: KeyRange): Promise<Sql> {
  const { viewer, filter, sort, limit } = range;
  const foldedTitle = foldText(filter.title!);
  if (foldedTitle === '') return selectKeys(db, range);
  const listMatchingIds = (rows: TitleRow[]): string[] =>
    rows.filter(({ title }) => foldText(title ?? '').includes(foldedTitle)).map(({ id }) => id);
  const ids: string[] = [];
  for (let { after } = range, scannedCount = 0, nextLookupCount = 0; ;) {
    const readCount = Math.min(Math.max(limit, 3 * scannedCount), MAX_TITLES_PER_READ);
    const keys = await selectKeys(db, { ...range, after, limit: readCount });
    const rows = await db.query<TitleRow & { time: Date }>(
      selectRowsByKeys(raw('c.id, c.title, keys.time'), keys, sort),
    );
    ids.push(...listMatchingIds(rows));
    const lastRow = rows[readCount - 1];
    if (!lastRow || ids.length >= limit) return selectKeysAmong(range, ids.slice(0, limit));
    after = encodeConversationCursor(lastRow.time, lastRow.id);
    scannedCount += readCount;
    if (isForEndUser(range) || scannedCount < nextLookupCount) continue;
    nextLookupCount = 4 * scannedCount;
    const maxCount = Math.min(CANDIDATES_PER_SCANNED_TITLE * scannedCount, MAX_TITLE_CANDIDATES);
    const candidates = await findTitleCandidates(db, viewer.userId, foldedTitle, maxCount);
    if (candidates) return selectKeysAmong(range, listMatchingIds(candidates));
  }
}

export async function listConversations(
  db: Database,
  viewer: Viewer,
  filter: ConversationFilter,
  args: ConversationListArgs,
  budget: ReadBudget = UNLIMITED_BUDGET,
): Promise<Page<Conversation>> {
  const limit = resolvePageSize(args.first) + 1;
  const sort = resolveSort(filter, args.orderBy);
  const range = { viewer, filter, sort, after: args.after, limit };
  const keys = await (filter.title ? selectKeysByTitle(db, range) : selectKeys(db, range));
  const rows = await budget.read(
    limit * SHORT_BYTES,
    () =>
      db.query<ShortContentRow<Conversation> & { key: string }>(
        selectRowsByKeys(
          raw('keys.id AS key, size.bytes, content.*'),
          keys,
          sort,
          joinShortContent(CONVERSATION_BYTES, CONVERSATION_COLUMNS),
        ),
      ),
    sumShortBytes,
  );
  const page = truncatePageToBytes(toForwardPage(rows, args));
  if (page.items.every(isShortRow)) return { ...page, items: page.items };
  const items = await Promise.all(
    page.items.map(async (row) => (isShortRow(row) ? row : findConversation(db, viewer, row.key, budget))),
  );
  return { ...page, items: items.filter((conversation) => conversation !== null) };
}
