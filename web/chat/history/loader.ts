import {
  getPageArguments,
  trimWindow,
  WINDOW_SIZE,
  mergePage,
  type HistoryWindow,
  type Page,
  type PageArguments,
  type LoadRequest,
} from './window.ts';

/**
 * The loaded window and its queue of loads. Loads run sequentially, and each starts after the change that
 * caused it, so a stale response cannot overwrite a newer one.
 */
export interface LoaderState<Message> {
  window: HistoryWindow<Message> | null;
  /** The last jump. The list remounts when `id` changes. */
  jump: { id: number; messageId?: string };
  running: { id: number; load: LoadRequest; arguments: PageArguments } | null;
  queue: LoadRequest[];
  /** Pauses the queue until a retry. The failed load is first in `queue`. */
  error: Error | null;
  requestCount: number;
}

export type LoaderAction<Message> =
  | { type: 'request'; load: LoadRequest }
  | { type: 'advance'; firstVisibleIndex: number }
  | { type: 'loaded'; page: Page<Message> }
  | { type: 'missing' }
  | { type: 'failed'; error: Error }
  | { type: 'retry' };

export function createLoaderState<Message>(load: LoadRequest): LoaderState<Message> {
  return { window: null, jump: { id: 0 }, running: null, queue: [load], error: null, requestCount: 0 };
}

export function reduceLoaderState<Message extends { id: string; cursor: string }>(
  state: LoaderState<Message>,
  action: LoaderAction<Message>,
): LoaderState<Message> {
  const { running, queue } = state;
  switch (action.type) {
    case 'request': {
      const isQueued = queue.some((load) => JSON.stringify(load) === JSON.stringify(action.load));
      const isPaging =
        running?.load.kind === action.load.kind && ['older', 'newer'].includes(action.load.kind);
      return isQueued || isPaging ? state : { ...state, queue: [...queue, action.load] };
    }
    case 'advance':
      return running || state.error ? state : startNextLoad(state, action.firstVisibleIndex);
    case 'loaded': {
      if (!running) return state;
      const { id, load } = running;
      const window = mergePage(state.window, load, action.page);
      if (window.messages.length === 0 && window.olderCursor) return requeueFirst(state, { kind: 'latest' });
      if (load.kind === 'around')
        return { ...state, window, running: null, jump: { id, messageId: load.messageId } };
      if (load.kind === 'earliest')
        return { ...state, window, running: null, jump: { id, messageId: window.messages[0]?.id } };
      return { ...state, window, running: null, jump: load.kind === 'latest' ? { id } : state.jump };
    }
    case 'missing':
      return requeueFirst(state, { kind: running?.load.kind === 'message' ? 'window' : 'latest' });
    case 'failed':
      return running ? { ...requeueFirst(state, running.load), error: action.error } : state;
    case 'retry':
      return state.error ? { ...state, error: null } : state;
  }
}

function requeueFirst<Message>(state: LoaderState<Message>, load: LoadRequest): LoaderState<Message> {
  return { ...state, running: null, queue: [load, ...state.queue] };
}

function startNextLoad<Message extends { id: string; cursor: string }>(
  state: LoaderState<Message>,
  firstVisibleIndex: number,
): LoaderState<Message> {
  const { window } = state;
  if (window && window.messages.length > WINDOW_SIZE)
    return { ...state, window: trimWindow(window, firstVisibleIndex) };

  const [load, ...queue] = state.queue;
  if (!load) return state;
  const pageArguments = getPageArguments(load, window);
  const id = state.requestCount + 1;
  return {
    ...state,
    queue,
    requestCount: id,
    running: pageArguments && { id, load, arguments: pageArguments },
  };
}
