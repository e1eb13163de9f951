export const PAGE_SIZE = 30;
export const WINDOW_SIZE = 120;

interface MessageWithCursor {
  id: string;
  cursor: string;
}

export interface Page<Message> {
  nodes: Message[];
  pageInfo: { hasPreviousPage: boolean; hasNextPage: boolean };
  /** True if the jump's target message is not on the active path. */
  isOffActivePath?: boolean;
}

export interface PageArguments {
  first?: number;
  after?: string | null;
  last?: number;
  before?: string;
  around?: string;
  through?: string;
}

export type LoadRequest =
  /** Replaces the window. */
  | { kind: 'latest' | 'earliest' }
  | { kind: 'around'; messageId: string }
  /** Extends the window by a page. `appended` does so only if the window includes the last message. */
  | { kind: 'older' | 'newer' | 'appended' }
  /** Refetches the whole window, or one message in it. */
  | { kind: 'window' }
  | { kind: 'message'; messageId: string };

/** A contiguous range of messages on a conversation's path. */
export interface HistoryWindow<Message> {
  messages: Message[];
  /** The cursor of the message just before the window, or null at the start of the conversation. */
  olderCursor: string | null;
  hasNewer: boolean;
  /** If set, the window shows the path through this message instead of the active path. */
  through?: string;
}

/** Returns the query arguments for `load`, or null if it became unnecessary while queued. */
export function getPageArguments(
  load: LoadRequest,
  window: HistoryWindow<MessageWithCursor> | null,
): PageArguments | null {
  if (load.kind === 'around') return { around: load.messageId, first: PAGE_SIZE + 1 };
  if (load.kind === 'latest' || !window) return { last: PAGE_SIZE };
  const { messages, olderCursor, hasNewer, through } = window;
  const next = { first: PAGE_SIZE, after: messages.at(-1)?.cursor, through };
  switch (load.kind) {
    case 'earliest':
      return { first: PAGE_SIZE, through };
    case 'older':
      return olderCursor ? { last: PAGE_SIZE, before: messages[0]?.cursor, through } : null;
    case 'newer':
      return hasNewer ? next : null;
    case 'appended':
      return hasNewer ? null : next;
    case 'window':
      return { first: Math.min(messages.length, WINDOW_SIZE) + PAGE_SIZE, after: olderCursor, through };
    case 'message':
      return messages.some(({ id }) => id === load.messageId) ? { around: load.messageId, first: 1 } : null;
  }
}

/** Uses the page's first message as `olderCursor`, from which the whole window can be refetched. */
function splitLeadingCursor<Message extends MessageWithCursor>({
  nodes,
  pageInfo,
}: Page<Message>): Pick<HistoryWindow<Message>, 'messages' | 'olderCursor'> {
  const [firstMessage, ...messages] = nodes;
  return firstMessage && pageInfo.hasPreviousPage
    ? { messages, olderCursor: firstMessage.cursor }
    : { messages: nodes, olderCursor: null };
}

export function mergePage<Message extends MessageWithCursor>(
  window: HistoryWindow<Message> | null,
  load: LoadRequest,
  page: Page<Message>,
): HistoryWindow<Message> {
  const end = { hasNewer: page.pageInfo.hasNextPage };
  if (load.kind === 'around')
    return {
      ...splitLeadingCursor(page),
      ...end,
      through: page.isOffActivePath ? load.messageId : undefined,
    };
  if (load.kind === 'latest' || !window) return { ...splitLeadingCursor(page), ...end };
  switch (load.kind) {
    case 'earliest':
      return { ...window, ...splitLeadingCursor(page), ...end };
    case 'older': {
      const { messages, olderCursor } = splitLeadingCursor(page);
      return { ...window, messages: [...messages, ...window.messages], olderCursor };
    }
    case 'newer':
    case 'appended':
      return { ...window, messages: [...window.messages, ...page.nodes], ...end };
    case 'window':
      return { ...window, messages: page.nodes, ...end };
    case 'message':
      return {
        ...window,
        messages: window.messages.map((message) => page.nodes.find(({ id }) => id === message.id) ?? message),
      };
  }
}

/** Truncates `window` to `WINDOW_SIZE` messages, at the end that is farther from `firstVisibleIndex`. */
export function trimWindow<Message extends MessageWithCursor>(
  window: HistoryWindow<Message>,
  firstVisibleIndex: number,
): HistoryWindow<Message> {
  const { messages } = window;
  if (firstVisibleIndex < messages.length / 2) {
    return { ...window, messages: messages.slice(0, WINDOW_SIZE), hasNewer: true };
  }
  const olderCursor = messages.at(-WINDOW_SIZE - 1)?.cursor ?? window.olderCursor;
  return { ...window, messages: messages.slice(-WINDOW_SIZE), olderCursor };
}
