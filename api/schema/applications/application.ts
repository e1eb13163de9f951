import {
  getApplicationLimits,
  updateApplicationLimits,
  type ApplicationLimits,
} from '../../applications/limits.ts';
import { readAmount, selectApplicationTokens } from '../../quotas/measures.ts';
import { builder } from '../builder.ts';
import { defineObjectPayload } from '../payloads.ts';

const DESCRIPTIONS = {
  requestsPerMinute: "The default rate limit of each end user. Null means the server's limit for a user.",
  tokensPerMonth: "The default token quota of each end user. Null means the server's quota for a user.",
  totalRequestsPerMinute: 'The rate limit of all end users together. Null means no limit.',
  totalTokensPerMonth: "The token quota of all end users together. Null means the server's quota for a user.",
};

const LimitsType = builder.objectRef<ApplicationLimits>('ApplicationLimits').implement({
  description:
    "The limits that an application sets for its end users. They cannot raise the server's limits.",
  fields: (t) => ({
    requestsPerMinute: t.exposeInt('requestsPerMinute', {
      nullable: true,
      description: DESCRIPTIONS.requestsPerMinute,
    }),
    tokensPerMonth: t.exposeFloat('tokensPerMonth', {
      nullable: true,
      description: DESCRIPTIONS.tokensPerMonth,
    }),
    totalRequestsPerMinute: t.exposeInt('totalRequestsPerMinute', {
      nullable: true,
      description: DESCRIPTIONS.totalRequestsPerMinute,
    }),
    totalTokensPerMonth: t.exposeFloat('totalTokensPerMonth', {
      nullable: true,
      description: DESCRIPTIONS.totalTokensPerMonth,
    }),
    totalTokensUsed: t.float({
      description:
        'The tokens that all end users, including deleted ones, used in the current calendar month (UTC).',
      resolve: (_limits, _args, { services, viewer }) =>
        readAmount(services.db, selectApplicationTokens(viewer.userId)),
    }),
  }),
});

builder.queryField('applicationLimits', (t) =>
  t.field({
    type: LimitsType,
    description: "The limits of the viewer's end users.",
    resolve: (_root, _args, { services, viewer }) => getApplicationLimits(services.db, viewer),
  }),
);

builder.relayMutationField(
  'updateApplicationLimits',
  {
    inputFields: (t) => ({
      requestsPerMinute: t.int({ description: DESCRIPTIONS.requestsPerMinute }),
      tokensPerMonth: t.float({ description: DESCRIPTIONS.tokensPerMonth }),
      totalRequestsPerMinute: t.int({ description: DESCRIPTIONS.totalRequestsPerMinute }),
      totalTokensPerMonth: t.float({ description: DESCRIPTIONS.totalTokensPerMonth }),
    }),
  },
  {
    description:
      "Updates the limits of the viewer's end users. Omitted fields are unchanged. Requires the GENERATE scope.",
    authScopes: { scope: 'GENERATE' },
    resolve: (_root, { input }, { services, viewer }) => updateApplicationLimits(services.db, viewer, input),
  },
  defineObjectPayload('limits', LimitsType),
);
