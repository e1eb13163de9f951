/** The directory that statement records are written to. Nothing is recorded while it is unset. */
export const RECORDS_VARIABLE = 'THREADKEEP_STATEMENT_RECORDS';

export interface ResultColumn {
  /** The row's property name: the column name in camelCase. */
  key: string;
  typeOid: number;
  wasNull: boolean;
}

export interface CallSite {
  /** The source file, relative to the package root. */
  file: string;
  /** The index of the call in `findQueryCallOffsets`, which is the same in a source file and in its build. */
  callIndex: number;
}

export interface StatementRecord extends CallSite {
  text: string;
  columns: ResultColumn[];
}

/** Returns the offset of the method name in each `.query` or `.urgentQuery` call of `code`. */
export function findQueryCallOffsets(code: string) {
  return Array.from(code.matchAll(/(?<=\.)(query|urgentQuery)[<(]/g), (match) => match.index);
}
