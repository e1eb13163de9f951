import { setTimeout as sleep } from 'node:timers/promises';
import { createClient, type Client } from 'graphql-ws';
import { WebSocket } from 'ws';

// oxlint-disable-next-line typescript/no-explicit-any -- a result has the shape of its query
export type Data = any;

export interface Credentials {
  key?: string;
  cookie?: string;
}

export class ClientError extends Error {
  /** A GraphQL error's `extensions.code`, or a socket's close code. */
  readonly code?: string | number;

  constructor(message: string, code?: string | number) {
    super(message);
    this.code = code;
  }
}

/** Converts an array of GraphQL errors, or a socket's close or error event. */
function toClientError(failure: Data): ClientError {
  if (Array.isArray(failure)) return new ClientError(failure[0].message, failure[0].extensions?.code);
  return new ClientError(failure.reason || failure.message || 'The socket closed', failure.code);
}

/** Polls `predicate` and returns its first truthy result. Throws after `timeoutMs`. */
export async function waitUntil<Value>(predicate: () => Value | Promise<Value>, timeoutMs = 30_000) {
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await sleep(10)) {
    const value = await predicate();
    if (value) return value as Exclude<NonNullable<Value>, false>;
  }
  throw new Error(`Timed out waiting for ${predicate.toString()}`);
}

export interface Subscription {
  /** The root field's value in each result so far. */
  events: Data[];
  ended: boolean;
  error?: ClientError;
  /** Resolves with this subscription when it completes or fails. */
  done: Promise<Subscription>;
  stop(): void;
}

function startSubscription(socket: Client, query: string, variables?: Record<string, unknown>): Subscription {
  const subscription = { events: [] as Data[], ended: false } as Subscription;
  subscription.done = new Promise((resolve) => {
    const endSubscription = () => resolve(Object.assign(subscription, { ended: true }));
    const recordError = (failure: unknown) => (subscription.error ??= toClientError(failure));
    subscription.stop = socket.subscribe(
      { query, variables },
      {
        next: ({ data, errors }) =>
          errors ? recordError(errors) : subscription.events.push(Object.values(data!)[0]),
        error(failure) {
          recordError(failure);
          endSubscription();
        },
        complete: endSubscription,
      },
    );
  });
  return subscription;
}

export type ApiClient = ReturnType<typeof createApiClient>;

/** Creates a client for the server at `url`. Without credentials, its requests are unauthenticated. */
export function createApiClient(url: string, { key, cookie }: Credentials = {}) {
  const bearer = key ? { authorization: `Bearer ${key}` } : undefined;
  const cookies = cookie ? { cookie } : undefined;
  // The socket opens for the first subscription, closes after the last, and never reconnects.
  const socket = createClient({
    url: `${url.replace('http', 'ws')}/graphql`,
    webSocketImpl: class extends WebSocket {
      constructor(address: string, protocol: string) {
        super(address, protocol, { headers: cookies });
      }
    },
    connectionParams: bearer,
    retryAttempts: 0,
  });

  const api = {
    fetch(path: string, init: Omit<RequestInit, 'headers'> & { headers?: Record<string, string> } = {}) {
      return fetch(new URL(path, url), { ...init, headers: { ...bearer, ...cookies, ...init.headers } });
    },
    post(path: string, body: unknown, headers?: Record<string, string>) {
      const json = { 'content-type': 'application/json' };
      return api.fetch(path, {
        method: 'POST',
        headers: { ...json, ...headers },
        body: JSON.stringify(body),
      });
    },
    /** Returns the data of a query or mutation, or throws its first error as a ClientError. */
    async query(query: string, variables?: Record<string, unknown>): Promise<Data> {
      const { data, errors }: Data = await (await api.post('/graphql', { query, variables })).json();
      if (errors) throw toClientError(errors);
      return data;
    },
    /** Returns the payload, as in `mutate('createConversation', {}, 'conversation { id }')`. */
    async mutate(name: string, input: object, selection = '__typename'): Promise<Data> {
      const type = `${name[0]!.toUpperCase()}${name.slice(1)}Input`;
      const mutation = `mutation ($input: ${type}!) { ${name}(input: $input) { ${selection} } }`;
      return (await api.query(mutation, { input }))[name];
    },
    /** Runs any operation over the WebSocket. */
    subscribe: (query: string, variables?: Record<string, unknown>) =>
      startSubscription(socket, query, variables),
  };
  return api;
}
