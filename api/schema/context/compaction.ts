import {
  editSummary,
  listEditedCheckpoints,
  stopCompaction,
  undoCheckpoint,
} from '../../compaction/checkpoints.ts';
import { startFromSummary } from '../../compaction/start-from-summary.ts';
import type { Checkpoint } from '../../context/records.ts';
import { getConversation, isInEditedSummary } from '../../history/index.ts';
import { encodeCursor } from '../../lib/cursors.ts';
import { builder } from '../builder.ts';
import { defineConnectionType, defineForwardPageArgs, toConnection } from '../connection.ts';
import { ConversationType, MessageType } from '../object-refs.ts';
import { conversationPayload, defineIdField } from '../payloads.ts';

export const CheckpointType = builder.objectRef<Checkpoint>('Checkpoint').implement({
  description: 'A summary that the model is given in place of older messages. Those stay as they are.',
  fields: (t) => ({
    id: t.exposeID('id', { description: 'Stable, but not known to `node`.' }),
    summary: t.exposeString('summary', { description: 'Written by the model, unless it was edited.' }),
    position: t.exposeInt('position', {
      description: 'It covers the messages up to and with this position.',
    }),
    hasGap: t.exposeBoolean('hasGap', {
      description:
        'Some of those lay too far back for automatic compaction. `compactConversation` adds them.',
    }),
    edited: t.exposeBoolean('edited', { description: 'The summary was changed with `editSummary`.' }),
    model: t.exposeString('model', { description: 'The model that wrote it.' }),
    createdAt: t.field({
      type: 'DateTime',
      description: 'When it was written.',
      resolve: ({ createdAt }) => new Date(createdAt),
    }),
  }),
});

const CheckpointConnection = defineConnectionType('Checkpoint', CheckpointType);

builder.objectField(ConversationType, 'editedCheckpoints', (t) =>
  t.field({
    type: CheckpointConnection,
    description:
      'Every checkpoint whose summary was edited, newest first, including those that no longer apply. `undoCheckpoint` deletes one.',
    args: defineForwardPageArgs(t),
    resolve: async (conversation, window, { services }) =>
      toConnection(await listEditedCheckpoints(services.db, conversation, window), ({ id }) =>
        encodeCursor('checkpoint', id),
      ),
  }),
);

builder.objectField(MessageType, 'inEditedSummary', (t) =>
  t.boolean({
    extensions: { cost: 200 },
    description:
      'True if an edited summary covers this message. Changing the message invalidates that summary.',
    resolve: (message, _args, { services }) => isInEditedSummary(services.db, message),
  }),
);

builder.relayMutationField(
  'compactConversation',
  {
    inputFields: (t) => ({
      conversationId: defineIdField(t, 'conversation'),
      model: t.string({
        description: "`provider/model`, to write the summary. By default, the conversation's.",
      }),
    }),
  },
  {
    description:
      'Summarises all but the newest messages, however far back they go, and returns when the checkpoint is stored. Needs the GENERATE scope.',
    authScopes: { scope: 'GENERATE' },
    async resolve(_root, { input }, { services: { db, providers, compactor }, viewer }) {
      const { id, model } = await getConversation(db, viewer, input.conversationId);
      await compactor.compact(viewer, id, await providers.resolveModel(input.model ?? model));
      return getConversation(db, viewer, id);
    },
  },
  conversationPayload,
);

builder.relayMutationField(
  'stopCompaction',
  { inputFields: (t) => ({ conversationId: defineIdField(t, 'conversation') }) },
  {
    description: 'Ends a running compaction and keeps its checkpoints. None starts unasked for 20 messages.',
    resolve: (_root, { input }, { services, viewer }) =>
      stopCompaction(services.db, viewer, input.conversationId),
  },
  conversationPayload,
);

builder.relayMutationField(
  'editSummary',
  {
    inputFields: (t) => ({
      checkpointId: defineIdField(t, 'checkpoint'),
      summary: t.string({ required: true, description: 'The new wording.' }),
    }),
  },
  {
    description: "Replaces a checkpoint's summary. The next checkpoint builds on the new wording.",
    resolve: (_root, { input }, { services, viewer }) =>
      editSummary(services.db, viewer, input.checkpointId, input.summary),
  },
  conversationPayload,
);

builder.relayMutationField(
  'undoCheckpoint',
  { inputFields: (t) => ({ checkpointId: defineIdField(t, 'checkpoint') }) },
  {
    description:
      'Deletes a checkpoint, so that the one before it holds again. No compaction starts unasked for 20 messages.',
    resolve: (_root, { input }, { services, viewer }) =>
      undoCheckpoint(services.db, viewer, input.checkpointId),
  },
  conversationPayload,
);

builder.relayMutationField(
  'startFromSummary',
  {
    inputFields: (t) => ({
      conversationId: defineIdField(t, 'original conversation'),
      title: t.string({ description: "By default, the original's." }),
    }),
  },
  {
    description:
      'Makes a conversation with the same settings that holds the summary, and the messages that are sent with it.',
    resolve: (_root, { input }, { services, viewer }) => startFromSummary(services, viewer, input),
  },
  conversationPayload,
);
