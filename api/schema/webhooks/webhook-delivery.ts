import {
  encodeDeliveryCursor,
  findDelivery,
  listDeliveries,
  redeliverWebhookEvent,
  type Delivery,
} from '../../webhooks/deliveries.ts';
import { getEventType } from '../../webhooks/payload.ts';
import { MAX_LOGGED_DELIVERIES } from '../../webhooks/queue.ts';
import { builder } from '../builder.ts';
import { defineConnectionType, defineForwardPageArgs, toConnection } from '../connection.ts';
import { defineIdField } from '../payloads.ts';
import { WebhookType } from './webhook.ts';

const Status = builder.enumType('DeliveryStatus', {
  description: 'The state of a webhook delivery.',
  values: {
    PENDING: { description: 'The delivery is in progress, or waiting to be retried.' },
    DELIVERED: { description: 'The receiver responded with a 2xx status.' },
    FAILED: {
      description: 'Retries stopped after about three days. `redeliverWebhook` can still send the delivery.',
    },
  },
});

const DeliveryType = builder.objectRef<Delivery>('WebhookDelivery');
builder.node(DeliveryType, {
  description: 'The delivery of one event to one webhook. Its id is sent as the `webhook-id` header.',
  id: { resolve: ({ id }) => id },
  loadWithoutCache: (id, { services, viewer }) => findDelivery(services.db, viewer, id),
  fields: (t) => ({
    type: t.string({
      description:
        'The `type` in the request body, such as `message.added`. The type `events.expired` reports missed events.',
      resolve: ({ event }) => getEventType(event),
    }),
    conversationId: t.id({
      nullable: true,
      description: "The id of the event's conversation, if any.",
      resolve: ({ event }) => ('conversationId' in event ? event.conversationId : null),
    }),
    status: t.expose('status', { type: Status, description: "The delivery's state." }),
    attempts: t.exposeInt('attempts', {
      description: 'The number of requests made, including redeliveries.',
    }),
    responseStatus: t.exposeInt('responseStatus', {
      nullable: true,
      description: 'The HTTP response status of the last attempt.',
    }),
    error: t.exposeString('error', {
      nullable: true,
      description: 'The error message of the last attempt, if it failed.',
    }),
    createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When the delivery was queued.' }),
    lastAttemptAt: t.expose('lastAttemptAt', {
      type: 'DateTime',
      nullable: true,
      description: 'When the last attempt was made.',
    }),
    nextAttemptAt: t.expose('nextAttemptAt', {
      type: 'DateTime',
      nullable: true,
      description:
        'When the next attempt is due, if the webhook is enabled. Null unless `status` is PENDING.',
    }),
  }),
});

const DeliveryConnection = defineConnectionType('WebhookDelivery', DeliveryType);

builder.objectField(WebhookType, 'deliveries', (t) =>
  t.field({
    type: DeliveryConnection,
    description: `The webhook's deliveries, newest first: all pending, the last ${MAX_LOGGED_DELIVERIES} delivered and the last ${MAX_LOGGED_DELIVERIES} failed.`,
    args: {
      ...defineForwardPageArgs(t),
      status: t.arg({ type: Status, description: 'Only deliveries with this status.' }),
    },
    resolve: async (webhook, args, { services }) =>
      toConnection(await listDeliveries(services.db, webhook, args), encodeDeliveryCursor),
  }),
);

builder.relayMutationField(
  'redeliverWebhook',
  { inputFields: (t) => ({ deliveryId: defineIdField(t, 'delivery') }) },
  {
    description:
      'Sends a delivery again, with the same id. If the webhook is paused, the delivery waits until it is resumed.',
    resolve: (_root, { input }, { services, viewer }) =>
      redeliverWebhookEvent(services.db, viewer, input.deliveryId),
  },
  {
    outputFields: (t) => ({
      delivery: t.field({
        type: DeliveryType,
        description: 'The delivery after the mutation.',
        resolve: (delivery) => delivery,
      }),
      webhook: t.field({
        type: WebhookType,
        nullable: true,
        description: "The delivery's webhook. Nothing is sent while its `enabled` is false.",
        resolve: ({ webhookId }, _args, { services, viewer }) => services.webhooks.find(viewer, webhookId),
      }),
    }),
  },
);
