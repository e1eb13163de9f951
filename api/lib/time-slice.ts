import { setImmediate } from 'node:timers/promises';

const TIME_SLICE_MS = 10;

/** Resolves after pending I/O callbacks have run. Use it between steps whose cost is already bounded. */
export function yieldToEventLoop(): Promise<void> {
  return setImmediate();
}

/** Lets long synchronous work yield to the event loop, so that it does not delay other requests. */
export class TimeSlice {
  #startedAt = performance.now();

  get isExpired(): boolean {
    return performance.now() - this.#startedAt >= TIME_SLICE_MS;
  }

  async yieldToEventLoop(): Promise<void> {
    await yieldToEventLoop();
    this.#startedAt = performance.now();
  }
}

export async function mapInTimeSlices<Item, Result>(
  items: Iterable<Item>,
  mapItem: (item: Item, index: number) => Result,
): Promise<Result[]> {
  const results: Result[] = [];
  const timeSlice = new TimeSlice();
  for (const item of items) {
    results.push(mapItem(item, results.length));
    if (timeSlice.isExpired) await timeSlice.yieldToEventLoop();
  }
  return results;
}
