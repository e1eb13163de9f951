import type { Swipe } from '../../domain/records.ts';
import { approveToolCall, denyToolCall } from '../../replies/approval.ts';
import { listGrantedTools, revokeTool } from '../../tools/permissions.ts';
import type { AvailableTool, ServerState } from '../../tools/registry.ts';
import { builder, type InputFields, type Types } from '../builder.ts';
import { SwipeType } from '../object-refs.ts';
import { defineIdField, defineObjectPayload, type Payload } from '../payloads.ts';
import type { InputFieldRef } from '@pothos/core';

const ToolType = builder.objectRef<AvailableTool>('Tool').implement({
  description: 'A tool of an MCP server.',
  fields: (t) => ({
    name: t.exposeString('name', { description: 'The name exposed to models, usually `server__tool`.' }),
    server: t.exposeString('server', {
      description: "The name of the tool's server in the MCP configuration.",
    }),
    description: t.exposeString('description', {
      nullable: true,
      description: 'The description provided by the MCP server.',
    }),
    inputSchema: t.expose('inputSchema', {
      type: 'JSON',
      description: "The JSON Schema of the tool's arguments.",
    }),
    alwaysAllowed: t.exposeBoolean('alwaysAllowed', {
      description: "True if calls in the viewer's replies run without approval.",
    }),
  }),
});

const ToolServerType = builder.objectRef<ServerState>('ToolServer').implement({
  description: 'The state of an MCP server on the instance that handles the request.',
  fields: (t) => ({
    name: t.exposeString('name', { description: "The server's name in the MCP configuration." }),
    connected: t.exposeBoolean('isConnected', {
      description: 'False while the server is starting or unavailable.',
    }),
    error: t.exposeString('error', {
      nullable: true,
      description: 'The error message, if the connection failed.',
    }),
  }),
});

builder.queryFields((t) => ({
  tools: t.field({
    type: [ToolType],
    description: "The tools available to the model in the viewer's replies, sorted by name.",
    resolve: (_root, _args, { services, viewer }) => services.tools.listAvailableTools(viewer),
  }),
  toolServers: t.field({
    type: [ToolServerType],
    description: 'The configured MCP servers. Requires the ADMIN scope.',
    resolve: (_root, _args, { services, viewer }) => services.tools.listServers(viewer),
  }),
  grantedTools: t.stringList({
    description:
      "The names of the tools granted to a user. A `userId` other than the viewer's requires the ADMIN scope.",
    args: { userId: t.arg.id({ required: true, description: "The user's id." }) },
    resolve: (_root, { userId }, { services, viewer }) => listGrantedTools(services.db, viewer, userId),
  }),
}));

function defineToolNameField(t: InputFields): InputFieldRef<Types, string> {
  return t.string({ required: true, description: "The tool's name, as in `tools`." });
}

const grantInput = {
  inputFields: (t: InputFields) => ({ userId: defineIdField(t, 'user'), name: defineToolNameField(t) }),
};

const grantPayload: Payload<{ userId: string }> = {
  outputFields: (t) => ({
    grantedTools: t.stringList({
      description: 'The names of all the tools now granted to the user.',
      resolve: ({ userId }, _args, { services, viewer }) => listGrantedTools(services.db, viewer, userId),
    }),
  }),
};

builder.relayMutationField(
  'grantTool',
  grantInput,
  {
    description: 'Grants a user access to a tool, with any of their API keys. Requires the ADMIN scope.',
    async resolve(_root, { input: { userId, name } }, { services, viewer }) {
      await services.tools.grantTool(viewer, userId, name);
      return { userId };
    },
  },
  grantPayload,
);

builder.relayMutationField(
  'revokeTool',
  grantInput,
  {
    description: "Revokes a user's access to a tool, including for pending calls. Requires the ADMIN scope.",
    async resolve(_root, { input: { userId, name } }, { services, viewer }) {
      await revokeTool(services.db, viewer, userId, name);
      return { userId };
    },
  },
  grantPayload,
);

const authScopes = { scope: 'GENERATE' } as const;

builder.relayMutationField(
  'allowTool',
  {
    inputFields: (t) => ({
      name: defineToolNameField(t),
      always: t.boolean({
        required: true,
        description: 'True runs calls without approval. False requires approval again.',
      }),
    }),
  },
  {
    description:
      "Sets whether future calls of a tool in the viewer's replies run without approval. Requires the GENERATE scope.",
    authScopes,
    resolve: (_root, { input }, { services, viewer }) =>
      services.tools.setAlwaysAllowed(viewer, input.name, input.always),
  },
  defineObjectPayload('tool', ToolType),
);

const DECISION_NOTE =
  'When no call is left waiting, the same swipe resumes streaming. Fails with CONFLICT if this call is not awaiting approval. Requires the GENERATE scope.';

export const replyPayload: Payload<Swipe> = {
  outputFields: (t) => ({
    reply: t.field({
      type: SwipeType,
      description:
        'The swipe that contains the call. If its status is STREAMING, pass its `id` and `cursor` to `replyStream`.',
      resolve: (reply) => reply,
    }),
  }),
};

builder.relayMutationField(
  'approveToolCall',
  {
    inputFields: (t) => ({
      partId: defineIdField(t, 'tool part'),
      always: t.boolean({
        description:
          "If true, also approves this reply's other pending calls of the tool, and allows future calls as `allowTool` does if `executor` is null.",
      }),
    }),
  },
  {
    description: `Approves a tool call. ${DECISION_NOTE}`,
    authScopes,
    resolve: (_root, { input }, { services, viewer }) =>
      approveToolCall(services, viewer, input.partId, { always: input.always ?? false }),
  },
  replyPayload,
);

builder.relayMutationField(
  'denyToolCall',
  {
    inputFields: (t) => ({
      partId: defineIdField(t, 'tool part'),
      reason: t.string({ description: 'An explanation that is sent to the model.' }),
    }),
  },
  {
    description: `Denies a tool call and reports the denial to the model. ${DECISION_NOTE}`,
    authScopes,
    resolve: (_root, { input }, { services, viewer }) =>
      denyToolCall(services, viewer, input.partId, input.reason),
  },
  replyPayload,
);
