import { type KeyboardEvent, type TouchEvent, useEffect, useEffectEvent, useRef, useState } from 'react';
import { useSwipeAtQuery, type MessageFieldsFragment, type SwipeFieldsFragment } from '../../generated.ts';
import { handleMutationResult } from '../../lib/ui/Toasts.tsx';
import type { MessageActions } from './use-actions.ts';

const MIN_SWIPE_DISTANCE_PX = 60;

export function useSwipeAt(
  messageId: string,
  index: number | undefined,
): { swipe?: SwipeFieldsFragment | null; error?: Error } {
  const [{ data, error, fetching }] = useSwipeAtQuery({
    variables: { messageId, index: index ?? 0 },
    pause: index === undefined,
  });
  if (index === undefined || fetching) return {};
  return { swipe: data && (data.node?.__typename === 'Message' ? data.node.swipe : null), error };
}

export interface Swiping {
  /** The optimistic swipe index, so that rapid steps accumulate. */
  index: number;
  step: (delta: number) => void;
  gestures: {
    onKeyDown: (event: KeyboardEvent) => void;
    onTouchStart: (event: TouchEvent) => void;
    onTouchEnd: (event: TouchEvent) => void;
  };
}

export function useSwiping(message: MessageFieldsFragment, actions: MessageActions): Swiping {
  const [pendingSelection, setPendingSelection] = useState<{ index: number; isStored?: boolean }>();
  const [previousMessage, setPreviousMessage] = useState(message);
  if (previousMessage !== message) {
    setPreviousMessage(message);
    if (pendingSelection?.isStored || pendingSelection?.index === message.selectedSwipe.index)
      setPendingSelection(undefined);
  }
  const index = pendingSelection?.index ?? message.selectedSwipe.index;
  const { swipe, error } = useSwipeAt(message.id, pendingSelection?.index);

  const commitSelection = useEffectEvent(() => {
    const selection = swipe ? actions.selectSwipe(swipe.id) : Promise.resolve({ error });
    handleMutationResult(selection);
    void selection.then((result) => {
      const stored = swipe && !result.error ? { index, isStored: true } : undefined;
      setPendingSelection((current) => (current === pendingSelection ? stored : current));
    });
  });
  useEffect(() => {
    if (swipe !== undefined || error) commitSelection();
  }, [swipe, error]);

  function stepSwipe(delta: number): void {
    if (index + delta >= 0 && index + delta < message.swipeCount)
      setPendingSelection({ index: index + delta });
  }

  const touchStart = useRef<{ clientX: number; clientY: number }>(undefined);
  return {
    index,
    step: stepSwipe,
    gestures: {
      onKeyDown(event) {
        const delta = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
        if (delta && !event.altKey && !event.shiftKey && !event.metaKey && isSwipeTarget(event))
          stepSwipe(delta);
      },
      onTouchStart(event) {
        touchStart.current =
          event.touches.length === 1 && isSwipeTarget(event) ? event.touches[0] : undefined;
      },
      onTouchEnd({ changedTouches: { 0: end } }) {
        if (!touchStart.current || !end || !getSelection()?.isCollapsed) return;
        const [deltaX, deltaY] = [
          end.clientX - touchStart.current.clientX,
          end.clientY - touchStart.current.clientY,
        ];
        if (Math.abs(deltaX) > Math.max(MIN_SWIPE_DISTANCE_PX, 2 * Math.abs(deltaY)))
          stepSwipe(-Math.sign(deltaX));
      },
    },
  };
}

/**
 * Returns false in text fields, horizontal scrollers, the branch pager and portals, which handle horizontal
 * input themselves.
 */
function isSwipeTarget({ target, currentTarget }: KeyboardEvent | TouchEvent): boolean {
  return (
    target instanceof Element &&
    currentTarget.contains(target) &&
    !target.closest('textarea, input, .markdown [tabindex], .branch-pager')
  );
}
