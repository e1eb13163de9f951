import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

export function getQuantile(values: ArrayLike<number>, fraction: number) {
  const sortedValues = Float64Array.from(values).sort();
  return sortedValues[Math.min(sortedValues.length - 1, Math.floor(sortedValues.length * fraction))]!;
}

export const getSum = (values: number[]) => values.reduce((sum, value) => sum + value, 0);

export const getMedian = (values: ArrayLike<number>) => getQuantile(values, 0.5);

export async function measureMs(work: () => Promise<unknown>) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/**
 * Returns the median duration of `sample` for each of `subjects`, in milliseconds. Subjects are interleaved,
 * so that noise affects them equally. If `sample` returns a number, that is used as its duration.
 */
export async function measureInterleaved<Subject>(
  subjects: Subject[],
  sample: (subject: Subject, round: number) => Promise<unknown>,
  { rounds = 100, warmUp = 30 } = {},
) {
  const times = subjects.map((): number[] => []);
  for (let round = 0; round < warmUp + rounds; round++) {
    for (const [index, subject] of subjects.entries()) {
      const start = performance.now();
      const result = await sample(subject, round);
      if (round >= warmUp)
        times[index]!.push(typeof result === 'number' ? result : performance.now() - start);
    }
  }
  return times.map(getMedian);
}

// The functions below read /proc, so the benchmarks require Linux.

/** The sum of the first `fieldCount` of utime, stime, cutime and cstime. */
function sumCpuFieldsMs(pid: number, fieldCount: number) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8')
    .replace(/^.*\) /, '')
    .split(' ');
  return 10 * getSum(fields.slice(11, 11 + fieldCount).map(Number));
}

/** User and system time of all of a process's threads, to the nearest 10 ms. */
export const readCpuMs = (pid: number) => sumCpuFieldsMs(pid, 2);

/** The CPU time of a process and its children, including those that have exited. */
export function readTreeCpuMs(pid: number): number {
  const childPids = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];
  try {
    return sumCpuFieldsMs(pid, 4) + getSum(childPids.map((childPid) => readCpuMs(Number(childPid))));
  } catch {
    // A child exited after it was listed.
    return readTreeCpuMs(pid);
  }
}

export function readMemoryMiB(pid: number) {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  const [peak, now] = [/VmHWM:\s*(\d+)/, /VmRSS:\s*(\d+)/].map(
    (line) => Number(line.exec(status)![1]) / 1024,
  );
  return { peak: peak!, now: now! };
}

/** Waits until a process has no background work left. */
export async function waitUntilIdle(pid: number) {
  for (let busyMs = Infinity; busyMs > 30;) {
    const startCpuMs = readCpuMs(pid);
    await sleep(1500);
    busyMs = readCpuMs(pid) - startCpuMs;
  }
}
