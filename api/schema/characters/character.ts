import { assertSettingReferencesValid } from '../../assistants/conversation-settings.ts';
import {
  createCharacter,
  deleteCharacter,
  importCharacter,
  updateCharacter,
} from '../../characters/characters.ts';
import { getCardUrl } from '../../characters/export.ts';
import { setConversationLinks } from '../../characters/links.ts';
import {
  encodeCharacterCursor,
  findCharacter,
  getCharacterWithPersona,
  listCharacters,
  type Character,
} from '../../characters/queries.ts';
import { startWithCharacter } from '../../characters/start.ts';
import { getFileUrl } from '../../files/files.ts';
import { estimateJsonBytes } from '../../lib/json-size.ts';
import { LIMITS } from '../../lib/limits.ts';
import { builder } from '../builder.ts';
import { defineConnectionType, defineForwardPageArgs, toConnection } from '../connection.ts';
import { defineSettingInputFields } from '../history/setting-fields.ts';
import { ConversationType } from '../object-refs.ts';
import {
  conversationPayload,
  defineIdempotencyKeyField,
  defineIdField,
  defineObjectPayload,
  deletionPayload,
} from '../payloads.ts';
import { PATH_NOTE } from '../transfer/export.ts';
import { CardInputType, CardType, SpecType } from './character-card.ts';

const PERSONA_NOTE =
  "The name of one of the viewer's personas. If it is null or no persona has it, the default one is used.";
const LOREBOOKS_NOTE = 'The complete list of the standalone lorebooks to attach.';
const AVATAR_NOTE = 'The id of a PNG image uploaded to `POST /files`.';

const FormatType = builder.enumType('CardFormat', {
  description: 'A file format for character cards.',
  values: {
    JSON: { description: 'The card as JSON, without the avatar.' },
    PNG: { description: 'The avatar image with the card embedded.' },
  },
});

export const CharacterType = builder.objectRef<Character>('Character');
builder.node(CharacterType, {
  description: 'A role-play character for the model, defined by a card.',
  id: { resolve: ({ id }) => id },
  loadWithoutCache: (id, { services, viewer }) => findCharacter(services.db, viewer, id),
  fields: (t) => ({
    name: t.exposeString('name', { description: "The card's name." }),
    blurb: t.exposeString('shortDescription', {
      description:
        "A short description: the beginning of the card's `creatorNotes`, or else of its `description`.",
    }),
    avatarUrl: t.string({
      nullable: true,
      description: PATH_NOTE,
      resolve: ({ avatarId }) => avatarId && getFileUrl(avatarId),
    }),
    revision: t.exposeInt('revision', { description: 'The revision number, incremented by each update.' }),
    deleted: t.exposeBoolean('deleted', {
      description:
        'True if the character was deleted. It is then unlisted, and retained only for its conversations.',
    }),
    createdAt: t.expose('createdAt', {
      type: 'DateTime',
      description: 'When the character was created or imported.',
    }),
    updatedAt: t.expose('updatedAt', {
      type: 'DateTime',
      description: 'When the character was last updated.',
    }),
    card: t.field({
      type: CardType,
      extensions: { cost: 10_000 },
      description: 'The full card. It can be megabytes in size, so request few cards per query.',
      resolve: (character, _args, { services, readBudget }) =>
        readBudget.read(
          LIMITS.cardBytes,
          async () => (await getCharacterWithPersona(services.db, character)).card,
          estimateJsonBytes,
        ),
    }),
    exportUrl: t.string({
      description: `The download URL of the card. ${PATH_NOTE}`,
      args: {
        format: t.arg({ type: FormatType, required: true, description: 'The file format.' }),
        spec: t.arg({
          type: SpecType,
          description: 'The card format version. Defaults to the stored version, which is lossless.',
        }),
      },
      resolve: ({ id }, { format, spec }) => getCardUrl(id, format, spec),
    }),
  }),
});

const CharacterConnection = defineConnectionType('Character', CharacterType);

builder.objectField(ConversationType, 'character', (t) =>
  t.field({
    type: CharacterType,
    nullable: true,
    description: 'The character that the model plays. Null if there is none.',
    resolve: ({ characterId }, _args, { services, viewer }) =>
      findCharacter(services.db, viewer, characterId),
  }),
);

builder.objectField(ConversationType, 'personaName', (t) =>
  t.exposeString('personaName', { nullable: true, description: PERSONA_NOTE }),
);

