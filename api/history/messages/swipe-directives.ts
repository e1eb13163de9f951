import type { Database } from '../../db/database.ts';
import type { Directive } from '../../domain/directives.ts';
import type { Swipe } from '../../domain/records.ts';
import type { ReadBudget } from '../../lib/read-budget.ts';
import type { Owner } from '../../lib/viewer.ts';
import { getMessage } from '../storage/lookups.ts';
import { extractDirectives } from './directives.ts';

/**
 * Returns the directives of `swipe`, or none unless it belongs to an assistant message. Most swipes contain no
 * directive, so that case returns synchronously, without loading the message.
 */
export function listSwipeDirectives(
  db: Database,
  owner: Owner,
  swipe: Swipe,
  readBudget: ReadBudget,
): Directive[] | Promise<Directive[]> {
  const directives = extractDirectives(swipe);
  if (directives.length === 0) return directives;
  return getMessage(db, owner, swipe.messageId, readBudget).then(({ role }) =>
    role === 'ASSISTANT' ? directives : [],
  );
}
