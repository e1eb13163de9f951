import type { UsageFiguresFragment } from '../../generated.ts';

export function countEstimatedTokens(
  total: Pick<UsageFiguresFragment, 'estimatedInputTokens' | 'estimatedOutputTokens'>,
): number {
  return total.estimatedInputTokens + total.estimatedOutputTokens;
}

/** Prefixes the formatted `figure` with ≈ if it is based on any estimated tokens. */
export function markEstimate(figure: string, estimatedTokenCount: number): string {
  return estimatedTokenCount > 0 ? `≈ ${figure}` : figure;
}

/** Marks `formattedCost` as an estimate, unless `total` has no cost. */
export function markCostEstimate(formattedCost: string, total: UsageFiguresFragment): string {
  return total.cost === null ? formattedCost : markEstimate(formattedCost, countEstimatedTokens(total));
}
