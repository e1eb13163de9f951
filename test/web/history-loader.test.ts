import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createLoaderState, reduceLoaderState, type LoaderState } from '../../web/chat/history/loader.ts';
import { WINDOW_SIZE, type PageArguments, type LoadRequest } from '../../web/chat/history/window.ts';

type Message = { id: string; cursor: string };

function readPage(path: number[], { first = 0, after, last, before, around }: PageArguments) {
  let start = path.filter((position) => position <= Number(after ?? -1)).length;
  if (around) start = Math.max(0, path.indexOf(Number(around)) - Math.floor(first / 2));
  let end = start + first;
  if (last) {
    end = path.filter((position) => position < Number(before ?? Infinity)).length;
    start = Math.max(0, end - last);
  }
  const nodes = path
    .slice(start, end)
    .map((position) => ({ id: String(position), cursor: String(position) }));
  return { nodes, pageInfo: { hasPreviousPage: start > 0, hasNextPage: end < path.length } };
}

const stepArbitrary = fc.tuple(
  fc.constantFrom('older', 'newer', 'around', 'append', 'delete', 'truncate', 'complete', 'complete', 'fail'),
  fc.nat(400),
);

test('the window converges to a contiguous, bounded range of the history under concurrent changes', async () => {
  await fc.assert(
    fc.property(fc.nat(400), fc.array(stepArbitrary, { maxLength: 60, size: 'max' }), (length, steps) => {
      let path = Array.from({ length }, (_, position) => position);
      let nextPosition = length;
      let state: LoaderState<Message> = createLoaderState({ kind: 'latest' });
      let pathAtRequest = path;
      const requestLoad = (load: LoadRequest) =>
        (state = reduceLoaderState(state, { type: 'request', load }));

      /** Completes the running load with the path from the time of its request, and starts the next. */
      function completeLoad(firstVisibleIndex: number) {
        const args = state.running?.arguments;
        if (args?.around && !pathAtRequest.includes(Number(args.around)))
          state = reduceLoaderState(state, { type: 'missing' });
        else if (args)
          state = reduceLoaderState(state, { type: 'loaded', page: readPage(pathAtRequest, args) });
        state = reduceLoaderState(reduceLoaderState(state, { type: 'retry' }), {
          type: 'advance',
          firstVisibleIndex,
        });
        pathAtRequest = path;
      }

      for (const [kind, number] of steps) {
        if (kind === 'complete') completeLoad(number % WINDOW_SIZE);
        else if (kind === 'fail')
          state = reduceLoaderState(state, { type: 'failed', error: new Error('offline') });
        else if (kind === 'older' || kind === 'newer') requestLoad({ kind });
        else if (kind === 'around') requestLoad({ kind, messageId: String(number) });
        else if (kind === 'append') {
          path = [...path, ...Array.from({ length: number % 50 }, () => nextPosition++)];
          requestLoad({ kind: 'appended' });
        } else {
          path = kind === 'truncate' ? path.slice(0, number) : path.toSpliced(-1 - (number % 40), 1);
          requestLoad({ kind: 'window' });
        }
      }
      while (state.running || state.queue.length > 0) completeLoad(0);
      completeLoad(0);

      const { messages, olderCursor, hasNewer } = state.window!;
      const windowPositions = messages.map(({ id }) => Number(id));
      const rest = path.filter((position) => position > Number(olderCursor ?? -1));
      expect(windowPositions).toEqual(hasNewer ? rest.slice(0, windowPositions.length) : rest);
      expect(windowPositions.length).toBeLessThanOrEqual(WINDOW_SIZE);
      expect(windowPositions.length > 0).toBe(path.length > 0);
    }),
    { seed: 11, numRuns: 500 },
  );
});
