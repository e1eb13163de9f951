import { setTimeout as sleep } from 'node:timers/promises';
import { ClientError, createApiClient, type Data, type Subscription } from '../support/api.ts';
import { ADMIN_KEY, type TestServer } from '../support/server.ts';
import type { Observations, ResponseStream, Write } from './observations.ts';
import type { Random } from './random.ts';
import { appendResponseEvents, assertSuccessful, findFinalResponse } from './response-events.ts';

const REQUEST_TIMEOUT_MS = 2000;
const RETRY_DELAY_MS = 150;

export const EVENTS = `subscription ($after: String) {
  events(after: $after) { cursor kind conversationId messageId swipeId } }`;
const REPLY_STREAM = `subscription ($swipeId: ID!, $after: String) {
  replyStream(swipeId: $swipeId, after: $after) {
    cursor ... on ReplyDelta { kind text } ... on ReplyToolCall { call { id status output } }
    ... on ReplyEnded { swipe { status text parts { ... on ToolPart { id status } } } } } }`;
/** The conflicts that the actors cause on purpose. */
const EXPECTED_REJECTION = /still being written|is not waiting for a result/;

/**
 * True for connection errors, which have no API error code, and for INTERNAL errors that name the database.
 */
function isOutage(error: unknown) {
  if (!(error instanceof ClientError) || !/^[A-Z]+(_[A-Z]+)*$/.test(String(error.code))) return true;
  return error.code === 'INTERNAL' && error.message.includes('database');
}

/** Follows the documented client protocol: it uses any instance, retries writes and resumes subscriptions. */
export class Client {
  /** Includes timed-out requests, which a suspended instance processes when it resumes. */
  readonly pending = new Set<Promise<unknown>>();
  readonly #subscriptions = new Set<Subscription>();
  readonly #servers: TestServer[];
  readonly #observations: Observations;
  readonly #random: Random;
  #closed = false;

  constructor(servers: TestServer[], observations: Observations, random: Random) {
    this.#servers = servers;
    this.#observations = observations;
    this.#random = random;
  }

  #connectToRandomInstance() {
    return createApiClient(this.#random.pick(this.#servers).url, { key: ADMIN_KEY });
  }

  /** Records `error` unless a fault explains it, and waits before the next attempt. */
  async #handleFailure(operation: string, error: unknown) {
    if (!isOutage(error)) this.#observations.unexpectedErrors.push(`${operation}: ${String(error)}`);
    await sleep(RETRY_DELAY_MS);
  }

  track(promise: Promise<unknown>) {
    const settledPromise = promise.catch(() => {}).finally(() => this.pending.delete(settledPromise));
    this.pending.add(settledPromise);
  }

  /** Retries until the server responds. Returns the payload, or undefined if the write was rejected. */
  async write(name: Write['name'], input: object, selection: string): Promise<Data> {
    const write: Write = { name, input, unansweredCount: 0 };
    for (; !this.#closed; write.unansweredCount++) {
      const attempt = this.#connectToRandomInstance().mutate(name, input, selection);
      this.track(attempt);
      try {
        write.payload = await Promise.race([attempt, sleep(REQUEST_TIMEOUT_MS)]);
        if (write.payload) break;
      } catch (error) {
        if (error instanceof ClientError && EXPECTED_REJECTION.test(error.message)) break;
        await this.#handleFailure(name, error);
      }
    }
    this.#observations.writes.push(write);
    return write.payload;
  }

  /**
   * Appends results to `events`. Resubscribes only after an error, so that the audit detects a stalled
   * subscription.
   */
  async subscribe(query: string, variables: Data, events: Data[]) {
    while (!this.#closed) {
      const resumeCursor = events.at(-1)?.cursor ?? variables.after;
      const subscription = this.#connectToRandomInstance().subscribe(query, {
        ...variables,
        after: resumeCursor,
      });
      subscription.events = events;
      this.#subscriptions.add(subscription);
      const { error } = await subscription.done;
      this.#subscriptions.delete(subscription);
      if (!error || events.at(-1)?.swipe) return;
      if (!isOutage(error))
        return void this.#observations.unexpectedErrors.push(`subscription: ${error.message}`);
      if (events.length > 0 && events.at(-1).cursor !== resumeCursor) this.#observations.resumeCount++;
      await sleep(RETRY_DELAY_MS);
    }
  }

  /** Subscribes to a reply from its start, and returns the swipe of its end event. */
  async followReply(swipeId: string): Promise<Data> {
    const events: Data[] = [];
    this.#observations.replySubscriptions.push({ swipeId, events });
    const endPromise = this.subscribe(REPLY_STREAM, { swipeId }, events);
    this.track(endPromise);
    await endPromise;
    return events.at(-1)?.swipe;
  }

  /** Sends `request` once. Returns undefined if it fails. */
  async createResponse(request: object): Promise<ResponseStream | undefined> {
    try {
      const response = await assertSuccessful(
        await this.#connectToRandomInstance().post('/v1/responses', request),
      );
      const { id }: Data = await response.json();
      const stream = { id, swipeId: id.replace('resp_', ''), request, events: [], resumeCount: 0 };
      this.#observations.responseStreams.push(stream);
      return stream;
    } catch (error) {
      await this.#handleFailure('POST /v1/responses', error);
      return undefined;
    }
  }

  /** Appends to the events of `stream` until the connection ends or `signal` aborts. */
  async readResponseEvents(stream: ResponseStream, signal?: AbortSignal) {
    const previousCount = stream.events.length;
    await appendResponseEvents(this.#connectToRandomInstance(), stream.id, stream.events, signal).catch(
      (error: unknown) => this.#handleFailure('GET /v1/responses/:id', error),
    );
    if (previousCount > 0 && stream.events.length > previousCount) stream.resumeCount++;
  }

  /** Resumes `stream` until its terminal event, and returns the final response object. */
  async followResponse(stream: ResponseStream): Promise<Data> {
    while (!this.#closed && !findFinalResponse(stream.events)) await this.readResponseEvents(stream);
    return findFinalResponse(stream.events);
  }

  close() {
    this.#closed = true;
    for (const subscription of this.#subscriptions) subscription.stop();
  }
}
