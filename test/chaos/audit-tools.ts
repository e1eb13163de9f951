import { HTTP_TOOL } from '../bench/tool-calls.ts';
import type { Data } from '../support/api.ts';
import { countDuplicates } from './counting.ts';
import { listContinuedSwipeIds, type Observations } from './observations.ts';
import type { StoredState } from './stored.ts';
import { getEndpointOutput } from './tool-endpoint.ts';

/** The statuses that tell the model that a call may have taken effect. */
const SENT_STATUSES = ['DONE', 'FAILED', 'INTERRUPTED'];

export function auditTools(observations: Observations, { swipes }: StoredState) {
  const { endpointCalls, writes, replySubscriptions, responseStreams } = observations;
  const calls: Data[] = swipes.flatMap(({ parts }) => parts.filter(({ callId }: Data) => callId));
  const callsByPartId = new Map(calls.map((call) => [call.id, call]));
  const httpCalls = calls.filter(({ name }) => name === HTTP_TOOL);
  const receivedKeys = endpointCalls.map(({ callKey }) => callKey);

  const submissions = writes.filter(({ name }) => name === 'submitToolResult');
  const acceptedResults = submissions.flatMap(({ input, payload }) => (payload ? input : []));
  const shownResults = replySubscriptions
    .flatMap(({ events }) => events)
    .flatMap(({ call }) => (call?.status === 'DONE' ? { partId: call.id, output: call.output } : []));
  const functionOutputs = responseStreams.flatMap(({ request: { input } }) =>
    Array.isArray(input) ? input : [],
  );
  const continuedSwipeIds = listContinuedSwipeIds(writes);
  const callsByCallId = new Map(calls.map((call) => [call.callId, call]));

  return {
    received: endpointCalls.length,
    submitted: acceptedResults.length,
    interrupted: httpCalls.filter(({ status }) => status === 'INTERRUPTED').length,
    repeated: countDuplicates(receivedKeys) + countDuplicates(acceptedResults.map(({ partId }) => partId)),
    unrecorded: endpointCalls.filter(({ partId, callKey }) => {
      const call = callsByPartId.get(partId);
      return call?.input.key !== callKey || !SENT_STATUSES.includes(call.status);
    }).length,
    skipped: swipes
      .filter(({ id, status }) => status === 'COMPLETE' && !continuedSwipeIds.has(id))
      .flatMap(({ parts }) => parts.filter(({ status }: Data) => status === 'SKIPPED')).length,
    lostResults: [
      ...[...acceptedResults, ...shownResults].filter(
        ({ partId, output }) => callsByPartId.get(partId)?.output !== output,
      ),
      ...functionOutputs.filter(({ call_id, output }) => callsByCallId.get(call_id)?.output !== output),
      ...httpCalls.filter(
        ({ status, input, output }) => status === 'DONE' && output !== getEndpointOutput(input.key),
      ),
    ].length,
  };
}
