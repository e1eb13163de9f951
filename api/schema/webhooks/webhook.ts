import { LIMITS } from '../../lib/limits.ts';
import type { Webhook, WebhookWithSecret } from '../../webhooks/webhooks.ts';
import { builder } from '../builder.ts';
import { EventKindType } from '../events/event.ts';
import {
  defineIdempotencyKeyField,
  defineIdField,
  defineObjectPayload,
  deletionPayload,
  type Payload,
} from '../payloads.ts';

const URL_NOTE =
  'The URL to which events are posted. It must be a public address, unless WEBHOOK_ALLOWED_TARGETS allows it.';
const KINDS_NOTE = 'The event kinds to deliver. An empty list means all kinds.';

export const WebhookType = builder.objectRef<Webhook>('Webhook');
builder.node(WebhookType, {
  description: "An HTTP endpoint that receives the viewer's events, except those of temporary conversations.",
  id: { resolve: ({ id }) => id },
  loadWithoutCache: (id, { services, viewer }) => services.webhooks.find(viewer, id),
  fields: (t) => ({
    url: t.exposeString('url', { description: 'The URL to which events are posted.' }),
    name: t.exposeString('name', { nullable: true, description: "The webhook's display name." }),
    kinds: t.expose('kinds', { type: [EventKindType], description: KINDS_NOTE }),
    enabled: t.exposeBoolean('enabled', {
      description:
        'False if the webhook was paused: by its owner, by a 410 response, or by revocation of the API key that configured it. When enabled again, delivery resumes where it stopped.',
    }),
    createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When the webhook was created.' }),
  }),
});

builder.queryField('webhooks', (t) =>
  t.field({
    type: [WebhookType],
    description: `The viewer's webhooks, oldest first. There are at most ${LIMITS.webhooksPerUser}.`,
    resolve: (_root, _args, { services, viewer }) => services.webhooks.list(viewer),
  }),
);

const secretPayload: Payload<WebhookWithSecret> = {
  outputFields: (t) => ({
    webhook: t.expose('webhook', { type: WebhookType, description: 'The webhook after the mutation.' }),
    secret: t.exposeString('secret', {
      description: "The secret for verifying the webhook's signatures. It cannot be retrieved later.",
    }),
  }),
};

builder.relayMutationField(
  'createWebhook',
  {
    inputFields: (t) => ({
      url: t.string({ required: true, description: URL_NOTE }),
      name: t.string({ description: 'A display name for the webhook.' }),
      kinds: t.field({ type: [EventKindType], description: KINDS_NOTE }),
      idempotencyKey: defineIdempotencyKeyField(t, { returnsSecret: true }),
    }),
  },
  {
    description: 'Creates a webhook that posts future events to `url`.',
    resolve: (_root, { input }, { services, viewer }) => services.webhooks.create(viewer, input),
  },
  secretPayload,
);

builder.relayMutationField(
  'updateWebhook',
  {
    inputFields: (t) => ({
      webhookId: defineIdField(t, 'webhook'),
      url: t.string({ description: URL_NOTE }),
      name: t.string({ description: 'The new display name. Null removes the name.' }),
      kinds: t.field({ type: [EventKindType], description: KINDS_NOTE }),
      enabled: t.boolean({ description: 'False pauses deliveries, and true resumes them.' }),
    }),
  },
  {
    description:
      'Updates a webhook and retries its pending deliveries immediately. Omitted fields are unchanged.',
    resolve: (_root, { input }, { services, viewer }) =>
      services.webhooks.update(viewer, input.webhookId, input),
  },
  defineObjectPayload('webhook', WebhookType),
);

builder.relayMutationField(
  'rotateWebhookSecret',
  { inputFields: (t) => ({ webhookId: defineIdField(t, 'webhook') }) },
  {
    description: "Replaces a webhook's signing secret, effective from the next request.",
    resolve: (_root, { input }, { services, viewer }) =>
      services.webhooks.rotateSecret(viewer, input.webhookId),
  },
  secretPayload,
);

builder.relayMutationField(
  'deleteWebhook',
  { inputFields: (t) => ({ webhookId: defineIdField(t, 'webhook') }) },
  {
    description: 'Deletes a webhook, its delivery log and its pending deliveries.',
    async resolve(_root, { input }, { services, viewer }) {
      await services.webhooks.delete(viewer, input.webhookId);
      return { deletedId: input.webhookId };
    },
  },
  deletionPayload,
);
