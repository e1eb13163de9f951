import { cpus, totalmem } from 'node:os';

type Cell = string | number;

export const MACHINE = `${cpus().length} cores of ${cpus()[0]!.model}, ${Math.round(totalmem() / 2 ** 30)} GiB; Node ${process.versions.node}`;

/**
 * Rounds numbers below 1,000 to three significant digits, and others to integers. More digits would be noise.
 */
export function formatNumber(cell: Cell) {
  if (typeof cell === 'string') return cell;
  return (cell < 1000 ? Number(cell.toPrecision(3)) : Math.round(cell)).toLocaleString('en');
}

/** Prints the head of a Markdown table, and returns a function that prints a row. */
export function startTable(title: string, ...columns: string[]) {
  const printRow = (...cells: Cell[]) => console.log(`| ${cells.map(formatNumber).join(' | ')} |`);
  console.log(`\n### ${title}\n`);
  printRow(...columns);
  printRow(...columns.map(() => '---'));
  return printRow;
}

export const formatResult = (isMet: boolean) => (isMet ? 'met' : '**missed**');

export function formatTarget(value: number, limit: number, unit = '') {
  return `${formatNumber(limit)}${unit}: ${formatResult(value <= limit)}`;
}

/** Returns cells for `times` (one operation at increasing data sizes), their growth ratio and its target. */
export function formatGrowth(times: number[]): Cell[] {
  const ratio = Math.max(...times.slice(1)) / times[0]!;
  return [...times, `${ratio.toFixed(2)}×`, formatTarget(ratio, 1.5, '×')];
}
