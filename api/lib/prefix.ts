// Prefixes of a list whose total cost is within a limit.

/** Returns the length of the longest prefix of `items` whose total cost is at most `limit`. */
export function countWithinLimit<Item>(
  items: Item[],
  limit: number,
  getCost: (item: Item) => number,
): number {
  let totalCost = 0;
  const overflowIndex = items.findIndex((item) => (totalCost += getCost(item)) > limit);
  return overflowIndex === -1 ? items.length : overflowIndex;
}

/** Returns the longest prefix of `items` within `maxBytes`, but at least one item. */
export function takeWithinBytes<Item extends { bytes: number }>(items: Item[], maxBytes: number): Item[] {
  const count = countWithinLimit(items, maxBytes, ({ bytes }) => bytes);
  return items.slice(0, Math.max(count, 1));
}

/** Splits `items` into consecutive groups, each within `maxBytes` or of one item. */
export function groupByBytes<Item extends { bytes: number }>(items: Item[], maxBytes: number): Item[][] {
  const groups: Item[][] = [];
  for (const remaining = items.slice(); remaining.length > 0;)
    groups.push(remaining.splice(0, takeWithinBytes(remaining, maxBytes).length));
  return groups;
}
