import type { ModelCapabilities } from '../../providers/model.ts';
import type { ListedModel } from '../../providers/providers.ts';
import { builder } from '../builder.ts';
import { ReasoningEffortType } from '../history/sampling.ts';
import { defineObjectPayload } from '../payloads.ts';

const authScopes = { scope: 'ADMIN' } as const;

const CapabilitiesType = builder.objectRef<ModelCapabilities>('ModelCapabilities').implement({
  description: 'What a model supports. A feature counts as supported unless it is known not to be.',
  fields: (t) => ({
    reasoningEfforts: t.expose('reasoningEfforts', {
      type: [ReasoningEffortType],
      description:
        "The supported values of `reasoningEffort`. Empty if the model's reasoning cannot be configured.",
    }),
    structuredOutput: t.exposeBoolean('structuredOutput', {
      description: 'Whether the model supports `responseSchema`.',
    }),
    tools: t.exposeBoolean('tools', { description: 'Whether the model can call tools.' }),
    images: t.exposeBoolean('images', { description: 'Whether the model accepts images.' }),
    unsupportedSettings: t.exposeStringList('unsupportedSettings', {
      description: 'The names of the `Sampling` fields that are never sent to the model.',
    }),
  }),
});

const ModelType = builder.objectRef<ListedModel>('Model').implement({
  description: 'A language model that can generate replies.',
  fields: (t) => ({
    id: t.exposeString('id', {
      description: 'The id, as `provider/model`. Pass it to any `model` argument.',
    }),
    name: t.exposeString('name', { description: 'The display name.' }),
    provider: t.exposeString('provider', { description: "The provider's name." }),
    contextWindow: t.exposeInt('contextWindow', {
      nullable: true,
      description: 'The maximum tokens in a request and its reply combined. Null if unknown.',
    }),
    maxOutputTokens: t.exposeInt('maxOutputTokens', {
      nullable: true,
      description: 'The maximum tokens in a reply. Null if unknown.',
    }),
    capabilities: t.expose('capabilities', {
      type: CapabilitiesType,
      description: 'What the model supports.',
    }),
  }),
});

builder.queryFields((t) => ({
  models: t.field({
    type: [ModelType],
    description:
      'The chat models of all providers. For an unavailable provider, its most recent list is used.',
    resolve: (_root, _args, { services }) => services.providers.listModels(),
  }),
  defaultModel: t.string({
    description: 'The id of the model used by conversations whose `model` is null.',
    resolve: (_root, _args, { services }) => services.providers.getDefaultModelId(),
  }),
}));

builder.relayMutationField(
  'setDefaultModel',
  {
    inputFields: (t) => ({
      model: t.string({
        description: 'The model, as `provider/model`. If omitted, a model of the first provider is used.',
      }),
    }),
  },
  {
    description:
      'Sets the default model for all users. Fails with CONFLICT if the DEFAULT_MODEL environment variable is set. Requires the ADMIN scope.',
    authScopes,
    async resolve(_root, { input }, { services: { providers }, viewer }) {
      await providers.administration.setDefaultModel(viewer, input.model ?? null);
      return { defaultModel: await providers.getDefaultModelId() };
    },
  },
  {
    outputFields: (t) => ({
      defaultModel: t.exposeString('defaultModel', {
        description: 'The default model id after the mutation.',
      }),
    }),
  },
);

builder.relayMutationField(
  'setModelLimits',
  {
    inputFields: (t) => ({
      model: t.string({
        required: true,
        description: 'The model, as `provider/model`. It does not have to be listed in `models`.',
      }),
      contextWindow: t.int({
        description: "The context window, in tokens. If omitted, the provider's value applies.",
      }),
      maxOutputTokens: t.int({
        description: "The maximum tokens in a reply. If omitted, the provider's value applies.",
      }),
    }),
  },
  {
    description:
      'Overrides both token limits of a model, for providers that report missing or incorrect limits. Requires the ADMIN scope.',
    authScopes,
    resolve: async (_root, { input }, { services: { providers }, viewer }) =>
      providers.describeModel(await providers.administration.setModelLimits(viewer, input)),
  },
  defineObjectPayload('model', ModelType),
);
