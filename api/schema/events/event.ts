import { encodeEventCursor, getCurrentEventCursor, subscribeToEvents } from '../../events/feed.ts';
import { EVENT_KINDS, type Event, type EventKind } from '../../events/log.ts';
import { findConversation, findMessage, findSwipe } from '../../history/index.ts';
import { builder } from '../builder.ts';
import { ConversationType, MessageType, SwipeType } from '../object-refs.ts';

const kinds = Object.entries(EVENT_KINDS).map(([kind, description]) => [kind, { description }]);

export const EventKindType = builder.enumType('EventKind', {
  description: 'The type of change that an event reports.',
  values: Object.fromEntries(kinds) as Record<EventKind, { description: string }>,
});

const CURRENT_STATE_NOTE =
  "The object's current state, not its state at the time of the event. Null if it has since been deleted.";

export const EventType = builder.objectRef<Event>('Event').implement({
  description: 'A change to a conversation. Streamed tokens are not events: use `replyStream` for those.',
  fields: (t) => ({
    cursor: t.string({
      description: 'Pass it as `after` to resume after this event.',
      resolve: ({ number }) => encodeEventCursor(number),
    }),
    kind: t.expose('kind', { type: EventKindType, description: 'The type of change.' }),
    createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When the change occurred.' }),
    conversationId: t.exposeID('conversationId', { description: 'The id of the affected conversation.' }),
    messageId: t.exposeID('messageId', {
      nullable: true,
      description: 'The id of the affected message, if any.',
    }),
    swipeId: t.exposeID('swipeId', { nullable: true, description: 'The id of the affected swipe, if any.' }),
    conversation: t.field({
      type: ConversationType,
      nullable: true,
      description: CURRENT_STATE_NOTE,
      resolve: ({ conversationId }, _args, { services, viewer, readBudget }) =>
        findConversation(services.db, viewer, conversationId, readBudget),
    }),
    message: t.field({
      type: MessageType,
      nullable: true,
      description: CURRENT_STATE_NOTE,
      resolve: ({ messageId }, _args, { services, viewer, readBudget }) =>
        messageId ? findMessage(services.db, viewer, messageId, readBudget) : null,
    }),
    swipe: t.field({
      type: SwipeType,
      nullable: true,
      description: CURRENT_STATE_NOTE,
      resolve: ({ swipeId }, _args, { services, viewer, readBudget }) =>
        swipeId ? findSwipe(services.db, viewer, swipeId, readBudget) : null,
    }),
  }),
});

builder.queryField('eventCursor', (t) =>
  t.string({
    description:
      "The cursor at the current end of the viewer's event feed. Fetch it in a separate request before loading data, then pass it to `events` as `after`.",
    resolve: (_root, _args, { services, viewer }) => getCurrentEventCursor(services.db, viewer),
  }),
);

builder.subscriptionField('events', (t) =>
  t.field({
    type: EventType,
    description:
      "Delivers every change to the viewer's conversations after the cursor, once and in order. Fails with CURSOR_EXPIRED if those events are no longer retained.",
    args: {
      after: t.arg.string({
        description: 'The cursor to resume after. If omitted, only new events are delivered.',
      }),
      conversationId: t.arg.id({ description: 'Only events of this conversation.' }),
    },
    subscribe: (_root, filter, { services, viewer }) => subscribeToEvents(services.db, viewer, filter),
    resolve: (event: Event) => event,
  }),
);
