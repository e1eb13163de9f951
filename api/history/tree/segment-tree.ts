import { createNotFoundError } from '../../lib/errors.ts';
import {
  hasEqualLinks,
  linkSegments,
  ROOT_LINKS,
  type LinkedSegment,
  type Segment,
} from './segment-links.ts';

export type { Segment };

export interface SegmentSummary extends LinkedSegment {
  /** The number of its messages that are on the active path. */
  activeCount: number;
}

/** A message's position in the tree. `ROOT_POSITION` is the parent position of every root message. */
export interface TreePosition {
  segmentId: number | null;
  position: number;
}

export const ROOT_POSITION: TreePosition = { segmentId: null, position: 0 };

/** Returns an empty segment, which the caller must fill. `sharedCount` is the rank of `fork` in its segment. */
export function buildSegment(id: number, fork: TreePosition, sharedCount: number): Segment {
  return {
    id,
    parentId: fork.segmentId,
    forkPosition: fork.position,
    sharedCount,
    messageCount: 0,
    activationSequence: 0,
  };
}

/** The messages of `segment` from `minPosition` on. */
export interface SegmentTail {
  segment: LinkedSegment;
  minPosition: number;
}

/** Consecutive messages that are inserted at their former positions. */
interface InsertedRun extends Pick<Segment, 'messageCount' | 'activationSequence'> {
  /** The position of the first message. */
  position: number;
  parent: TreePosition;
  /** The 1-based index of `parent` in its segment, or 0 for `ROOT_POSITION`. */
  parentRank: number;
  isParentLeaf: boolean;
  /** The children of `parent` that become children of the run, which must then have one message. */
  children: TreePosition[];
}

/**
 * The segments of one conversation, without their messages. It maintains these invariants: a segment forks at
 * a message in its parent segment or at `ROOT_POSITION`; no segment is empty unless it is the only one; and a
 * segment's id is greater than its parent's, and at most the position of its first message.
 */
export class SegmentTree {
  readonly #segments: Map<number, LinkedSegment>;
  readonly changed = new Set<LinkedSegment>();
  readonly removed: Segment[] = [];

  constructor(segments: LinkedSegment[]) {
    this.#segments = new Map(segments.map((segment) => [segment.id, segment]));
  }

  /**
   * Throws `NOT_FOUND` for an unknown `id`: readers hold no lock, so a branch can be deleted between two
   * queries.
   */
  get(id: number): LinkedSegment {
    const segment = this.#segments.get(id);
    if (!segment) throw createNotFoundError('branch');
    return segment;
  }

