import { formatNumber, formatResult, startTable } from '../report.ts';
import { PRODUCT_NAMES, type Measurements, type ProductName } from './products.ts';

const SUBJECT_LABELS = { embedded: 'embedded', postgres: 'on PostgreSQL' };
type Subject = keyof typeof SUBJECT_LABELS;
export const BOTH_DATABASES: Subject[] = ['embedded', 'postgres'];

export interface Target {
  label: string;
  /** The products whose measurements must meet the target. */
  subjects: Subject[];
  peer: ProductName;
  getLimit: (peerValue: number) => number;
}

export interface Row {
  operation: string;
  unit: 'ms' | 'µs' | 'MiB';
  measurements: Measurements;
  targets: Target[];
  /** Describes how the operation differs between the products. */
  note?: string;
}

export function createRatioTarget(peer: ProductName, divisor: number, subjects = BOTH_DATABASES): Target {
  const fraction = divisor === 1 ? '' : `1/${divisor} of `;
  return {
    label: `at most ${fraction}${PRODUCT_NAMES[peer]}'s`,
    subjects,
    peer,
    getLimit: (peerValue) => peerValue / divisor,
  };
}

/** Omits the targets whose peer or subjects were not measured. */
function formatTargetResults({ measurements, targets }: Row) {
  return targets
    .flatMap(({ label, subjects, peer, getLimit }) => {
      const measuredSubjects = subjects.filter((subject) => subject in measurements);
      if (!(peer in measurements) || measuredSubjects.length === 0) return [];
      const limit = getLimit(measurements[peer]!);
      const results = measuredSubjects.map(
        (subject) => `${formatResult(measurements[subject]! <= limit)} ${SUBJECT_LABELS[subject]}`,
      );
      return `${label} (${formatNumber(limit)}): ${results.join(', ')}`;
    })
    .join('; ');
}

export function printRows(rows: Row[], names: ProductName[]) {
  const printRow = startTable(
    'Side by side; less is better',
    'Work',
    ...names.map((name) => PRODUCT_NAMES[name]),
    'Target',
  );
  for (const row of rows)
    printRow(
      `${row.operation}, ${row.unit}`,
      ...names.map((name) => row.measurements[name] ?? '–'),
      formatTargetResults(row),
    );
  console.log('\nWhere the work differs:\n');
  for (const { operation, note } of rows) if (note) console.log(`- **${operation}.** ${note}`);
}
