// Validators for input that several features accept. `inputPath` names the argument in errors.
import { ApiError, createInputError } from './errors.ts';
import { exceedsDepth, type Json } from './json.ts';
import { assertInputAtMost, LIMITS } from './limits.ts';
import { sanitizeForPostgres } from './text.ts';

export function validateMessageText(text: string, inputPath = 'text'): string {
  assertInputAtMost(inputPath, Buffer.byteLength(text), LIMITS.messageBytes, 'bytes');
  return sanitizeForPostgres(text);
}

/** Like `validateMessageText`, but also rejects blank text. */
export function validatePrompt(text: string): string {
  if (!text.trim()) throw createInputError('text must not be empty.', 'text');
  return validateMessageText(text);
}

/** Returns the trimmed `name`, or null if it is blank. */
export function validateName(inputPath: string, name: string | null | undefined): string | null {
  assertInputAtMost(inputPath, name?.length ?? 0, LIMITS.nameLength, 'characters');
  return sanitizeForPostgres(name?.trim() ?? '') || null;
}

/** Like `validateName`, but rejects a blank `value`. */
export function validateRequiredName(inputPath: string, value: string | null): string {
  const name = validateName(inputPath, value);
  if (!name) throw createInputError(`${inputPath} must not be empty.`, inputPath);
  return name;
}

/** Returns `text` untrimmed, or null if it is blank. */
export function validateLongText(
  inputPath: string,
  text: string | null | undefined,
  maxBytes: number,
): string | null {
  assertInputAtMost(inputPath, Buffer.byteLength(text ?? ''), maxBytes, 'bytes');
  return text?.trim() ? sanitizeForPostgres(text) : null;
}

/** Throws `LIMIT_EXCEEDED` if `value` is nested deeper than `maxDepth`, by default what an import accepts. */
export function assertJsonDepth(
  inputPath: string,
  value: Json | undefined,
  maxDepth: number = LIMITS.jsonDepth,
): void {
  if (!exceedsDepth(value, maxDepth)) return;
  const limit = maxDepth.toLocaleString('en');
  throw new ApiError('LIMIT_EXCEEDED', `${inputPath} is nested more than ${limit} levels deep, the limit.`, {
    inputPath,
  });
}

export function validateMetadata(metadata: Json | undefined, inputPath = 'metadata'): Json {
  if (metadata == null) return null;
  assertJsonDepth(inputPath, metadata);
  assertInputAtMost(inputPath, Buffer.byteLength(JSON.stringify(metadata)), LIMITS.metadataBytes, 'bytes');
  return metadata;
}
