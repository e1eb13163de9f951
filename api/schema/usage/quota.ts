import {
  readUserAmount,
  selectConversationCount,
  selectMonthlyTokens,
  selectStorageBytes,
} from '../../quotas/measures.ts';
import { UserType } from '../accounts/viewer.ts';
import { builder } from '../builder.ts';

const MEASURES = {
  conversations: selectConversationCount,
  storageBytes: selectStorageBytes,
  tokensPerMonth: selectMonthlyTokens,
};

interface Quota {
  userId: string;
  name: keyof typeof MEASURES;
}

const QuotaType = builder.objectRef<Quota>('Quota').implement({
  description: "A user's consumption of a resource, and its limit.",
  fields: (t) => ({
    used: t.float({
      description: 'The amount currently used.',
      resolve: ({ userId, name }, _args, { services, viewer }) =>
        readUserAmount(services.db, viewer, userId, MEASURES[name]),
    }),
    limit: t.float({
      nullable: true,
      description: 'The maximum amount. Null if unlimited.',
      resolve: ({ name }, _args, { services }) => services.config.userLimits[name],
    }),
  }),
});

function defineQuotaField(field: string, name: Quota['name'], description: string): void {
  builder.objectField(UserType, field, (t) =>
    t.field({
      type: QuotaType,
      description,
      extensions: { cost: 500 },
      resolve: ({ id }) => ({ userId: id, name }),
    }),
  );
}

defineQuotaField(
  'conversationQuota',
  'conversations',
  'The number of conversations, including those in the trash.',
);
defineQuotaField(
  'storageQuota',
  'storageBytes',
  'The storage used by swipes, turn contexts, files, assistants, projects, instructions, cards, lorebooks and shares, in bytes.',
);
defineQuotaField(
  'tokenQuota',
  'tokensPerMonth',
  'The input and output tokens used in the current calendar month (UTC).',
);
