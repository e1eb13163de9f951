import { MODEL_ROLES, type ModelMessage } from '../providers/model.ts';
import type { ExchangeIndex } from './exchanges.ts';
import { withToolResults, type TranscriptMessage } from './transcript.ts';

/**
 * Marks the end of the history, for the next request to read, and the end of the previous request's history.
 * System messages are skipped, because clients move them and change their text between requests.
 */
function withCachePoints(messages: ModelMessage[]): ModelMessage[] {
  const history = messages.filter(({ role }) => role !== 'system');
  const previousEnd = history[history.findLastIndex(({ role }) => role === 'assistant') - 1];
  return messages.map((message) => ({
    ...message,
    cachePoint: message === history.at(-1) || message === previousEnd,
  }));
}

/**
 * Converts the client's `entries` to model messages. During a tool loop, providers require their signed
 * reasoning, for which the OpenAI protocol has no field, so it is restored from the stored replies.
 */
export async function toModelMessages(
  entries: TranscriptMessage[],
  exchanges: ExchangeIndex,
): Promise<ModelMessage[]> {
  const loopStart = entries.findLastIndex(({ parts }) => parts.at(-1)?.type !== 'tool') + 1;
  const steps = await Promise.all(
    entries.slice(loopStart).map(async (entry, step) => {
      const anchor = await exchanges.findAnchorAt(loopStart + step);
      if (!anchor?.isEchoed) return entry.parts;
      return withToolResults(anchor.swipe.parts, entry).filter(
        (part) => part.type !== 'file' && part.type !== 'source',
      );
    }),
  );
  const messages = entries.slice(0, loopStart).map(({ role, name, parts }): ModelMessage => ({
    role: MODEL_ROLES[role],
    name: name ?? undefined,
    parts,
  }));
  if (steps.length > 0)
    messages.push({ role: 'assistant', name: entries[loopStart]!.name ?? undefined, parts: steps.flat() });
  return withCachePoints(messages);
}
