import DataLoader from 'dataloader';

/** How long a batch waits for the previous one, which may be blocked on a lock or a lost connection. */
const MAX_WAIT_MS = 50;

/** Returns the result of each of `items`, in the same order. */
type RunBatch<Item, Result> = (items: readonly Item[]) => Promise<(Result | Promise<Result>)[]>;

/**
 * Returns a function that adds an item to the next batch. If no batch is running, that one starts at the end of the
 * tick. Otherwise it collects items until the running batch ends, so batches grow with the load and add no delay
 * without it.
 */
export function createBatchQueue<Item, Result>(
  runBatch: RunBatch<Item, Result>,
  maxBatchSize: number,
): (item: Item) => Promise<Result> {
  let runningCount = 0;
  const waitingDispatchers = new Map<() => void, NodeJS.Timeout>();

  function dispatchWaitingBatches(): void {
    for (const [dispatch, timer] of waitingDispatchers) {
      waitingDispatchers.delete(dispatch);
      clearTimeout(timer);
      dispatch();
    }
  }

  function scheduleBatch(dispatch: () => void): void {
    if (runningCount > 0) waitingDispatchers.set(dispatch, setTimeout(dispatchWaitingBatches, MAX_WAIT_MS));
    else queueMicrotask(() => process.nextTick(dispatch));
  }

  const loader = new DataLoader<Item, Result | Promise<Result>>(
    async (items) => {
      runningCount++;
      try {
        return await runBatch(items);
      } finally {
        if (--runningCount === 0) dispatchWaitingBatches();
      }
    },
    { cache: false, maxBatchSize, batchScheduleFn: scheduleBatch },
  );
  return async (item) => loader.load(item);
}
