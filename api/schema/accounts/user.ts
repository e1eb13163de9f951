import { createUser, deleteUser, updateUser } from '../../accounts/administration.ts';
import { encodeUserCursor, listUsers } from '../../accounts/users.ts';
import { USER_PURGE_JOB } from '../../jobs/purge-users.ts';
import { builder } from '../builder.ts';
import { defineConnectionType, defineForwardPageArgs, toConnection } from '../connection.ts';
import {
  defineIdempotencyKeyField,
  defineIdField,
  defineObjectPayload,
  deletionPayload,
} from '../payloads.ts';
import { UserType } from './viewer.ts';

const authScopes = { scope: 'ADMIN' } as const;

export const userPayload = defineObjectPayload('user', UserType);

const UserConnection = defineConnectionType('User', UserType);

builder.queryField('users', (t) =>
  t.field({
    type: UserConnection,
    description: 'All users, oldest first. Requires the ADMIN scope.',
    authScopes,
    args: defineForwardPageArgs(t),
    resolve: async (_root, args, { services, viewer }) =>
      toConnection(await listUsers(services.db, viewer, args), encodeUserCursor),
  }),
);

builder.relayMutationField(
  'createUser',
  {
    inputFields: (t) => ({
      email: t.string({
        required: true,
        description: 'The email address used to sign in. No email is sent.',
      }),
      name: t.string({ required: true, description: 'The display name.' }),
      password: t.string({ required: true, description: 'The password, 8 to 128 characters.' }),
      isAdmin: t.boolean({ description: 'Whether the user is an administrator. Defaults to false.' }),
      idempotencyKey: defineIdempotencyKeyField(t),
      isApplication: t.boolean({ description: 'Whether the user may have end users. Defaults to false.' }),
    }),
  },
  {
    description: 'Creates a user. Requires the ADMIN scope.',
    authScopes,
    resolve: (_root, { input }, { services, viewer }) => createUser(services.db, viewer, input),
  },
  userPayload,
);

builder.relayMutationField(
  'updateUser',
  {
    inputFields: (t) => ({
      userId: defineIdField(t, 'user'),
      name: t.string({ description: 'The display name.' }),
      isAdmin: t.boolean({
        description:
          'Whether the user is an administrator. False also removes the ADMIN scope from their API keys.',
      }),
      isApplication: t.boolean({
        description:
          'Whether the user may have end users. False suspends their tokens, unless the user is an administrator.',
      }),
      disabled: t.boolean({
        description:
          "True ends the user's sessions and subscriptions, and suspends their API keys, shares, webhooks and end users.",
      }),
    }),
  },
  {
    description:
      'Updates a user. Omitted fields are unchanged. The owner cannot be disabled or demoted. Requires the ADMIN scope.',
    authScopes,
    resolve: (_root, { input }, { services, viewer }) => updateUser(services.db, viewer, input),
  },
  userPayload,
);

builder.relayMutationField(
  'deleteUser',
  { inputFields: (t) => ({ userId: defineIdField(t, 'user') }) },
  {
    description:
      'Permanently deletes a user and all their data. The owner cannot be deleted. Requires the ADMIN scope.',
    authScopes,
    async resolve(_root, { input }, { services, viewer }) {
      await deleteUser(services.db, viewer, input.userId);
      services.scheduler.runNow(USER_PURGE_JOB);
      return { deletedId: input.userId };
    },
  },
  deletionPayload,
);
