import type { Comparison } from './products.ts';
import { measureFirstToken, measureFirstTokenInLongChat, measureStreaming } from './replies.ts';
import type { Row } from './rows.ts';
import {
  measureBrowser,
  measureImport,
  measureMemoryAfterReplies,
  measureMemoryBeforeReplies,
  measurePaging,
  measureSearch,
  measureStartup,
  measureStore,
  measureSwipe,
} from './storage.ts';

interface Group {
  measure: (comparison: Comparison) => Row[] | Promise<Row[]>;
  prerequisites: string[];
}

/** In the order in which they run: those that read the chat come before those that change it. */
export const GROUPS: Record<string, Group> = {
  import: { measure: measureImport, prerequisites: [] },
  page: { measure: measurePaging, prerequisites: ['import'] },
  search: { measure: measureSearch, prerequisites: ['import'] },
  browser: { measure: measureBrowser, prerequisites: ['import'] },
  swipe: { measure: measureSwipe, prerequisites: ['import'] },
  store: { measure: measureStore, prerequisites: ['import'] },
  memory: {
    measure: measureMemoryBeforeReplies,
    prerequisites: ['import', 'page', 'search', 'swipe', 'store'],
  },
  send: { measure: measureFirstToken, prerequisites: [] },
  'send-long': { measure: measureFirstTokenInLongChat, prerequisites: ['import'] },
  streams: { measure: measureStreaming, prerequisites: [] },
  'reply-memory': {
    measure: measureMemoryAfterReplies,
    prerequisites: ['import', 'send', 'send-long', 'streams'],
  },
  start: { measure: measureStartup, prerequisites: ['import'] },
};

export function withPrerequisites(selected: string[]) {
  const requiredGroups = new Set(selected.flatMap((name) => [name, ...GROUPS[name]!.prerequisites]));
  return Object.keys(GROUPS).filter((name) => requiredGroups.has(name));
}
