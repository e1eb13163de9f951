import { changePassword, setUserPassword } from '../../accounts/passwords.ts';
import { endSignIn, listSignIns, type SignIn } from '../../accounts/sign-ins.ts';
import { builder } from '../builder.ts';
import { defineIdField, revocationPayload } from '../payloads.ts';
import { userPayload } from './user.ts';
import { UserType } from './viewer.ts';

const NEW_PASSWORD = 'The new password, 8 to 128 characters.';

const SignInType = builder.objectRef<SignIn>('SignIn').implement({
  description: 'A browser session.',
  fields: (t) => ({
    id: t.exposeID('id', { description: 'The id to pass to `endSignIn`. It is not a credential.' }),
    userAgent: t.exposeString('userAgent', {
      nullable: true,
      description: "The browser's `User-Agent` header.",
    }),
    address: t.exposeString('ipAddress', {
      nullable: true,
      description: 'The IP address of the sign-in request.',
    }),
    createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When the session was created.' }),
    expiresAt: t.expose('expiresAt', { type: 'DateTime', description: 'When the session expires.' }),
    isCurrent: t.boolean({
      description: 'True if this session authenticated the current request.',
      resolve: ({ id }, _args, { viewer }) => id === viewer.sessionId,
    }),
  }),
});

builder.objectField(UserType, 'signIns', (t) =>
  t.field({
    type: [SignInType],
    description: "The user's sessions, newest first. Requires a browser session or the ADMIN scope.",
    resolve: (user, _args, { services, viewer }) => listSignIns(services.db, viewer, user.id),
  }),
);

builder.relayMutationField(
  'endSignIn',
  { inputFields: (t) => ({ signInId: defineIdField(t, 'sign-in') }) },
  {
    description:
      'Ends a browser session and its subscriptions. Requires a browser session or the ADMIN scope.',
    async resolve(_root, { input }, { services, viewer }) {
      await endSignIn(services.db, viewer, input.signInId);
      return { revokedId: input.signInId };
    },
  },
  revocationPayload,
);

builder.relayMutationField(
  'changePassword',
  {
    inputFields: (t) => ({
      currentPassword: t.string({
        required: true,
        description: 'The current password. Failed attempts are rate-limited.',
      }),
      newPassword: t.string({ required: true, description: NEW_PASSWORD }),
    }),
  },
  {
    description:
      "Changes the viewer's password and ends their other sessions. Requires a browser session: API keys and tokens are rejected.",
    resolve: (_root, { input }, { services, viewer }) => changePassword(services, viewer, input),
  },
  userPayload,
);

builder.relayMutationField(
  'setUserPassword',
  {
    inputFields: (t) => ({
      userId: defineIdField(t, 'user'),
      password: t.string({ required: true, description: NEW_PASSWORD }),
    }),
  },
  {
    description:
      "Sets another user's password and ends their sessions. The owner's password cannot be set this way. Requires an administrator's browser session: API keys are rejected.",
    authScopes: { scope: 'ADMIN' },
    resolve: (_root, { input }, { services, viewer }) => setUserPassword(services.db, viewer, input),
  },
  userPayload,
);
