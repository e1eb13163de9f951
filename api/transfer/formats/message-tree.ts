import type { PortableMessage, TreeLink, TreeMessage } from '../../domain/conversation-tree.ts';
import { mapInTimeSlices } from '../../lib/time-slice.ts';
import type { ParseContext } from './format.ts';

export interface SourceNode<Value> {
  id: string | undefined;
  /** Undefined for a root. */
  parentId: string | undefined;
  /** Undefined for a hidden node. Its children are attached to its parent. */
  value: Value | undefined;
}

export type Linked<Value> = Value & TreeLink;

interface NodeOrder {
  /** The indexes of the nodes, starting with the `detachedCount` detached ones. */
  indexes: number[];
  detachedCount: number;
  /** For each node, the index of its parent, or -1. */
  parents: Int32Array;
}

/**
 * Orders `nodes` depth-first, preserving the order of siblings. A node that has a missing parent or is in a
 * cycle becomes a root, and is detached with its descendants.
 */
function orderNodes<Value>(nodes: SourceNode<Value>[]): NodeOrder {
  const indexesById = new Map(nodes.values().map(({ id }, index) => [id, index]));
  const createIndexArray = (): Int32Array => new Int32Array(nodes.length).fill(-1);
  const [parents, lastChildren, previousSiblings] = [
    createIndexArray(),
    createIndexArray(),
    createIndexArray(),
  ];
  const [roots, orphans]: [number[], number[]] = [[], []];
  nodes.forEach(({ parentId }, index) => {
    const parent = indexesById.get(parentId);
    if (parentId === undefined) roots.push(index);
    else if (parent === undefined) orphans.push(index);
    else {
      parents[index] = parent;
      previousSiblings[index] = lastChildren[parent]!;
      lastChildren[parent] = index;
    }
  });

  const isVisited = new Uint8Array(nodes.length);
  function traverseNodes(starts: Iterable<number>): number[] {
    const indexes: number[] = [];
    for (const start of starts) {
      if (isVisited[start]) continue;
      parents[start] = -1;
      const stack = [start];
      for (let index = stack.pop(); index !== undefined; index = stack.pop()) {
        isVisited[index] = 1;
        indexes.push(index);
        for (let child = lastChildren[index]!; child >= 0; child = previousSiblings[child]!)
          if (!isVisited[child]) stack.push(child);
      }
    }
    return indexes;
  }
  const rootedIndexes = traverseNodes(roots);
  const detachedIndexes = traverseNodes(orphans).concat(traverseNodes(nodes.keys()));
  return { indexes: detachedIndexes.concat(rootedIndexes), detachedCount: detachedIndexes.length, parents };
}

/**
 * Builds a tree from the parent links of `nodes`, modifying their values in place. With `active`, each fork
 * prefers the branch that contains that node or, failing that, the newest message. Detached nodes rank last.
 */
export async function buildMessageTree<Value extends object & { createdAt?: Date }>(
  nodes: SourceNode<Value>[],
  context: ParseContext,
  active?: { id: string | undefined },
): Promise<Linked<Value>[]> {
  const { indexes, detachedCount, parents } = orderNodes(nodes);
  const linkedMessages: Linked<Value>[] = [];
  const ranks: number[] = [];
  const outputIndexes = nodes.map((): number | null => null);
  await mapInTimeSlices(indexes, (index, visitIndex) => {
    const { id, value } = nodes[index]!;
    const parent = outputIndexes[parents[index]!] ?? null;
    if (value) {
      linkedMessages.push(Object.assign(value, { parent }));
      ranks.push(
        (value.createdAt?.getTime() ?? 0) - (visitIndex < detachedCount ? Number.MAX_SAFE_INTEGER : 0),
      );
    }
    const outputIndex = (outputIndexes[index] = value ? linkedMessages.length - 1 : parent);
    if (id !== undefined && id === active?.id && outputIndex !== null) ranks[outputIndex] = Infinity;
  });
  if (detachedCount > 0)
    context.warn(
      'Some messages have a parent that is not in the file. They were imported as separate branches.',
    );
  if (active) preferHighestRanked(linkedMessages, ranks);
  return linkedMessages;
}

function preferHighestRanked(linked: Linked<object>[], ranks: number[]): void {
  const bestChildren = new Map<number | null, number>();
  for (let index = linked.length - 1; index >= 0; index--) {
    const { parent } = linked[index]!;
    const bestChild = bestChildren.get(parent);
    if (bestChild === undefined || ranks[index]! > ranks[bestChild]!) bestChildren.set(parent, index);
    if (parent !== null) ranks[parent] = Math.max(ranks[parent]!, ranks[index]!);
  }
  for (const index of bestChildren.values()) linked[index]!.preferred = true;
}

export function buildLinearTree(messages: PortableMessage[]): Promise<TreeMessage[]> {
  return mapInTimeSlices(messages, (message, index) =>
    Object.assign(message, { parent: index === 0 ? null : index - 1 }),
  );
}

export function sortOldestFirst<Value extends { createdAt?: Date }>(
  nodes: SourceNode<Value>[],
): SourceNode<Value>[] {
  const getTimestamp = ({ value }: SourceNode<Value>): number => value?.createdAt?.getTime() ?? 0;
  return nodes.toSorted((a, b) => getTimestamp(a) - getTimestamp(b));
}
