// Asynchronous iterators across a process boundary. Each side exposes generator methods that the
// other iterates one value per round trip, so neither side buffers values that it has not requested.

export type Methods = Record<string, (...args: never[]) => AsyncIterable<unknown>>;

type Request = { iteratorId: number } & (
  { type: 'open'; method: string; args: unknown[] } | { type: 'next' } | { type: 'close' }
);
type Response = { iteratorId: number } & (
  { type: 'result'; result: IteratorResult<unknown> } | { type: 'error'; error: unknown }
);
export type ChannelMessage = Request | Response;

export interface ChannelOptions {
  methods: Methods;
  send(message: ChannelMessage): void;
  /** Converts an error thrown by one of `methods` to a value that structured clone preserves. */
  serializeError(error: unknown): unknown;
  deserializeError(serialized: unknown): unknown;
}

export class IteratorChannel<Remote extends Methods> {
  readonly #options: ChannelOptions;
  readonly #localIterators = new Map<number, AsyncIterator<unknown>>();
  readonly #pendingResults = new Map<number, PromiseWithResolvers<IteratorResult<unknown>>>();
  readonly #abortController = new AbortController();
  #nextIteratorId = 0;

  constructor(options: ChannelOptions) {
    this.#options = options;
  }

  /** Calls a method of the other process. */
  async *iterate<Method extends keyof Remote & string>(
    method: Method,
    ...args: Parameters<Remote[Method]>
  ): AsyncGenerator<ReturnType<Remote[Method]> extends AsyncIterable<infer Value> ? Value : never> {
    const iteratorId = this.#nextIteratorId++;
    try {
      for (let request: Request = { type: 'open', iteratorId, method, args }; ;) {
        const { done, value } = await this.#sendRequest(request);
        if (done) return;
        yield value as never;
        request = { type: 'next', iteratorId };
      }
    } finally {
      this.#send({ type: 'close', iteratorId });
    }
  }

  handleMessage(message: ChannelMessage): void {
    if (this.#abortController.signal.aborted) return;
    const { iteratorId } = message;
    if (message.type === 'result') this.#pendingResults.get(iteratorId)?.resolve(message.result);
    else if (message.type === 'error')
      this.#pendingResults.get(iteratorId)?.reject(this.#options.deserializeError(message.error));
    else if (message.type === 'close') this.#closeIterator(iteratorId);
    else void this.#advanceIterator(message);
  }

  /** Rejects all pending and later iterations with `reason`, and closes the local iterators. */
  abort(reason: unknown): void {
    this.#abortController.abort(reason);
    for (const { reject } of this.#pendingResults.values()) reject(reason);
    for (const iteratorId of this.#localIterators.keys()) this.#closeIterator(iteratorId);
  }

  #send(message: ChannelMessage): void {
    if (!this.#abortController.signal.aborted) this.#options.send(message);
  }

  async #sendRequest(request: Request): Promise<IteratorResult<unknown>> {
    this.#abortController.signal.throwIfAborted();
    const pendingResult = Promise.withResolvers<IteratorResult<unknown>>();
    this.#pendingResults.set(request.iteratorId, pendingResult);
    try {
      this.#send(request);
      return await pendingResult.promise;
    } finally {
      this.#pendingResults.delete(request.iteratorId);
    }
  }

  async #advanceIterator(request: Request): Promise<void> {
    const { iteratorId } = request;
    try {
      if (request.type === 'open') {
        const iterable = this.#options.methods[request.method]!(...(request.args as never[]));
        this.#localIterators.set(iteratorId, iterable[Symbol.asyncIterator]());
      }
      this.#send({ type: 'result', iteratorId, result: await this.#localIterators.get(iteratorId)!.next() });
    } catch (error) {
      this.#send({ type: 'error', iteratorId, error: this.#options.serializeError(error) });
    }
  }

  #closeIterator(iteratorId: number): void {
    // The consumer has stopped iterating, so a failed cleanup has no caller to reject.
    this.#localIterators
      .get(iteratorId)
      ?.return?.()
      .catch(() => {});
    this.#localIterators.delete(iteratorId);
  }
}
