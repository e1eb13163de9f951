import type { Data } from '../support/api.ts';

export interface Write {
  name:
    'sendMessage' | 'appendMessages' | 'rerollMessage' | 'continueReply' | 'stopReply' | 'submitToolResult';
  input: Data;
  /** Undefined if the write was rejected. */
  payload?: Data;
  /** The number of attempts with an unknown outcome. One of them may have been committed. */
  unansweredCount: number;
}

/** All events that one subscriber to a reply received, across reconnections. */
export interface ReplySubscription {
  swipeId: string;
  events: Data[];
}

/** An acknowledged background response, with all events that its client received, across reconnections. */
export interface ResponseStream {
  id: string;
  swipeId: string;
  request: Data;
  events: Data[];
  resumeCount: number;
}

/** Everything that the clients received. The audit compares it with the stored state. */
export class Observations {
  readonly writes: Write[] = [];
  readonly replySubscriptions: ReplySubscription[] = [];
  readonly responseStreams: ResponseStream[] = [];
  /** The calls that the endpoint of the HTTP tool received. `callKey` is unique for each call of the model. */
  readonly endpointCalls: { partId: string; callKey: string }[] = [];
  /** The events received by each subscriber to the event feed. */
  readonly feeds: Data[][] = [];
  /** Errors that no injected fault explains. */
  readonly unexpectedErrors: string[] = [];
  resumeCount = 0;
}

export function listContinuedSwipeIds(writes: Write[]) {
  return new Set<string>(
    writes.flatMap(({ name, input }) => (name === 'continueReply' ? input.swipeId : [])),
  );
}
