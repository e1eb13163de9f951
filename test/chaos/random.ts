import { hash } from 'node:crypto';

export type Random = ReturnType<typeof createRandom>;

/** Creates a deterministic random number generator from `seed`. */
export function createRandom(seed: string) {
  let drawCount = 0;
  const drawIntegerBelow = (limit: number) =>
    hash('sha256', `${seed} ${drawCount++}`, 'buffer').readUInt32BE() % limit;
  return {
    below: drawIntegerBelow,
    between: (min: number, max: number) => min + drawIntegerBelow(max - min + 1),
    pick: <Item>(items: readonly Item[]) => items[drawIntegerBelow(items.length)]!,
    /** Derives an independent generator for a concurrent task. */
    fork: (name: string | number) => createRandom(`${seed}/${name}`),
  };
}
