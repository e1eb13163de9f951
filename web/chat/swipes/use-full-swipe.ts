import { useFullSwipeQuery, type FullSwipeQuery } from '../../generated.ts';
import { useLiveQuery, type LiveQuery } from '../../lib/sync/use-live-query.ts';

/** Returns a live query of a swipe with its parts. `data` is null after the swipe is deleted. */
export function useFullSwipe(
  id: string,
): LiveQuery<Extract<FullSwipeQuery['node'], { __typename: 'Swipe' }> | null> {
  const live = useLiveQuery(useFullSwipeQuery({ variables: { id } }), ({ swipeId }) => swipeId === id);
  return { ...live, data: live.data && (live.data.node?.__typename === 'Swipe' ? live.data.node : null) };
}
