import { createParser } from 'eventsource-parser';
import { ClientError, type ApiClient, type Data } from '../support/api.ts';

/** Converts the error object of a `/v1` response or stream event to the error of the GraphQL client. */
const toClientError = ({ message, code }: Data) => new ClientError(message, String(code).toUpperCase());

export async function assertSuccessful(response: Response) {
  if (!response.ok) throw toClientError(((await response.json()) as Data).error);
  return response;
}

/** Returns the final response object if `events` includes the terminal event. */
export function findFinalResponse(events: Data[]): Data {
  const { response } = events.at(-1) ?? {};
  return response?.status === 'in_progress' ? undefined : response;
}

/** Appends the events after the last of `events`, until the stream ends. Throws if it fails. */
export async function appendResponseEvents(api: ApiClient, id: string, events: Data[], signal?: AbortSignal) {
  const startingAfter = events.at(-1)?.sequence_number ?? -1;
  const path = `/v1/responses/${id}?stream=true&starting_after=${startingAfter}`;
  const { body } = await assertSuccessful(await api.fetch(path, { signal }));
  const parser = createParser({
    onEvent({ data }) {
      if (data === '[DONE]') return;
      const event = JSON.parse(data);
      if (event.type === 'error') throw toClientError(event.error);
      events.push(event);
    },
  });
  for await (const text of body!.pipeThrough(new TextDecoderStream())) parser.feed(text);
}
