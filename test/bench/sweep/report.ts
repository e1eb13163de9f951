import { getMedian } from '../measure.ts';
import { formatNumber, startTable } from '../report.ts';
import { SUBJECTS } from './coverage.ts';
import { FULL_RESULT } from './probe.ts';
import type { Size } from './size.ts';

/** Maps each row name to its samples for each account. */
export type Timings = Map<string, { subjects: string[]; times: number[][] }>;

/** Prints the rows, worst first. Returns whether every subject was timed. */
export function printReport(timings: Timings, smallSize: Size, largeSize: Size) {
  const rows = [...timings]
    .filter(([, { times }]) => times.every((samples) => samples.length > 0))
    .map(([name, { subjects, times }]) => {
      const [small, large] = times.map(getMedian) as [number, number];
      return { name, subjects, small, large, growth: large / small };
    })
    .sort((a, b) => b.growth - a.growth);
  const boundedRows = rows.filter(({ name }) => !name.endsWith(FULL_RESULT));

  const formatSizes = (key: keyof Size) =>
    `${formatNumber(smallSize[key])} and ${formatNumber(largeSize[key])}`;
  const title = `Milliseconds with ${formatSizes('conversations')} conversations, ${formatSizes('messages')} messages in one, ${formatSizes('versions')} swipes and ${formatSizes('branches')} branches`;
  for (const [heading, tableRows] of [
    [title, boundedRows],
    ['The same, for work whose result grows', rows.filter((printRow) => !boundedRows.includes(printRow))],
  ] as const) {
    const printRow = startTable(heading, 'Work', 'Small', 'Large', 'Growth');
    for (const { name, small, large, growth } of tableRows)
      printRow(name, small, large, `${growth.toFixed(2)}×`);
  }

  const countWithin = (limit: number) => boundedRows.filter(({ growth }) => growth <= limit).length;
  const medianGrowth = getMedian(boundedRows.map(({ growth }) => growth)).toFixed(2);
  console.log(
    `\nOf ${boundedRows.length} rows, ${countWithin(1.5)} grew at most 1.5× and ${countWithin(3)} at most 3×; the median is ${medianGrowth}×.`,
  );
  console.log('Pages, commands and copies are timed only once.');

  const timedSubjects = new Set(rows.flatMap(({ subjects }) => subjects));
  const missingSubjects = Object.values(SUBJECTS)
    .flat()
    .filter((subject) => !timedSubjects.has(subject));
  const counts = Object.entries(SUBJECTS).map(([kind, subjects]) => `${subjects.length} ${kind}`);
  console.log(`Not timed, of ${counts.join(', ')}: ${missingSubjects.join(', ') || 'none'}.`);
  return missingSubjects.length === 0;
}
