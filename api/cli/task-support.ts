import { ensureOwner } from '../accounts/owner.ts';
import { OperatorError, quoteValue } from '../lib/errors.ts';
import type { Owner } from '../lib/viewer.ts';
import type { Services } from '../services.ts';

export type Print = (line: string) => void;

/** Returns the user with `email`, or the owner if `email` is not given. */
export async function resolveUser({ db }: Services, email: string | undefined): Promise<Owner> {
  if (!email) return { userId: await ensureOwner(db) };
  const user = await db.prisma.user.findUnique({ where: { email: email.toLowerCase() } });
  if (!user) throw new OperatorError(`No user with email ${quoteValue(email)} was found.`);
  return { userId: user.id };
}

/** Prints one line for each 10% of progress, which is readable both in a log file and on a terminal. */
export function createProgressPrinter(label: string, print: Print): (fraction: number) => void {
  let printedTenths = 0;
  return (fraction) => {
    const tenths = Math.floor(fraction * 10);
    if (tenths > printedTenths && tenths < 10) print(`${label}: ${(printedTenths = tenths) * 10}%`);
  };
}

/** Rethrows a file system error as an `OperatorError`, which is printed without a stack trace. */
export function rethrowFileError(error: NodeJS.ErrnoException): never {
  throw error.syscall ? new OperatorError(error.message) : error;
}
