/** A pixel has changed if its brightness (0 to 255) differs by more than this. */
const BRIGHTNESS_THRESHOLD = 24;
/** A scene has changed if more than this fraction of its pixels has. */
const CHANGED_FRACTION_THRESHOLD = 0.06;

/** Returns each pixel's brightness relative to the mean, so that an exposure adjustment is not a change. */
export function computeScene(rgba: ArrayLike<number>): number[] {
  const levels = Array.from(
    { length: rgba.length / 4 },
    (_, pixel) => 0.3 * rgba[4 * pixel]! + 0.59 * rgba[4 * pixel + 1]! + 0.11 * rgba[4 * pixel + 2]!,
  );
  const mean = levels.reduce((sum, level) => sum + level, 0) / levels.length;
  return levels.map((level) => level - mean);
}

export function hasSceneChanged(previous: number[], current: number[]): boolean {
  const changedPixels = current.filter(
    (level, pixel) => Math.abs(level - previous[pixel]!) > BRIGHTNESS_THRESHOLD,
  );
  return changedPixels.length > CHANGED_FRACTION_THRESHOLD * current.length;
}
