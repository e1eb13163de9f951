import type { Transaction } from '../db/database.ts';
import { LIMITS } from '../lib/limits.ts';
import { validateLongText } from '../lib/validation.ts';
import type { Writer } from '../lib/viewer.ts';
import { assertStorageAvailable } from '../quotas/quotas.ts';

/** For the instructions of a project or a user. Returns undefined if `instructions` is omitted. */
export function validateInstructions(instructions: string | null | undefined): string | null | undefined {
  if (instructions === undefined) return undefined;
  return validateLongText('instructions', instructions, LIMITS.sharedInstructionsBytes);
}

/** Throws if replacing `oldText` with `newText` would exceed the storage quota. A shorter text always fits. */
export async function assertTextFitsQuota(
  tx: Transaction,
  writer: Writer,
  newText: string | null | undefined,
  oldText?: string | null,
): Promise<void> {
  await assertStorageAvailable(
    tx,
    writer,
    Buffer.byteLength(newText ?? '') - Buffer.byteLength(oldText ?? ''),
  );
}
