import type { Data } from '../support/api.ts';
import { auditResponses, listResponseSwipes } from './audit-responses.ts';
import { auditTools } from './audit-tools.ts';
import { countDuplicates, countMismatches, sumNumbers } from './counting.ts';
import { splitTokens } from './model.ts';
import { listContinuedSwipeIds, type Observations, type Write } from './observations.ts';
import type { StoredState } from './stored.ts';

const joinDeltas = (events: Data[], kind: string) =>
  events.flatMap((event) => (event.kind === kind ? event.text : [])).join('');
const getReasoningText = (swipe: Data) =>
  swipe?.parts.map((part: Data) => part.reasoning ?? '').join('') ?? '';

const joinResponseDeltas = (events: Data[], type: RegExp) =>
  events.flatMap((event) => (type.test(event.type) ? event.delta : [])).join('');

function auditTokens({ replySubscriptions, responseStreams, writes }: Observations, stored: StoredState) {
  const swipes = new Map(stored.swipes.map((swipe) => [swipe.id, swipe]));
  const stops = writes.flatMap(({ payload }) => payload?.swipe ?? []);
  const pairs = [
    ...replySubscriptions.flatMap(({ swipeId, events }) => [
      [joinDeltas(events, 'TEXT'), swipes.get(swipeId)?.text ?? ''],
      [joinDeltas(events, 'REASONING'), getReasoningText(swipes.get(swipeId))],
    ]),
    ...responseStreams.flatMap(({ swipeId, events }) => [
      [joinResponseDeltas(events, /output_text\.delta$/), swipes.get(swipeId)?.text ?? ''],
      [joinResponseDeltas(events, /reasoning.*\.delta$/), getReasoningText(swipes.get(swipeId))],
    ]),
    ...stops.map(({ id, text }) => [text, swipes.get(id)?.text ?? '']),
  ].map(([received, stored]): [string[], string[]] => [splitTokens(received), splitTokens(stored)]);
  const endedSubscriptions = replySubscriptions.filter(({ events }) => events.at(-1)?.swipe);
  const continuedSwipeIds = listContinuedSwipeIds(writes);
  return {
    shown: sumNumbers(pairs.map(([received]) => received.length)),
    lost: sumNumbers(pairs.map(([received, actual]) => countMismatches(received, actual))),
    repeated:
      sumNumbers(pairs.map(([received]) => countDuplicates(received))) +
      countDuplicates(stored.swipes.flatMap((swipe) => splitTokens(swipe.text + getReasoningText(swipe)))),
    unfinished: replySubscriptions.length - endedSubscriptions.length,
    incomplete: endedSubscriptions.filter(
      ({ events }) =>
        splitTokens(joinDeltas(events, 'TEXT')).join() !== splitTokens(events.at(-1).swipe.text).join(),
    ).length,
    overwritten: endedSubscriptions.filter(({ swipeId, events }) => {
      const [endedSwipe, storedSwipe] = [events.at(-1).swipe, swipes.get(swipeId)];
      return (
        !continuedSwipeIds.has(swipeId) &&
        endedSwipe.status !== 'AWAITING_TOOL_RESULT' &&
        (endedSwipe.status !== storedSwipe?.status || endedSwipe.text !== storedSwipe?.text)
      );
    }).length,
  };
}

