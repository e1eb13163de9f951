import type { Data } from '../support/api.ts';
import { countDuplicates, sumNumbers } from './counting.ts';
import type { Observations } from './observations.ts';
import { findFinalResponse } from './response-events.ts';
import type { StoredState } from './stored.ts';

const summarizeEvents = (events: Data[]) =>
  JSON.stringify(
    events.map(({ sequence_number, type, delta, item }) => [sequence_number, type, delta, item]),
  );

/** Only a response has metadata, which is the key of its request. */
export const listResponseSwipes = ({ swipes }: StoredState) => swipes.filter(({ metadata }) => metadata?.key);

export function auditResponses({ responseStreams }: Observations, stored: StoredState) {
  const swipes = listResponseSwipes(stored);
  const keysBySwipeId = new Map(swipes.map(({ id, metadata }) => [id, metadata.key]));
  const texts = new Set(stored.messages.map(({ text }) => text));
  return {
    acknowledged: responseStreams.length,
    resumed: sumNumbers(responseStreams.map(({ resumeCount }) => resumeCount)),
    lost: responseStreams.filter(
      ({ swipeId, request: { input, metadata } }) =>
        keysBySwipeId.get(swipeId) !== metadata.key || !(Array.isArray(input) || texts.has(input)),
    ).length,
    repeated: countDuplicates([...keysBySwipeId.values()]),
    unfinished: responseStreams.filter(({ events }) => !findFinalResponse(events)).length,
    differing: responseStreams.filter(
      ({ id, events }) => summarizeEvents(events) !== summarizeEvents(stored.responseEvents.get(id)!),
    ).length,
  };
}
