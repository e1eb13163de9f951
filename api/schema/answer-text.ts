import { getAnswerText, type Part } from '../domain/parts.ts';

const answers = new WeakMap<Part[], string>();

/** Joining `parts` copies their text, so the result is cached: aliases of one field share a single copy. */
export function getCachedAnswerText(parts: Part[]): string {
  return parts.length > 1 ? answers.getOrInsertComputed(parts, getAnswerText) : getAnswerText(parts);
}
