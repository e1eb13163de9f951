import type { Data } from '../../support/api.ts';
import { ADMIN_HEADERS, mutate, requestText } from '../client.ts';
import type { Account } from './account.ts';
import { listSelectedFields } from './coverage.ts';

/** The row name suffix for operations whose result size grows with the data. */
export const FULL_RESULT = 'all of it';

export type Probe = ReturnType<typeof createProbe>;

export interface Scenario {
  /** Appended to the operation name in each of the scenario's rows. */
  detail?: string;
  /** The number of measured rounds, 7 by default. If it exceeds 1, a warm-up round runs first. */
  rounds?: number;
  execute(probe: Probe): Promise<unknown>;
}

/** The first subject names the row. The others are fields that were timed along with it. */
export type Recorder = (subjects: string[], detail: string | undefined, ms: number) => void;

/** Extends `account` with methods that record timings. Requests made through `run` are not timed. */
export function createProbe(account: Account, record: Recorder) {
  async function timeOperation<Result>(
    subjects: string | string[],
    work: () => Promise<Result>,
    detail?: string,
  ) {
    const start = performance.now();
    const result = await work();
    record([subjects].flat(), detail, performance.now() - start);
    return result;
  }
  return {
    ...account,
    record,
    timeOperation,
    /** Returns the root field's value. */
    timeQuery: async (query: string, variables?: object, detail?: string): Promise<Data> => {
      const fields = listSelectedFields(query);
      return (await timeOperation(fields, () => account.run(query, variables), detail))[fields[0]!];
    },
    timeGet: (route: string, path = route) =>
      timeOperation(`GET ${route}`, () =>
        requestText(new URL(path, account.server.url).href, 'GET', ADMIN_HEADERS),
      ),
    timeMutation: (name: string, input: object, selection?: string, run = account.run): Promise<Data> =>
      timeOperation(name, () => mutate(run, name, input, selection)),
  };
}
