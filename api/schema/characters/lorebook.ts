import { getLorebookUrl } from '../../characters/export.ts';
import {
  encodeLorebookCursor,
  findLorebook,
  findLorebooks,
  getLorebookContent,
  listLorebooks,
  type StandaloneLorebook,
} from '../../characters/lorebook-queries.ts';
import {
  createLorebook,
  deleteLorebook,
  importLorebook,
  updateLorebook,
} from '../../characters/lorebooks.ts';
import { estimateJsonBytes } from '../../lib/json-size.ts';
import { LIMITS } from '../../lib/limits.ts';
import { builder } from '../builder.ts';
import { defineConnectionType, defineForwardPageArgs, toConnection } from '../connection.ts';
import { ConversationType } from '../object-refs.ts';
import {
  defineIdempotencyKeyField,
  defineIdField,
  defineObjectPayload,
  deletionPayload,
} from '../payloads.ts';
import { PATH_NOTE } from '../transfer/export.ts';
import { CharacterType } from './character.ts';
import { LorebookInputType, LorebookType } from './character-card.ts';

const NAME_NOTE = "The lorebook's name. Never sent to the model.";

const StandaloneLorebookType = builder.objectRef<StandaloneLorebook>('StandaloneLorebook');
builder.node(StandaloneLorebookType, {
  description: 'A lorebook that can be attached to any number of characters and conversations.',
  id: { resolve: ({ id }) => id },
  loadWithoutCache: (id, { services, viewer }) => findLorebook(services.db, viewer, id),
  fields: (t) => ({
    name: t.exposeString('name', { description: NAME_NOTE }),
    revision: t.exposeInt('revision', { description: 'The revision number, incremented by each update.' }),
    updatedAt: t.expose('updatedAt', {
      type: 'DateTime',
      description: 'When the lorebook was last updated.',
    }),
    book: t.field({
      type: LorebookType,
      extensions: { cost: 10_000 },
      description: 'The entries and settings. They can be megabytes in size, so request few per query.',
      resolve: (lorebook, _args, { services, readBudget }) =>
        readBudget.read(LIMITS.cardBytes, () => getLorebookContent(services.db, lorebook), estimateJsonBytes),
    }),
    exportUrl: t.string({
      description: `The download URL of the lorebook, as \`lorebook_v3\` JSON. ${PATH_NOTE}`,
      resolve: ({ id }) => getLorebookUrl(id),
    }),
  }),
});

const ATTACHED_LOREBOOKS = {
  type: [StandaloneLorebookType] as [typeof StandaloneLorebookType],
  description: `The attached standalone lorebooks, at most ${LIMITS.attachedLorebooks}.`,
};

builder.objectField(CharacterType, 'lorebooks', (t) =>
  t.field({
    ...ATTACHED_LOREBOOKS,
    resolve: ({ lorebookIds }, _args, { services, viewer }) =>
      findLorebooks(services.db, viewer, lorebookIds),
  }),
);

builder.objectField(ConversationType, 'lorebooks', (t) =>
  t.field({
    ...ATTACHED_LOREBOOKS,
    resolve: ({ lorebookIds }, _args, { services, viewer }) =>
      findLorebooks(services.db, viewer, lorebookIds),
  }),
);

const LorebookConnection = defineConnectionType('StandaloneLorebook', StandaloneLorebookType);

builder.queryFields((t) => ({
  lorebook: t.field({
    type: StandaloneLorebookType,
    nullable: true,
    description: 'Fetches a standalone lorebook by id. Null if it does not exist.',
    args: { id: t.arg.id({ required: true, description: "The lorebook's id." }) },
    resolve: (_root, { id }, { services, viewer }) => findLorebook(services.db, viewer, id),
  }),
  lorebooks: t.field({
    type: LorebookConnection,
    description: "The viewer's standalone lorebooks, newest first.",
    args: defineForwardPageArgs(t),
    resolve: async (_root, args, { services, viewer }) =>
      toConnection(await listLorebooks(services.db, viewer, args), encodeLorebookCursor),
  }),
}));

const lorebookPayload = defineObjectPayload('lorebook', StandaloneLorebookType);

builder.relayMutationField(
  'createLorebook',
  {
    inputFields: (t) => ({
      name: t.string({ required: true, description: NAME_NOTE }),
      book: t.field({ type: LorebookInputType, description: 'The entries and settings.' }),
      idempotencyKey: defineIdempotencyKeyField(t),
    }),
  },
  {
    description: 'Creates a standalone lorebook.',
    resolve: (_root, { input }, { services, viewer }) => createLorebook(services, viewer, input),
  },
  lorebookPayload,
);

builder.relayMutationField(
  'importLorebook',
  {
    inputFields: (t) => ({
      fileId: t.id({ required: true, description: 'The id of the lorebook file, from `POST /files`.' }),
      idempotencyKey: defineIdempotencyKeyField(t),
    }),
  },
  {
    description:
      'Creates a lorebook from SillyTavern world info or `lorebook_v3` JSON, and deletes the uploaded file. If the file was imported before, returns that lorebook.',
    resolve: (_root, { input }, { services, viewer }) => importLorebook(services, viewer, input),
  },
  lorebookPayload,
);

builder.relayMutationField(
  'updateLorebook',
  {
    inputFields: (t) => ({
      lorebookId: defineIdField(t, 'lorebook'),
      revision: t.int({ description: 'The expected current `revision`. Fails with CONFLICT if it differs.' }),
      name: t.string({ description: NAME_NOTE }),
      book: t.field({ type: LorebookInputType, description: 'The entries and settings to change.' }),
    }),
  },
  {
    description: 'Updates a standalone lorebook. Omitted fields and unrecognised entry fields are preserved.',
    resolve: (_root, { input }, { services, viewer }) => updateLorebook(services, viewer, input),
  },
  lorebookPayload,
);

builder.relayMutationField(
  'deleteLorebook',
  { inputFields: (t) => ({ lorebookId: defineIdField(t, 'lorebook') }) },
  {
    description: 'Erases a standalone lorebook, which detaches it from its characters and conversations.',
    async resolve(_root, { input }, { services, viewer }) {
      await deleteLorebook(services.db, viewer, input.lorebookId);
      return { deletedId: input.lorebookId };
    },
  },
  deletionPayload,
);
