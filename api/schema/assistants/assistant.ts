import type { InputFieldRef } from '@pothos/core';
import {
  createAssistant,
  deleteAssistant,
  rotateToolSecret,
  setAssistantPublished,
  updateAssistant,
} from '../../assistants/assistants.ts';
import { encodeAssistantCursor, findAssistant, listAssistants } from '../../assistants/queries.ts';
import type { Assistant, AssistantInput } from '../../assistants/settings.ts';
import { builder, type InputFields, type Types } from '../builder.ts';
import { defineConnectionType, defineForwardPageArgs, toConnection } from '../connection.ts';
import { SamplingInput, SamplingType } from '../history/sampling.ts';
import { ConversationType, SwipeType } from '../object-refs.ts';
import {
  defineIdempotencyKeyField,
  defineIdField,
  defineObjectPayload,
  deletionPayload,
} from '../payloads.ts';
import {
  McpToolChoiceInput,
  McpToolChoiceType,
  ToolDefinitionInput,
  ToolDefinitionType,
} from './assistant-tools.ts';

const DESCRIPTIONS = {
  name: 'The name that lists show.',
  description: 'What the assistant is for. Never sent to the model.',
  instructions: 'The system prompt of conversations that have no `systemPrompt` of their own.',
  model: "The model, as `provider/model`. Null means the server's default model.",
  sampling: 'The sampling parameters, including the reasoning effort and the response schema.',
  contextTokenBudget: 'The maximum input tokens in a model request. Null means 50,000.',
  tools: 'The tools that the application answers. Only the owner can read those that have a `url`.',
  mcpTools:
    "The MCP tools of every reply, used with the owner's access. Null means those of the user who requests the reply.",
  historyTools:
    'Whether the model is given tools that search and read the messages that it could recall. Null means false.',
  recall:
    'Whether relevant passages of the history that does not fit are quoted to the model. Null means true.',
};

const AssistantType = builder.objectRef<Assistant>('Assistant');
builder.node(AssistantType, {
  description:
    "Reusable settings that conversations refer to. A conversation's own settings take precedence.",
  id: { resolve: ({ id }) => id },
  loadWithoutCache: (id, { services, viewer, readBudget }) =>
    findAssistant(services.db, viewer, id, readBudget),
  fields: (t) => ({
    name: t.exposeString('name', { description: DESCRIPTIONS.name }),
    description: t.exposeString('description', { nullable: true, description: DESCRIPTIONS.description }),
    instructions: t.exposeString('instructions', { nullable: true, description: DESCRIPTIONS.instructions }),
    model: t.exposeString('model', { nullable: true, description: DESCRIPTIONS.model }),
    sampling: t.expose('sampling', { type: SamplingType, description: DESCRIPTIONS.sampling }),
    contextTokenBudget: t.exposeInt('contextTokenBudget', {
      nullable: true,
      description: DESCRIPTIONS.contextTokenBudget,
    }),
    tools: t.expose('tools', { type: [ToolDefinitionType], description: DESCRIPTIONS.tools }),
    mcpTools: t.expose('mcpTools', {
      type: [McpToolChoiceType],
      nullable: true,
      description: DESCRIPTIONS.mcpTools,
    }),
    historyTools: t.exposeBoolean('historyTools', { nullable: true, description: DESCRIPTIONS.historyTools }),
    recall: t.exposeBoolean('recall', { nullable: true, description: DESCRIPTIONS.recall }),
    revision: t.exposeInt('revision', { description: 'Starts at 1, and increases with each edit.' }),
    published: t.exposeBoolean('published', { description: 'Whether every user can read and use it.' }),
    viewerIsOwner: t.boolean({
      description: "False for another user's published assistant.",
      resolve: ({ ownerId }, _args, { viewer }) => ownerId === viewer.userId,
    }),
    createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When the assistant was created.' }),
    updatedAt: t.expose('updatedAt', { type: 'DateTime', description: 'When it was last edited.' }),
  }),
});

const AssistantConnection = defineConnectionType('Assistant', AssistantType);

builder.objectField(ConversationType, 'assistant', (t) =>
  t.field({
    type: AssistantType,
    nullable: true,
    description: 'The assistant. Null if `assistantId` is null, or the assistant was deleted or unpublished.',
    resolve: ({ assistantId }, _args, { services, viewer, readBudget }) =>
      findAssistant(services.db, viewer, assistantId, readBudget),
  }),
);

builder.objectFields(SwipeType, (t) => ({
  assistantId: t.exposeID('assistantId', {
    nullable: true,
    description: 'The id of the assistant that generated the swipe, if any. It may since have been deleted.',
  }),
  assistantRevision: t.exposeInt('assistantRevision', {
    nullable: true,
    description: "That assistant's `revision` when it last generated text for the swipe.",
  }),
}));

