import { useDeferredValue, useEffect, useEffectEvent, useMemo, useState } from 'react';
import {
  useReplyStreamSubscription,
  type PartFieldsFragment,
  type SwipeFieldsFragment,
} from '../../generated.ts';
import { getPartsUpToCursor, applyReplyEvent, appendPartsAfterCursor } from './live-parts.ts';

interface StreamState {
  baseSwipe: SwipeFieldsFragment;
  parts: PartFieldsFragment[];
  hasEnded: boolean;
}

/**
 * Returns the parts of `swipe`, updated while it streams. The calling component must be keyed by the swipe's
 * id.
 */
export function useLiveParts(swipe: SwipeFieldsFragment, onEnded: () => void): PartFieldsFragment[] {
  const [baseSwipe, setBaseSwipe] = useState(swipe);
  const [{ data }] = useReplyStreamSubscription(
    {
      variables: { swipeId: baseSwipe.id, after: baseSwipe.cursor },
      pause: baseSwipe.status !== 'STREAMING',
      context: useMemo(() => ({ baseSwipe }), [baseSwipe]),
    },
    (streamed: StreamState | undefined, { replyStream: event }): StreamState => ({
      baseSwipe,
      parts: applyReplyEvent(
        streamed?.baseSwipe === baseSwipe ? streamed.parts : getPartsUpToCursor(baseSwipe.parts),
        event,
      ),
      hasEnded: event.__typename === 'ReplyEnded',
    }),
  );
  // urql unsubscribes in an effect, so a late event can be applied to a `baseSwipe` that already contains it.
  const streamed = baseSwipe.status === 'STREAMING' && data?.baseSwipe === baseSwipe ? data : undefined;
  const hasEnded = streamed?.hasEnded ?? false;

  // The stream is ahead of any refetched `swipe`, so it is used until either reports that the reply has
  // ended.
  const isStreaming = baseSwipe.status === 'STREAMING' && swipe.status === 'STREAMING' && !hasEnded;
  // A `swipe` that was fetched before the stream ended lacks the later text, so only a new one is adopted.
  const [previousSwipe, setPreviousSwipe] = useState(swipe);
  if (swipe !== previousSwipe) {
    setPreviousSwipe(swipe);
    if (!isStreaming) setBaseSwipe(swipe);
  }

  const handleEnded = useEffectEvent(onEnded);
  useEffect(() => {
    if (hasEnded) handleEnded();
  }, [hasEnded]);

  const parts = useMemo(
    () => (streamed ? appendPartsAfterCursor(streamed.parts, swipe.parts) : baseSwipe.parts),
    [streamed, swipe, baseSwipe],
  );
  // Deferred, so that input and scrolling take priority over rendering, and a burst of tokens renders once.
  return useDeferredValue(parts);
}