builder.queryFields((t) => ({
  character: t.field({
    type: CharacterType,
    nullable: true,
    description: 'Fetches a character by id. Null if it does not exist.',
    args: { id: t.arg.id({ required: true, description: "The character's id." }) },
    resolve: (_root, { id }, { services, viewer }) => findCharacter(services.db, viewer, id),
  }),
  characters: t.field({
    type: CharacterConnection,
    description: "The viewer's characters, newest first.",
    args: {
      ...defineForwardPageArgs(t),
      search: t.arg.string({
        description: 'Only characters whose name or a tag contains this text. Case- and accent-insensitive.',
      }),
    },
    resolve: async (_root, args, { services, viewer }) =>
      toConnection(await listCharacters(services.db, viewer, args), encodeCharacterCursor),
  }),
}));

const characterPayload = defineObjectPayload('character', CharacterType);

builder.relayMutationField(
  'createCharacter',
  {
    inputFields: (t) => ({
      card: t.field({
        type: CardInputType,
        required: true,
        description: 'The card. Only `name` is required.',
      }),
      avatarFileId: t.id({ description: AVATAR_NOTE }),
      idempotencyKey: defineIdempotencyKeyField(t),
      lorebookIds: t.idList({ description: LOREBOOKS_NOTE }),
    }),
  },
  {
    description: 'Creates a character with a V2 card.',
    resolve: (_root, { input: { card, ...rest } }, { services, viewer }) =>
      createCharacter(services, viewer, { ...card, ...rest }),
  },
  characterPayload,
);

builder.relayMutationField(
  'importCharacter',
  {
    inputFields: (t) => ({
      fileId: t.id({ required: true, description: 'The id of the card file, from `POST /files`.' }),
      idempotencyKey: defineIdempotencyKeyField(t),
    }),
  },
  {
    description:
      'Creates a character from a V1, V2 or V3 card in JSON or PNG format, and deletes the uploaded file. If the card was imported before, returns that character.',
    resolve: (_root, { input }, { services, viewer }) => importCharacter(services, viewer, input),
  },
  characterPayload,
);

builder.relayMutationField(
  'updateCharacter',
  {
    inputFields: (t) => ({
      characterId: defineIdField(t, 'character'),
      revision: t.int({
        description:
          'The expected current `revision`. Fails with CONFLICT if the character has a later revision.',
      }),
      card: t.field({ type: CardInputType, description: 'The fields to change.' }),
      avatarFileId: t.id({ description: `${AVATAR_NOTE} Null removes the avatar.` }),
      lorebookIds: t.idList({ description: LOREBOOKS_NOTE }),
    }),
  },
  {
    description:
      'Updates a character. Omitted fields and unrecognised card fields are preserved. Changes apply from the next reply in each of its conversations.',
    resolve: (_root, { input: { card, ...rest } }, { services, viewer }) =>
      updateCharacter(services, viewer, { ...card, ...rest }),
  },
  characterPayload,
);

builder.relayMutationField(
  'deleteCharacter',
  { inputFields: (t) => ({ characterId: defineIdField(t, 'character') }) },
  {
    description:
      'Removes a character from `characters`. Its conversations keep working, and its data is erased with the last of them.',
    async resolve(_root, { input }, { services, viewer }) {
      await deleteCharacter(services, viewer, input.characterId);
      return { deletedId: input.characterId };
    },
  },
  deletionPayload,
);

builder.relayMutationField(
  'startCharacterConversation',
  {
    inputFields: (t) => ({
      characterId: defineIdField(t, 'character'),
      personaName: t.string({ description: PERSONA_NOTE }),
      timeZone: t.string({
        description: "The user's IANA time zone. It becomes `Persona.timeZone` if that is null.",
      }),
      ...defineSettingInputFields(t),
      idempotencyKey: defineIdempotencyKeyField(t),
    }),
  },
  {
    description: "Creates a conversation whose first message has the character's greetings as its swipes.",
    async resolve(_root, { input }, { services, viewer }) {
      await assertSettingReferencesValid(services, viewer, input);
      return startWithCharacter(services.db, viewer, input);
    },
  },
  conversationPayload,
);

builder.relayMutationField(
  'setConversationCharacter',
  {
    inputFields: (t) => ({
      conversationId: defineIdField(t, 'conversation'),
      characterId: t.id({ description: 'The character that the model plays. Null removes it.' }),
      personaName: t.string({ description: PERSONA_NOTE }),
      lorebookIds: t.idList({ description: LOREBOOKS_NOTE }),
    }),
  },
  {
    description:
      "Sets a conversation's character, persona and lorebooks, from its next reply. Omitted fields are unchanged, and so are its messages.",
    resolve: (_root, { input }, { services, viewer }) =>
      setConversationLinks(services.db, viewer, input.conversationId, input),
  },
  conversationPayload,
);
