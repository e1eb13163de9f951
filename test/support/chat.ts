import { expect } from 'vitest';
import { waitUntil, type ApiClient, type Data, type Subscription } from './api.ts';

const SWIPE = `id index label status text error model finishReason durationMs cursor
  usage { inputTokens outputTokens } parts { __typename ... on TextPart { text } ... on ReasoningPart { text } }`;
const MESSAGE = `id role text swipeCount selectedSwipe { id index } swipes(first: 50) { nodes { id index label text } }`;

export function apiErrorMatching(code: string, message: RegExp = /./) {
  return { code, message: expect.stringMatching(message) };
}

/** The answer text that a `replyStream` has delivered so far. */
export function getStreamedText(subscription: Subscription): string {
  return subscription.events.flatMap((event) => (event.kind === 'TEXT' ? [event.text] : [])).join('');
}

/**
 * Common operations. `getServer` is called for each request, because a restart replaces the server's client.
 */
export function createChatClient(getServer: () => { api: ApiClient }) {
  const getApi = () => getServer().api;
  const chat = {
    async getNode(id: string, type: string, selection: string): Promise<Data> {
      return (
        await getApi().query(`query ($id: ID!) { node(id: $id) { ... on ${type} { ${selection} } } }`, { id })
      ).node;
    },
    getSwipe: (id: string) => chat.getNode(id, 'Swipe', SWIPE),
    getMessage: (id: string) => chat.getNode(id, 'Message', MESSAGE),
    waitUntilEnded: (id: string) =>
      waitUntil(() => chat.getSwipe(id).then((swipe) => swipe.status !== 'STREAMING' && swipe)),
    async create(input: object = {}): Promise<string> {
      return (await getApi().mutate('createConversation', input, 'conversation { id }')).conversation.id;
    },
    /** Appends `texts` with alternating roles, starting with USER. Returns the message ids. */
    async append(conversationId: string, texts: string[]): Promise<string[]> {
      const messages = texts.map((text, index) => ({ role: index % 2 ? 'ASSISTANT' : 'USER', text }));
      const payload = await getApi().mutate(
        'appendMessages',
        { conversationId, messages },
        'messages { id }',
      );
      return payload.messages.map(({ id }: Data) => id);
    },
    /** Runs a mutation that starts a reply. */
    async start(name: string, input: object) {
      const payload = await getApi().mutate(
        name,
        input,
        'conversation { id } message { id } reply { id message { id } }',
      );
      const { conversation, message, reply } = payload;
      return {
        id: reply.id,
        messageId: reply.message.id,
        firstId: message.id,
        conversationId: conversation.id,
      };
    },
    send: (text: string, input: object = {}) => chat.start('sendMessage', { text, ...input }),
    async getPage(id: string, args: object = { last: 200 }, selection = 'id text'): Promise<Data> {
      const query = `query ($id: ID!, $first: Int, $after: String, $last: Int, $before: String, $around: ID, $through: ID) {
        conversation(id: $id) {
          messages(first: $first, after: $after, last: $last, before: $before, around: $around, through: $through) {
            nodes { ${selection} } pageInfo { hasNextPage hasPreviousPage startCursor endCursor } } } }`;
      return (await getApi().query(query, { id, ...args })).conversation.messages;
    },
    async getTexts(id: string, args?: object): Promise<string[]> {
      return (await chat.getPage(id, args)).nodes.map(({ text }: Data) => text);
    },
    subscribeToReply: (swipeId: string, after?: string) =>
      getApi().subscribe(
        `subscription ($swipeId: ID!, $after: String) { replyStream(swipeId: $swipeId, after: $after) {
          cursor ... on ReplyDelta { kind text } ... on ReplyEnded { swipe { status text } } } }`,
        { swipeId, after },
      ),
    getEventCursor: async (): Promise<string> => (await getApi().query('{ eventCursor }')).eventCursor,
    subscribeToEvents: (after: string, conversationId?: string) =>
      getApi().subscribe(
        `subscription ($after: String, $conversationId: ID) { events(after: $after, conversationId: $conversationId) {
          cursor kind conversationId messageId swipeId } }`,
        { after, conversationId },
      ),
  };
  return chat;
}
