import type { ReactNode } from 'react';
import type { BranchFieldsFragment } from '../../generated.ts';

/** The SVG's `viewBox` is `WIDTH` wide and `ROW_HEIGHT` high per branch. It is scaled to its container. */
const WIDTH = 100;
const ROW_HEIGHT = 40;

/** Draws each branch as a horizontal line in its row, connected to its parent at the fork. */
export function BranchGraph({ branches }: { branches: BranchFieldsFragment[] }): ReactNode {
  // Only forks and branch ends get a column, so adjacent forks stay distinct in a long conversation.
  const boundaries = [
    ...new Set(branches.flatMap(({ startIndex, messageCount }) => [startIndex, startIndex + messageCount])),
  ].sort((a, b) => a - b);
  const columnWidth = WIDTH / (boundaries.length - 1);
  const columns = new Map(boundaries.map((boundary, rank) => [boundary, rank * columnWidth]));
  const rows = new Map<number | null, number>(
    branches.map(({ number }, row) => [number, (row + 0.5) * ROW_HEIGHT]),
  );

  function buildBranchPath(
    { number, parentNumber, startIndex }: BranchFieldsFragment,
    count: number,
  ): string {
    const [x, y] = [columns.get(startIndex)!, rows.get(number)!];
    const top = rows.get(parentNumber) ?? ROW_HEIGHT / 2;
    const curve =
      top < y
        ? `V${y - ROW_HEIGHT / 4}q0 ${ROW_HEIGHT / 4} ${Math.min(columnWidth, 10)} ${ROW_HEIGHT / 4}`
        : '';
    // The active path can end at a fork whose branch is on a page that is not loaded yet.
    const end = boundaries.findLast((boundary) => boundary <= startIndex + count)!;
    return `M${x} ${top}${curve}${end > startIndex ? `H${columns.get(end)}` : ''}`;
  }
  const buildDotPath = ({ number }: BranchFieldsFragment, boundary: number): string =>
    `M${columns.get(boundary)} ${rows.get(number)}h0`;
  const buildEndpointPaths = (subset: BranchFieldsFragment[]): string =>
    subset.map((branch) => buildDotPath(branch, branch.startIndex + branch.messageCount)).join('');
  const activeBranches = branches.filter(({ activeCount }) => activeCount > 0);

  return (
    <svg
      className="branch-graph"
      viewBox={`0 0 ${WIDTH} ${branches.length * ROW_HEIGHT}`}
      preserveAspectRatio="none"
      aria-hidden
    >
      <path d={branches.map((branch) => buildBranchPath(branch, branch.messageCount)).join('')} />
      <path
        className="active"
        d={activeBranches.map((branch) => buildBranchPath(branch, branch.activeCount)).join('')}
      />
      <path className="endpoints" d={buildEndpointPaths(branches)} />
      <path
        className="endpoints active"
        d={buildEndpointPaths(activeBranches.filter((branch) => branch.activeCount === branch.messageCount))}
      />
    </svg>
  );
}
