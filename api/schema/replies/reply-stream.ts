import { getMessage } from '../../history/index.ts';
import { encodePosition, getContentEnd } from '../../replies/position.ts';
import {
  subscribeToReply,
  type ReplyDelta,
  type ReplyEnded,
  type ReplyEvent,
  type ReplyPart,
  type ReplyToolCall,
} from '../../replies/stream.ts';
import { builder } from '../builder.ts';
import { PartType, ToolPartType } from '../history/part.ts';
import { MessageType, SwipeType } from '../object-refs.ts';

const ReplyEventType = builder.interfaceRef<ReplyEvent>('ReplyEvent').implement({
  description: 'An event of a reply stream. Its content is stored before it is sent.',
  resolveType(event) {
    if ('text' in event) return 'ReplyDelta';
    if ('call' in event) return 'ReplyToolCall';
    return 'part' in event ? 'ReplyPart' : 'ReplyEnded';
  },
  fields: (t) => ({
    cursor: t.exposeString('cursor', { description: 'Pass it as `after` to resume after this event.' }),
  }),
});

const DeltaKind = builder.enumType('DeltaKind', {
  description: 'The kind of part that new text belongs to.',
  values: { TEXT: { description: 'Answer text.' }, REASONING: { description: 'Reasoning text.' } },
});

builder.objectRef<ReplyDelta>('ReplyDelta').implement({
  description:
    'Text to append to the reply. One subscription never repeats text. To merge a repeat from another, write `text` at `offset` in the part at `partIndex`.',
  interfaces: [ReplyEventType],
  fields: (t) => ({
    kind: t.expose('kind', { type: DeltaKind, description: 'Whether `text` is answer text or reasoning.' }),
    text: t.exposeString('text', {
      description: 'The new text: one token, or several if the subscriber is behind.',
    }),
    partIndex: t.exposeInt('partIndex', {
      description: 'The index in `Swipe.parts` of the part that `text` belongs to.',
    }),
    offset: t.exposeInt('offset', {
      description: "The offset of `text` in that part's text, in UTF-16 code units.",
    }),
  }),
});

builder.objectRef<ReplyToolCall>('ReplyToolCall').implement({
  description:
    'A tool call was added, or its status changed. `call` replaces any earlier part with the same id.',
  interfaces: [ReplyEventType],
  fields: (t) => ({
    call: t.expose('call', {
      type: ToolPartType,
      description: 'The tool call, including its result once available.',
    }),
  }),
});

builder.objectRef<ReplyPart>('ReplyPart').implement({
  description: 'A source or a generated file was appended to the reply.',
  interfaces: [ReplyEventType],
  fields: (t) => ({
    part: t.expose('part', { type: PartType, description: 'A `SourcePart` or a `FilePart`.' }),
  }),
});

builder.objectRef<ReplyEnded>('ReplyEnded').implement({
  description:
    'The last event of a stream, for any outcome. It is also sent when the reply waits for the approval or result of a tool call.',
  interfaces: [ReplyEventType],
  fields: (t) => ({
    swipe: t.expose('swipe', { type: SwipeType, description: 'The swipe, with its final status.' }),
    message: t.field({
      type: MessageType,
      description: "The swipe's message. Select its `id` and `text` to update them in a normalised cache.",
      resolve: ({ swipe }, _args, { services, viewer, readBudget }) =>
        getMessage(services.db, viewer, swipe.messageId, readBudget),
    }),
  }),
});

builder.objectField(SwipeType, 'cursor', (t) =>
  t.string({
    description:
      'Pass it to `replyStream` as `after` to receive the content that follows the `parts` and `text` in the same response.',
    resolve: ({ parts }) => encodePosition(getContentEnd(parts)),
  }),
);

builder.subscriptionField('replyStream', (t) =>
  t.field({
    type: ReplyEventType,
    description:
      "Delivers the swipe's stored content after the cursor, then live content, then one `ReplyEnded`. Subscribe at any time before, during or after generation. Fails with NOT_FOUND if the swipe is deleted.",
    args: {
      swipeId: t.arg.id({ required: true, description: "The swipe's id." }),
      after: t.arg.string({
        description:
          'The cursor to resume after. If omitted, the stream starts at the beginning of the swipe.',
      }),
    },
    subscribe: (_root, { swipeId, after }, { services, viewer }) =>
      subscribeToReply(services, viewer, swipeId, after),
    resolve: (event: ReplyEvent) => event,
  }),
);
