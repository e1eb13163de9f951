import { waitUntil, type Data } from '../support/api.ts';
import { createChatClient } from '../support/chat.ts';
import type { ModelCall, Script } from '../support/model-server.ts';
import type { TestServer } from '../support/server.ts';

const CONTEXT = `context {
  tokens budget truncated problem systemPrompt summary summaryCut
  checkpoint { id position hasGap edited } compaction { running error }
  compactionEstimate { messages requests inputTokens }
  items { messageId role text tokens pinned cut pruned } }`;

export function getRequestTexts({ body }: ModelCall): string[] {
  return body.messages.map(({ content }) =>
    typeof content === 'string' ? content : (content ?? []).map(({ text }) => text).join(''),
  );
}

/** The numbers of the notes in a text, in order. */
export function findNoteNumbers(text: string): number[] {
  return [...text.matchAll(/note-(\d+)-end/g)].map((match) => Number(match[1]));
}

export function createRange(from: number, to: number): number[] {
  return Array.from({ length: to - from }, (_, index) => from + index);
}

/** About 50 tokens each. */
export function buildNotes(from: number, to: number): string[] {
  return createRange(from, to).map(
    (number) => `note-${number}-end ${'all work and no play makes a dull day '.repeat(5)}`,
  );
}

/**
 * Returns a factory for conversations of numbered notes. Each has its own model name, which identifies its
 * requests.
 */
export function createFixtureFactory(server: () => TestServer) {
  const chat = createChatClient(server);
  const scripts = new Map<string, Script>();

  return async function createFixture(count: number, settings: object = { contextTokenBudget: 4000 }) {
    const { api, model } = server();
    const name = `model-${scripts.size}`;
    const isSummary = /^<(earlier_summary|new_messages)>/;
    if (scripts.size === 0) model.on(isSummary, (reply) => scripts.get(reply.body.model)!(reply));
    const getModelRequests = () => model.requests.filter(({ body }) => body.model === name);
    const listSummaryRequests = () => getModelRequests().filter(({ prompt }) => isSummary.test(prompt));
    scripts.set(name, (reply) => reply.text(`Summary ${listSummaryRequests().length}.`));
    const id = await chat.create({ model: `openai/${name}`, ...settings });
    const ids = count > 0 ? await chat.append(id, buildNotes(0, count)) : [];
    const readContext = async (): Promise<Data> => (await chat.getNode(id, 'Conversation', CONTEXT)).context;
    const listReplyRequests = () => getModelRequests().filter(({ prompt }) => !isSummary.test(prompt));

    /** Runs `mutation`, and returns the ended swipe with the texts of the last model request. */
    async function runMutation(mutation: string, input: object) {
      const startedReply = await chat.start(mutation, input);
      return {
        ...startedReply,
        swipe: await chat.waitUntilEnded(startedReply.id),
        sent: getRequestTexts(listReplyRequests().at(-1)!),
      };
    }

    return {
      id,
      ids,
      model: `openai/${name}`,
      context: readContext,
      replies: listReplyRequests,
      summaries: listSummaryRequests,
      runMutation,
      send: (text: string, input = {}) => runMutation('sendMessage', { conversationId: id, text, ...input }),
      setSummaryScript: (script: Script) => scripts.set(name, script),
      compact: (client = api) => client.mutate('compactConversation', { conversationId: id }),
      /** Runs `work`, waits for the compaction that it starts to end, and returns the event kinds. */
      async runAndWaitForCompaction(work: () => Promise<unknown>) {
        const feed = chat.subscribeToEvents(await chat.getEventCursor(), id);
        await work();
        await waitUntil(() => feed.events.some(({ kind }) => kind === 'COMPACTION_ENDED'));
        feed.stop();
        return feed.events.map(({ kind }) => kind);
      },
    };
  };
}
