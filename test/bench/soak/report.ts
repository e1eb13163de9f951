import { getMedian } from '../measure.ts';
import { formatTarget, startTable } from '../report.ts';
import type { Sample } from './sample.ts';

const QUARTERS = ['1st', '2nd', '3rd', '4th'];
const MAX_REPORTED_TABLES = 5;

type Measure = (samples: Sample[]) => number;

const toMedianMeasure =
  (read: (sample: Sample) => number): Measure =>
  (samples) =>
    getMedian(samples.map(read));

/** `maxGrowth` limits the ratio of the last quarter to the second. The first quarter is the warm-up. */
const MEASURES: [name: string, measure: Measure, mostGrowth?: number][] = [
  ['Live data', toMedianMeasure(({ live }) => live), 1.1],
  ['Resident memory', toMedianMeasure(({ resident }) => resident), 1.1],
  // The minimum occurs just after a garbage collection.
  ['JavaScript heap, lowest', (samples) => Math.min(...samples.map(({ heap }) => heap)), 1.1],
  ['Open descriptors', toMedianMeasure(({ descriptors }) => descriptors), 1.25],
  ['Tables and indexes', toMedianMeasure(({ tables }) => tables)],
  ['The same, per MiB of live data', toMedianMeasure(({ tables, live }) => tables / live), 1.25],
  // No limit: the log grows for more than a quarter of the run before it is first recycled.
  ['Write-ahead log, highest', (samples) => Math.max(...samples.map(({ writeAheadLog }) => writeAheadLog))],
];

/** Prints the growth table, and returns true if every measure is within its limit. */
export function reportGrowth(samples: Sample[]) {
  const quarters = QUARTERS.map((_, quarter) =>
    samples.slice((quarter * samples.length) / 4, ((quarter + 1) * samples.length) / 4),
  );
  const printRow = startTable(
    'Sizes in MiB, by quarter of the run',
    'Of',
    ...QUARTERS,
    '4th ÷ 2nd',
    'At most',
  );
  const { byTable } = samples.at(-1)!;
  const largestTables = Object.keys(byTable)
    .sort((a, b) => byTable[b]! - byTable[a]!)
    .slice(0, MAX_REPORTED_TABLES)
    .map((name): [string, Measure] => [`\`${name}\``, toMedianMeasure((sample) => sample.byTable[name]!)]);

  let isStable = true;
  for (const [name, measure, maxGrowth] of [...MEASURES, ...largestTables]) {
    const values = quarters.map(measure);
    const growth = values[3]! / values[1]!;
    printRow(name, ...values, `${growth.toFixed(2)}×`, maxGrowth ? formatTarget(growth, maxGrowth, '×') : '');
    if (maxGrowth) isStable &&= growth <= maxGrowth;
  }
  return isStable;
}