  /** Yields the segments of the path that ends with `leafId`, leaf first. */
  *#iteratePath(leafId: number): Generator<Segment> {
    for (let id: number | null = leafId; id !== null; id = this.get(id).parentId) yield this.get(id);
  }

  #groupByParent(): Map<number | null, LinkedSegment[]> {
    return Map.groupBy(this.#segments.values(), ({ parentId }) => parentId);
  }

  /**
   * Lists segments depth first, latest fork first, so that the tree can be drawn in rows without crossing
   * lines.
   */
  listDepthFirst(activeId: number): SegmentSummary[] {
    const activeCounts = new Map<number | null, number>([[activeId, this.get(activeId).messageCount]]);
    for (const { parentId, sharedCount } of this.#iteratePath(activeId))
      activeCounts.set(parentId, sharedCount);

    const children = this.#groupByParent();
    const stack: SegmentSummary[] = [];
    const addChildren = (parentId: number | null): void => {
      const childSegments = (children.get(parentId) ?? []).sort(
        (a, b) => a.forkPosition - b.forkPosition || b.id - a.id,
      );
      for (const child of childSegments)
        stack.push({ ...child, activeCount: activeCounts.get(child.id) ?? 0 });
    };
    const summaries: SegmentSummary[] = [];
    addChildren(null);
    for (let next = stack.pop(); next; next = stack.pop()) {
      summaries.push(next);
      addChildren(next.id);
    }
    return summaries;
  }

  /** Lists every segment on a path through `target`, starting with its own. Parents precede children. */
  listSegmentsThrough(target: TreePosition): LinkedSegment[] {
    const children = this.#groupByParent();
    const foundSegments = (children.get(target.segmentId) ?? []).filter(
      (child) => child.forkPosition >= target.position,
    );
    for (const segment of foundSegments)
      for (const child of children.get(segment.id) ?? []) foundSegments.push(child);
    return target.segmentId === null ? foundSegments : [this.get(target.segmentId), ...foundSegments];
  }

  /** Lists the messages that are not on the path that ends with `leafId`. Parents precede children. */
  listInactiveTails(leafId: number): SegmentTail[] {
    const activeChildren = new Map(this.#iteratePath(leafId).map((segment) => [segment.parentId, segment]));
    return this.listSegmentsThrough(ROOT_POSITION).flatMap((segment) => {
      const { sharedCount = 0, forkPosition = 0 } = activeChildren.get(segment.id) ?? {};
      const isActive = segment.id === leafId || sharedCount === segment.messageCount;
      return isActive ? [] : { segment, minPosition: forkPosition + 1 };
    });
  }

  /** Lists the last segment of each path through `target`: those whose last message has no child. */
  listLeavesThrough(target: TreePosition): LinkedSegment[] {
    const segments = this.listSegmentsThrough(target);
    const nonLeafIds = new Set(
      segments.flatMap(({ parentId, sharedCount }) =>
        parentId !== null && sharedCount === this.#segments.get(parentId)?.messageCount ? [parentId] : [],
      ),
    );
    return segments.filter(({ id }) => !nonLeafIds.has(id));
  }

  /** Returns the most recently active leaf through `target`. This determines each fork's preferred child. */
  findLastActiveLeaf(target: TreePosition, activeId: number): LinkedSegment {
    const leaves = this.listLeavesThrough(target);
    const activeLeaf = leaves.find(({ id }) => id === activeId);
    return (
      activeLeaf ??
      leaves.reduce((best, leaf) =>
        (leaf.activationSequence - best.activationSequence || leaf.id - best.id) > 0 ? leaf : best,
      )
    );
  }

  /**
   * Runs `prune`, which removes descendants of `target`, and returns the active leaf. If the most recently
   * active leaf through `target` is removed, the next most recent inherits its `activationSequence`, so earlier forks
   * keep their preferred child.
   */
  async pruneAfter(
    target: TreePosition,
    activeId: number,
    prune: () => void | Promise<void>,
  ): Promise<LinkedSegment> {
    const { id, activationSequence } = this.findLastActiveLeaf(target, activeId);
    await prune();
    const successor = this.findLastActiveLeaf(target, id);
    this.#updateSegment(successor, { activationSequence });
    return id === activeId ? successor : this.get(activeId);
  }

  /** Recomputes the `SegmentLinks` of every segment, which the other methods leave stale. */
  relink(): void {
    for (const linked of linkSegments([...this.#segments.values()]))
      if (!hasEqualLinks(linked, this.get(linked.id))) this.#updateSegment(this.get(linked.id), linked);
  }

  #add(id: number, fork: TreePosition, sharedCount: number): LinkedSegment {
    if (this.#segments.has(id)) throw new Error(`Segment ${id} already exists.`);
    const segment = { ...buildSegment(id, fork, sharedCount), ...ROOT_LINKS };
    this.#segments.set(id, segment);
    this.changed.add(segment);
    return segment;
  }

  /** Removes one message. Its children, on every branch, become children of `parent`. */
  removeMessage({ segmentId, position }: TreePosition, parent: TreePosition): void {
    const segment = this.get(segmentId!);
    for (const child of this.#groupByParent().get(segment.id) ?? []) {
      if (child.forkPosition < position) continue;
      this.#updateSegment(child, { sharedCount: child.sharedCount - 1 });
      if (child.forkPosition > position) continue;
      this.#updateSegment(child, { parentId: parent.segmentId, forkPosition: parent.position });
      if (parent.segmentId !== segment.id) this.#updateSegment(child, { sharedCount: segment.sharedCount });
    }
    this.truncateSegment(segment, 1);
  }

  /** Removes `count` messages from `segment`. No other segment may fork at one of them. */
  truncateSegment(segment: LinkedSegment, count: number): void {
    this.#updateSegment(segment, { messageCount: segment.messageCount - count });
    if (segment.messageCount > 0 || (this.#segments.size === 1 && segment.id === 0)) return;
    this.#segments.delete(segment.id);
    this.changed.delete(segment);
    this.removed.push(segment);
    // An empty conversation has segment 0, which leaves every other id available to `insertRun`.
    if (this.#segments.size === 0) this.#add(0, ROOT_POSITION, 0);
  }

  /** Reverses `removeMessage` or `truncateSegment`. Returns the segment that contains `run`. */
  insertRun(run: InsertedRun): LinkedSegment {
    const { position, parent, parentRank, messageCount } = run;
    const childSegments = run.children
      .map(({ segmentId }) => this.get(segmentId!))
      .sort((a, b) => a.id - b.id);
    const segment = run.isParentLeaf
      ? this.get(parent.segmentId ?? this.#segments.keys().next().value!)
      : (childSegments.find(({ id }) => id <= position) ?? this.#add(position, parent, parentRank));
    for (const child of this.#groupByParent().get(segment.id) ?? [])
      if (child.forkPosition > position)
        this.#updateSegment(child, { sharedCount: child.sharedCount + messageCount });
    const sharedCount = segment.id === parent.segmentId ? parentRank + 1 : 1;
    for (const child of childSegments)
      if (child !== segment)
        this.#updateSegment(child, { parentId: segment.id, forkPosition: position, sharedCount });
    this.#updateSegment(segment, { messageCount: segment.messageCount + messageCount });
    if (childSegments.length === 0) this.#restoreActivation(segment, run.activationSequence);
    return segment;
  }

  /** Ranks `leaf` above the segment that inherited its `activationSequence` in `pruneAfter`. */
  #restoreActivation(leaf: LinkedSegment, activationSequence: number): void {
    if (leaf.activationSequence > activationSequence) return;
    for (const segment of this.#segments.values())
      if (segment.activationSequence === activationSequence)
        this.#updateSegment(segment, { activationSequence: activationSequence - 1 });
    this.#updateSegment(leaf, { activationSequence });
  }

  #updateSegment(segment: LinkedSegment, values: Partial<Segment>): void {
    this.changed.add(Object.assign(segment, values));
  }
}
