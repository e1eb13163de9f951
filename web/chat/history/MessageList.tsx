import { ArrowDown } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, type Ref, useImperativeHandle, useLayoutEffect } from 'react';
import { navigate } from 'wouter/use-browser-location';
import type { MessageFieldsFragment } from '../../generated.ts';
import { IconButton } from '../../lib/ui/Button.tsx';
import { MessageRow } from '../message/MessageRow.tsx';
import { useTarget } from './target.ts';
import { useText } from './text.ts';
import type { History } from './use-history.ts';
import { useVirtualList } from './use-virtual-list.ts';
import type { HistoryWindow } from './window.ts';
import './history.css';

/** The next page is requested when the viewport is within this many messages of an end of the window. */
const PREFETCH_THRESHOLD_MESSAGES = 10;

let hadFocus = false;

export interface MessageListHandle {
  showLatest: () => void;
}

interface Props {
  conversationId: string;
  history: History;
  window: HistoryWindow<MessageFieldsFragment>;
  ref: Ref<MessageListHandle>;
}

/** ArrowUp and ArrowDown move the focus between messages. */
function moveFocus(event: KeyboardEvent): void {
  if (!(event.target instanceof HTMLElement) || !event.target.matches('article')) return;
  const row = event.target.parentElement;
  const neighbour = { ArrowUp: row?.previousElementSibling, ArrowDown: row?.nextElementSibling }[event.key];
  const article = neighbour?.querySelector('article');
  if (!article) return;
  event.preventDefault();
  article.focus();
}

export function MessageList({ conversationId, history, window, ref }: Props): ReactNode {
  const text = useText();
  const target = useTarget();
  const { messages, hasNewer } = window;
  const { jump, request, firstVisibleIndexRef } = history;
  const { scrollerRef, sizerRef, listRef, renderedIds, isFollowing, followEnd } = useVirtualList({
    rows: messages,
    canFollow: !hasNewer,
    initialRowId: jump.messageId,
    matchText: jump.messageId === target.messageId ? target.matchText : undefined,
    onVisibleRange(firstIndex, lastIndex) {
      firstVisibleIndexRef.current = firstIndex;
      if (window.olderCursor && firstIndex < PREFETCH_THRESHOLD_MESSAGES) request({ kind: 'older' });
      if (hasNewer && lastIndex >= messages.length - PREFETCH_THRESHOLD_MESSAGES) request({ kind: 'newer' });
    },
  });

  function showLatest(): void {
    if (target.messageId) navigate(location.pathname, { replace: true });
    if (hasNewer || window.through) request({ kind: 'latest' });
    else followEnd();
  }
  useImperativeHandle(ref, () => ({ showLatest }));

  function onKeyDown(event: KeyboardEvent): void {
    const isOnList =
      event.target instanceof HTMLElement && event.target.matches('article, .history-scroller');
    if (!isOnList || !['Home', 'End'].includes(event.key)) return moveFocus(event);
    event.preventDefault();
    scrollerRef.current?.focus();
    if (event.key === 'End') showLatest();
    else request({ kind: 'earliest' });
  }
  // A jump remounts the list, so the focus is restored to the new scroller.
  useLayoutEffect(() => {
    const scroller = scrollerRef.current;
    if (hadFocus) scroller?.focus();
    hadFocus = false;
    return () => {
      hadFocus = document.activeElement === scroller;
      queueMicrotask(() => (hadFocus = false));
    };
  }, [scrollerRef]);

  return (
    <div className="history">
      <div
        ref={scrollerRef}
        className="history-scroller"
        role="region"
        aria-label={text.messages}
        tabIndex={0}
        onKeyDown={onKeyDown}
      >
        <div ref={sizerRef} className="column">
          <div ref={listRef}>
            {messages.map((message, index) => (
              <div key={message.id} className="history-row" data-id={message.id}>
                {renderedIds.has(message.id) && (
                  <MessageRow
                    conversationId={conversationId}
                    message={message}
                    isFirst={!window.olderCursor && index === 0}
                    isLast={!hasNewer && index === messages.length - 1}
                    isTarget={message.id === target.messageId}
                    nextPosition={window.through ? undefined : messages[index + 1]?.position}
                    previewIndex={message.id === target.messageId ? target.swipeIndex : undefined}
                  />
                )}
              </div>
            ))}
          </div>
        </div>
      </div>
      {!isFollowing && (
        <IconButton className="history-latest" icon={ArrowDown} label={text.latest} onClick={showLatest} />
      )}
    </div>
  );
}
