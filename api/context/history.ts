import type { Database } from '../db/database.ts';
import type { Conversation, Message } from '../domain/records.ts';
import { packParts } from '../domain/swipe-content.ts';
import { MAX_POSITION } from '../history/index.ts';
import type { TokenBudget } from './budget.ts';
import { countMessageTokens, type CountedMessage } from './token-counts.ts';
import { planMessage, sumWeights } from './message-plan.ts';
import { readContextRows, readOlderRows, type ContextRows } from './reads.ts';
import type { Checkpoint, ContextRow, PathSpan } from './records.ts';
import { readTurnContext } from './turn-context.ts';

/** The part of a path that one request can use. The lists are newest first. */
export interface ContextHistory {
  span: PathSpan;
  checkpoint: Checkpoint | null;
  pinned: CountedMessage[];
  /** Messages that the checkpoint covers and lists in `keptIds`. */
  kept: CountedMessage[];
  recent: CountedMessage[];
  /** True if the read stopped at the budget, before reaching the checkpoint or the first message. */
  hasMore: boolean;
  /** The turn context of the message being answered, as it is sent. */
  turnContext: string | null;
}

/** Returns the span before `message`, or the whole active path if it is omitted. */
export function getPathSpan({ id, leafId }: Conversation, message?: Message): PathSpan {
  return {
    conversationId: id,
    leafId: message?.segmentId ?? leafId,
    before: message?.position ?? MAX_POSITION,
  };
}

/** Returns the rows that `readContextRows` would read for `message` alone, if it is plain text within the row limit. */
function toContextRows(message: Message, budget: TokenBudget): ContextRows | undefined {
  const { id, segmentId, position, role, name, pinned, selectedSwipe } = message;
  const { text, layout, bytes } = packParts(selectedSwipe.parts);
  if (layout !== null || bytes > budget.maxRowBytes) return undefined;
  const row: ContextRow = {
    id,
    segmentId,
    position,
    role,
    name,
    pinned,
    swipeId: selectedSwipe.id,
    text,
    layout,
    bytes,
    hasTurnContext: false,
    streaming: false,
    tokens: null,
    prunedTokens: null,
    cumulativeWeight: 0,
  };
  return { checkpoint: null, retained: [], recent: [row] };
}

/** `onlyMessage` saves the read, if `span` consists of that new message, which has no turn context. */
export async function readContextHistory(
  db: Database,
  ownerId: string,
  span: PathSpan,
  budget: TokenBudget,
  onlyMessage?: Message,
): Promise<ContextHistory> {
  const initialRows =
    (onlyMessage && toContextRows(onlyMessage, budget)) ?? (await readContextRows(db, span, budget));
  const { checkpoint } = initialRows;
  const retainedMessages = await countMessageTokens(db, ownerId, initialRows.retained, budget);
  const history: ContextHistory = {
    span,
    checkpoint,
    pinned: retainedMessages.filter(({ row }) => row.pinned),
    kept: retainedMessages.filter(({ row }) => !row.pinned),
    recent: [],
    hasMore: false,
    turnContext: null,
  };
  for (let rows = initialRows.recent, limit = budget.tokens; ;) {
    const messages = await countMessageTokens(db, ownerId, rows, budget);
    const lastRow = rows.at(-1);
    history.recent = history.recent.concat(messages);
    history.hasMore = (lastRow?.cumulativeWeight ?? 0) > limit;
    limit -= sumWeights(messages.map((message) => planMessage(message, budget, true)));
    if (!lastRow || !history.hasMore || limit < 0) break;
    rows = await readOlderRows(
      db,
      { ...span, before: lastRow.position },
      checkpoint?.position ?? 0,
      budget,
      limit,
    );
  }
  const historyRows = listHistoryMessages(history).map(({ row }) => row);
  return { ...history, turnContext: await readTurnContext(db, span, historyRows, checkpoint?.position) };
}

export function listHistoryMessages({ pinned, kept, recent }: ContextHistory): CountedMessage[] {
  return [...pinned, ...kept, ...recent];
}