builder.queryFields((t) => ({
  assistant: t.field({
    type: AssistantType,
    nullable: true,
    description: 'Fetches an assistant by id. Null if it does not exist.',
    args: { id: t.arg.id({ required: true, description: "The assistant's id." }) },
    resolve: (_root, { id }, { services, viewer, readBudget }) =>
      findAssistant(services.db, viewer, id, readBudget),
  }),
  assistants: t.field({
    type: AssistantConnection,
    description: "The viewer's assistants and all published ones, newest first.",
    args: defineForwardPageArgs(t),
    resolve: async (_root, args, { services, viewer, readBudget }) =>
      toConnection(await listAssistants(services.db, viewer, args, readBudget), encodeAssistantCursor),
  }),
}));

/** The input fields of every setting except `name`, which only `createAssistant` requires. */
function defineAssistantInputFields(t: InputFields): {
  [Name in Exclude<keyof AssistantInput, 'name'>]: InputFieldRef<Types, AssistantInput[Name]>;
} {
  return {
    description: t.string({ description: DESCRIPTIONS.description }),
    instructions: t.string({ description: DESCRIPTIONS.instructions }),
    model: t.string({ description: DESCRIPTIONS.model }),
    sampling: t.field({ type: SamplingInput, description: DESCRIPTIONS.sampling }),
    contextTokenBudget: t.int({ description: DESCRIPTIONS.contextTokenBudget }),
    tools: t.field({ type: [ToolDefinitionInput], description: DESCRIPTIONS.tools }),
    mcpTools: t.field({ type: [McpToolChoiceInput], description: DESCRIPTIONS.mcpTools }),
    historyTools: t.boolean({ description: DESCRIPTIONS.historyTools }),
    recall: t.boolean({ description: DESCRIPTIONS.recall }),
  };
}

const assistantPayload = defineObjectPayload('assistant', AssistantType);

builder.relayMutationField(
  'createAssistant',
  {
    inputFields: (t) => ({
      name: t.string({ required: true, description: DESCRIPTIONS.name }),
      ...defineAssistantInputFields(t),
      copyOf: t.id({ description: 'The id of an assistant whose settings are used for the omitted fields.' }),
      idempotencyKey: defineIdempotencyKeyField(t),
    }),
  },
  {
    description: 'Creates an unpublished assistant.',
    resolve: (_root, { input }, { services, viewer }) => createAssistant(services, viewer, input),
  },
  assistantPayload,
);

builder.relayMutationField(
  'updateAssistant',
  {
    inputFields: (t) => ({
      assistantId: defineIdField(t, 'assistant'),
      revision: t.int({
        description: 'The expected current `revision`. Fails with CONFLICT if the assistant has another.',
      }),
      name: t.string({ description: DESCRIPTIONS.name }),
      ...defineAssistantInputFields(t),
    }),
  },
  {
    description:
      'Edits an assistant, from the next reply in each of its conversations. Omitted fields are unchanged, and null resets a field. A published assistant requires the ADMIN scope.',
    resolve: (_root, { input }, { services, viewer }) => updateAssistant(services, viewer, input),
  },
  assistantPayload,
);

builder.relayMutationField(
  'setAssistantPublished',
  {
    inputFields: (t) => ({
      assistantId: defineIdField(t, 'assistant'),
      published: t.boolean({ required: true, description: 'Whether every user can read and use it.' }),
    }),
  },
  {
    description:
      "Publishes one of the viewer's assistants to all users, or unpublishes any assistant. Requires the ADMIN scope, except to unpublish the viewer's own.",
    resolve: (_root, { input }, { services, viewer }) => setAssistantPublished(services.db, viewer, input),
  },
  assistantPayload,
);

builder.relayMutationField(
  'rotateToolSecret',
  { inputFields: (t) => ({ assistantId: defineIdField(t, 'assistant') }) },
  {
    description:
      "Creates or replaces the secret that signs an assistant's HTTP tool calls. No call is sent until it has one. A published assistant requires the ADMIN scope.",
    resolve: (_root, { input }, { services, viewer }) =>
      rotateToolSecret(services, viewer, input.assistantId),
  },
  {
    outputFields: (t) => ({
      secret: t.string({
        description: 'The new secret. It cannot be read again.',
        resolve: ({ secret }) => secret,
      }),
    }),
  },
);

builder.relayMutationField(
  'deleteAssistant',
  { inputFields: (t) => ({ assistantId: defineIdField(t, 'assistant') }) },
  {
    description:
      'Deletes an assistant. Its conversations are kept, and reject new replies with CONFLICT until their `assistantId` is changed. A published assistant requires the ADMIN scope.',
    async resolve(_root, { input }, { services, viewer }) {
      await deleteAssistant(services.db, viewer, input.assistantId);
      return { deletedId: input.assistantId };
    },
  },
  deletionPayload,
);
