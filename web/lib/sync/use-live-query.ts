import { useEffect, useState } from 'react';
import type { CombinedError, UseQueryResponse } from 'urql';
import { useChangeListener, useOnReconnect, type Change } from './changes.ts';

/** Changes within this delay are coalesced into one refetch. */
const REFETCH_DELAY_MS = 30;

export interface LiveQuery<Data> {
  /** The last successful result. A failed refetch does not clear it. */
  data: Data | undefined;
  error: CombinedError | undefined;
  refresh: () => void;
}

/**
 * Refetches a generated query hook after each change for which `isAffectedBy` is true. The calling component
 * needs a `key` if the variables can identify a different object.
 */
export function useLiveQuery<Data>(
  [result, reexecute]: UseQueryResponse<Data>,
  isAffectedBy: (change: Change) => boolean = () => false,
): LiveQuery<Data> {
  const [data, setData] = useState(result.data);
  if (result.data && result.data !== data) setData(result.data);

  const [isStale, setStale] = useState(false);
  useChangeListener((change) => {
    if (!change || isAffectedBy(change)) setStale(true);
  });
  useOnReconnect(() => {
    if (result.error) setStale(true);
  });

  // Waits for a pending request: it may predate the change, and urql would deduplicate a second one.
  useEffect(() => {
    if (!isStale || result.fetching) return undefined;
    const timer = setTimeout(() => {
      setStale(false);
      reexecute();
    }, REFETCH_DELAY_MS);
    return () => clearTimeout(timer);
  }, [isStale, result.fetching, reexecute]);

  return { data, error: result.error, refresh: () => setStale(true) };
}
