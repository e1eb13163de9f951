// The columns of a segment that are derived from its ancestors. `storage/ancestors.ts` searches a path with them.
import type { SegmentModel } from '../../generated/models.ts';

export type SegmentLinks = Pick<SegmentModel, 'startIndex' | 'jumpId' | 'jumpLength'>;
export type LinkedSegment = Omit<SegmentModel, 'conversationId'>;
export type Segment = Omit<LinkedSegment, keyof SegmentLinks>;

export const ROOT_LINKS: SegmentLinks = { startIndex: 0, jumpId: null, jumpLength: 1 };

/**
 * Adds skew-binary jump pointers (Myers, 1983): if the two jumps above `parent` have equal lengths, the new jump
 * spans both, and otherwise it leads to `parent`. `parentJump` is the segment `parent.jumpId`.
 */
export function linkSegment(
  segment: Segment,
  parent: LinkedSegment | undefined,
  parentJump: SegmentLinks | undefined,
): LinkedSegment {
  if (!parent) return { ...segment, ...ROOT_LINKS };
  const startIndex = parent.startIndex + segment.sharedCount;
  return parentJump?.jumpLength === parent.jumpLength
    ? { ...segment, startIndex, jumpId: parentJump.jumpId, jumpLength: 2 * parent.jumpLength + 1 }
    : { ...segment, startIndex, jumpId: parent.id, jumpLength: 1 };
}

/** Links all `segments` of a conversation, and returns them in id order. */
export function linkSegments(segments: Segment[]): LinkedSegment[] {
  const linkedSegments = new Map<number | null | undefined, LinkedSegment>();
  for (const segment of segments.toSorted((a, b) => a.id - b.id)) {
    const parent = linkedSegments.get(segment.parentId);
    if (!parent && segment.parentId !== null)
      throw new Error(`The parent ${segment.parentId} of segment ${segment.id} is missing from segments.`);
    linkedSegments.set(segment.id, linkSegment(segment, parent, linkedSegments.get(parent?.jumpId)));
  }
  return [...linkedSegments.values()];
}

export function hasEqualLinks(a: SegmentLinks, b: SegmentLinks): boolean {
  return a.startIndex === b.startIndex && a.jumpId === b.jumpId && a.jumpLength === b.jumpLength;
}
