import type { TreeLinks } from '../../domain/conversation-tree.ts';
import type { Segment } from '../tree/segment-tree.ts';

export interface MessageLocation {
  segmentId: number;
  position: number;
  branchIndex: number;
  branchCount: number;
}

/**
 * Splits a tree into segments. Each segment follows the preferred child at every fork, so the active path
 * is exactly segment 0. A segment gets a higher `activationSequence` than its child segments, which preserves those
 * preferences.
 */
export function computeTreeLayout({ parents, isPreferred }: TreeLinks): {
  segments: Segment[];
  getLocation: (index: number) => MessageLocation;
} {
  const rootSegment: Segment = {
    id: 0,
    parentId: null,
    forkPosition: 0,
    sharedCount: 0,
    messageCount: 0,
    activationSequence: 0,
  };
  const segments = [rootSegment];
  const segmentIndexes = new Int32Array(parents.length);
  const ranks = new Int32Array(parents.length);
  const branchIndexes = new Int32Array(parents.length);
  /** Indexed by the parent's position, which is 0 for the root. */
  const childCounts = new Int32Array(parents.length + 1);

  parents.forEach((parent, index) => {
    let segmentIndex = segmentIndexes[parent] ?? 0;
    if (!isPreferred[index]) {
      const fork =
        parent < 0
          ? {}
          : { parentId: segments[segmentIndex]!.id, forkPosition: parent + 1, sharedCount: ranks[parent]! };
      segmentIndex = segments.push({ ...rootSegment, ...fork, id: index + 1, messageCount: 0 }) - 1;
    }
    segmentIndexes[index] = segmentIndex;
    ranks[index] = ++segments[segmentIndex]!.messageCount;
    branchIndexes[index] = childCounts[parent + 1]!++;
  });

  segments.forEach((segment, index) => (segment.activationSequence = segments.length - index));
  return {
    segments,
    getLocation: (index) => ({
      segmentId: segments[segmentIndexes[index]!]!.id,
      position: index + 1,
      branchIndex: branchIndexes[index]!,
      branchCount: childCounts[parents[index]! + 1]!,
    }),
  };
}