function auditWrites({ writes }: Observations, stored: StoredState) {
  const { messages, swipes, events } = stored;
  const texts = new Map(messages.map(({ id, text }) => [id, text]));
  const swipeIds = new Set(swipes.map(({ id }) => id));
  const acknowledgedWrites = writes.filter(({ payload }) => payload);
  const isStored = ({ name, input, payload }: Write) =>
    (!payload.reply || swipeIds.has(payload.reply.id)) &&
    (name !== 'sendMessage' || texts.get(payload.message.id) === input.text) &&
    (payload.messages ?? []).every(
      ({ id }: Data, index: number) => texts.get(id) === input.messages[index].text,
    );

  // `continueReply` and `submitToolResult` insert no row, so replies are counted by their REPLY_STARTED events.
  const responseSwipeIds = new Set(listResponseSwipes(stored).map(({ id }) => id));
  const startCount = events.filter(
    ({ kind, swipeId }) => kind === 'REPLY_STARTED' && !responseSwipeIds.has(swipeId),
  ).length;
  const replyWrites = writes.filter(({ name }) => name !== 'appendMessages' && name !== 'stopReply');
  // Only the last result of a step resumes its reply.
  const hasStartedReply = ({ payload }: Write) => payload && payload.reply.status !== 'AWAITING_TOOL_RESULT';
  const minStartCount = replyWrites.filter(hasStartedReply).length;
  const maxStartCount = replyWrites.filter(
    (write) => hasStartedReply(write) || write.unansweredCount > 0,
  ).length;
  const inputTexts = messages.filter(({ role }) => role !== 'ASSISTANT').map(({ text }) => text);
  return {
    acknowledged: acknowledgedWrites.length,
    retried: acknowledgedWrites.filter(({ unansweredCount }) => unansweredCount > 0).length,
    lost: Math.max(acknowledgedWrites.filter((write) => !isStored(write)).length, minStartCount - startCount),
    repeated: Math.max(countDuplicates(inputTexts), startCount - maxStartCount),
  };
}

function auditEvents({ feeds }: Observations, { messages, events }: StoredState) {
  const serializeEvents = (feed: Data[]) => feed.map((event) => JSON.stringify(event));
  const filterByKind = (expected: string) => events.filter(({ kind }) => kind === expected);
  const addedMessageIds = filterByKind('MESSAGE_ADDED').map(({ messageId }) => messageId);
  const addedIds = new Set(addedMessageIds);
  const unendedCount = filterByKind('REPLY_STARTED').length - filterByKind('REPLY_ENDED').length;
  return {
    delivered: sumNumbers(feeds.map((feed) => feed.length)),
    missed:
      sumNumbers(
        feeds.map((feed) => countMismatches(serializeEvents(events), [...new Set(serializeEvents(feed))])),
      ) + messages.filter(({ id }) => !addedIds.has(id)).length,
    repeated:
      sumNumbers(feeds.map((feed) => countDuplicates(feed.map(({ cursor }) => cursor)))) +
      countDuplicates(addedMessageIds) +
      Math.max(0, -unendedCount),
  };
}

/**
 * The trial passes if every count in `checked` is positive and every count in `found` is 0. Those in
 * `incidental` depend on timing, and can be 0 in a short run.
 */
export function auditTrial(observations: Observations, stored: StoredState) {
  const tokens = auditTokens(observations, stored);
  const writes = auditWrites(observations, stored);
  const events = auditEvents(observations, stored);
  const tools = auditTools(observations, stored);
  const responses = auditResponses(observations, stored);
  const countByStatus = (expected: string) =>
    stored.swipes.filter(({ status }) => status === expected).length;
  return {
    checked: {
      'shown tokens': tokens.shown,
      'acknowledged writes': writes.acknowledged,
      'writes that were retried': writes.retried,
      'delivered events': events.delivered,
      'resumed subscriptions': observations.resumeCount,
      'interrupted replies': countByStatus('INTERRUPTED'),
      'HTTP tool calls': tools.received,
      'submitted tool results': tools.submitted,
      'background responses': responses.acknowledged,
      'resumed response streams': responses.resumed,
    },
    incidental: { 'interrupted HTTP tool calls': tools.interrupted },
    found: {
      'shown tokens lost': tokens.lost,
      'acknowledged writes lost': writes.lost + responses.lost,
      'duplicate writes': writes.repeated + responses.repeated,
      'duplicate tokens': tokens.repeated,
      'duplicate events': events.repeated,
      'replies left STREAMING': countByStatus('STREAMING'),
      'events missed or out of order': events.missed,
      'streams with a gap or no end': tokens.incomplete + tokens.unfinished + responses.unfinished,
      'response streams that differ on replay': responses.differing,
      'tool calls run or answered twice': tools.repeated,
      'tool calls sent but not recorded': tools.unrecorded,
      'tool calls skipped in a complete reply': tools.skipped,
      'tool results lost': tools.lostResults,
      'replies changed after their end': tokens.overwritten,
      'unexplained errors': observations.unexpectedErrors.length,
    },
  };
}
