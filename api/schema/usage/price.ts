import {
  DEFAULT_CACHE_WRITE_FACTOR,
  listPrices,
  removePrice,
  setPrice,
  type ModelPrice,
} from '../../usage/prices.ts';
import { builder } from '../builder.ts';
import { defineObjectPayload } from '../payloads.ts';

const authScopes = { scope: 'ADMIN' } as const;
const MODEL = 'The model, as `provider/model`. The provider name is case-insensitive.';
const INPUT = 'The price per million input tokens.';
const OUTPUT = 'The price per million output tokens.';
const CACHED = 'The price per million cached input tokens. If null, the `input` price applies.';
const CACHE_WRITE = `The price per million input tokens written to the cache. If null, ${DEFAULT_CACHE_WRITE_FACTOR} times the \`input\` price applies.`;

const PriceType = builder.objectRef<ModelPrice>('ModelPrice').implement({
  description: "A model's token prices. All prices use one currency, chosen by the administrator.",
  fields: (t) => ({
    model: t.exposeString('model', { description: MODEL }),
    input: t.exposeFloat('input', { description: INPUT }),
    output: t.exposeFloat('output', { description: OUTPUT }),
    cachedInput: t.exposeFloat('cachedInput', { nullable: true, description: CACHED }),
    cacheWrite: t.exposeFloat('cacheWrite', { nullable: true, description: CACHE_WRITE }),
  }),
});

builder.queryField('modelPrices', (t) =>
  t.field({
    type: [PriceType],
    description: 'The prices set by administrators, sorted by model.',
    resolve: (_root, _args, { services }) => listPrices(services.db),
  }),
);

builder.relayMutationField(
  'setModelPrice',
  {
    inputFields: (t) => ({
      model: t.string({ required: true, description: MODEL }),
      input: t.float({ required: true, description: INPUT }),
      output: t.float({ required: true, description: OUTPUT }),
      cachedInput: t.float({ description: CACHED }),
      cacheWrite: t.float({ description: CACHE_WRITE }),
    }),
  },
  {
    description:
      "Sets a model's prices. They apply to all usage, including past usage. Requires the ADMIN scope.",
    authScopes,
    resolve: (_root, { input }, { services, viewer }) => setPrice(services.db, viewer, input),
  },
  defineObjectPayload('price', PriceType),
);

builder.relayMutationField(
  'removeModelPrice',
  { inputFields: (t) => ({ model: t.string({ required: true, description: MODEL }) }) },
  {
    description: "Removes a model's prices. Requires the ADMIN scope.",
    authScopes,
    async resolve(_root, { input }, { services, viewer }) {
      return { model: await removePrice(services.db, viewer, input.model) };
    },
  },
  { outputFields: (t) => ({ model: t.exposeString('model', { description: MODEL }) }) },
);
