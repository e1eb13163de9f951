export const DONE = { done: true, value: undefined } as const;

/**
 * Returns an iterator whose `return()` calls `close` immediately, even while `next` is pending. An async
 * generator cannot do this: its `return()` waits for the pending `next()`, which for a subscription may
 * never settle.
 */
export function createClosableIterator<Item>(methods: {
  next: () => Promise<IteratorResult<Item>>;
  close: () => typeof DONE | Promise<typeof DONE>;
}): AsyncIterableIterator<Item> {
  const iterator: AsyncIterableIterator<Item> = {
    next: methods.next,
    return: () => Promise.resolve(methods.close()),
    [Symbol.asyncIterator]: () => iterator,
  };
  return iterator;
}
