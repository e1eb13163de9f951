export const sumNumbers = (numbers: number[]) => numbers.reduce((total, value) => total + value, 0);
export const countDuplicates = (items: string[]) => items.length - new Set(items).size;

/** Counts the distinct items of `expected` that are not at the same index in `actual`. */
export function countMismatches(expected: string[], actual: string[]) {
  return [...new Set(expected)].filter((item, index) => actual[index] !== item).length;
}
