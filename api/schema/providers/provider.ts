import type { ProviderView } from '../../providers/administration.ts';
import { builder } from '../builder.ts';
import { defineObjectPayload } from '../payloads.ts';

const authScopes = { scope: 'ADMIN' } as const;

const KindType = builder.enumType('ProviderKind', {
  description: 'The API protocol of a provider.',
  values: {
    OPENAI: {
      description:
        "OpenAI's Responses API at OpenAI's own address. At any other address, Chat Completions, as on Ollama, llama.cpp, vLLM and OpenRouter.",
    },
    OPENAI_RESPONSES: { description: "OpenAI's Responses API at any address." },
    AZURE: {
      description: "Azure OpenAI's Responses API. It requires `baseUrl`, and its models are deployments.",
    },
    ANTHROPIC: { description: "Anthropic's Messages API." },
    GEMINI: { description: "Google's Gemini API." },
  },
});

const ProviderType = builder.objectRef<ProviderView>('Provider').implement({
  description: 'A server that runs models.',
  fields: (t) => ({
    name: t.exposeString('name', {
      description: "The provider's name, which is the prefix of its model ids.",
    }),
    kind: t.expose('kind', { type: KindType, description: "The provider's API protocol." }),
    baseUrl: t.exposeString('baseUrl', { description: "The base URL of the provider's API." }),
    hasKey: t.exposeBoolean('hasKey', {
      description: 'True if an API key is configured. The key itself is never returned.',
    }),
    fromEnvironment: t.exposeBoolean('fromEnvironment', {
      description:
        'True if the provider is configured by environment variables, and is therefore read-only in this API.',
    }),
    error: t.exposeString('error', {
      nullable: true,
      description: "The error message, if listing the provider's models failed.",
    }),
  }),
});

builder.queryField('providers', (t) =>
  t.field({
    type: [ProviderType],
    description:
      'All providers: those from environment variables, then stored ones, oldest first. Requires the ADMIN scope.',
    authScopes,
    resolve: (_root, _args, { services, viewer }) => services.providers.administration.list(viewer),
  }),
);

builder.relayMutationField(
  'saveProvider',
  {
    inputFields: (t) => ({
      name: t.string({
        required: true,
        description: "The provider's name: up to 40 letters, digits, dots, hyphens or underscores.",
      }),
      kind: t.field({ type: KindType, required: true, description: "The provider's API protocol." }),
      baseUrl: t.string({
        description: 'The base URL of the API. Defaults to the official endpoint for `kind`.',
      }),
      apiKey: t.string({
        description:
          'The API key. If omitted, the stored key is kept unless `baseUrl` changes. An empty string removes the key.',
      }),
      overwrite: t.boolean({
        defaultValue: true,
        description:
          'If false and a provider named `name` exists (case-insensitive), fails with CONFLICT and changes nothing.',
      }),
    }),
  },
  {
    description:
      'Creates a provider, or replaces the one with the same name, and tests the connection. Requires the ADMIN scope.',
    authScopes,
    resolve: (_root, { input }, { services, viewer }) =>
      services.providers.administration.save(viewer, input),
  },
  defineObjectPayload('provider', ProviderType),
);

builder.relayMutationField(
  'deleteProvider',
  { inputFields: (t) => ({ name: t.string({ required: true, description: "The provider's name." }) }) },
  {
    description:
      'Deletes a provider and its API key. Conversations that use it must be given another model. Requires the ADMIN scope.',
    authScopes,
    resolve: async (_root, { input }, { services, viewer }) => ({
      deletedName: await services.providers.administration.delete(viewer, input.name),
    }),
  },
  {
    outputFields: (t) => ({
      deletedName: t.exposeString('deletedName', { description: 'The name of the deleted provider.' }),
    }),
  },
);
