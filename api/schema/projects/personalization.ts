import { LIMITS } from '../../lib/limits.ts';
import {
  getPersonalization,
  updatePersonalization,
  type Personalization,
} from '../../projects/personalization.ts';
import { builder } from '../builder.ts';
import { defineObjectPayload } from '../payloads.ts';

const DESCRIPTIONS = {
  instructions: `Custom instructions, sent before the system prompt. At most ${LIMITS.sharedInstructionsBytes.toLocaleString('en')} bytes.`,
  recallAllConversations:
    "Whether a conversation recalls from all the user's others, including imported ones. It sends their text to the conversation's provider. Defaults to false.",
};

const PersonalizationType = builder.objectRef<Personalization>('Personalization').implement({
  description: "Settings for all of a user's conversations, except those of its end users.",
  fields: (t) => ({
    instructions: t.exposeString('instructions', { nullable: true, description: DESCRIPTIONS.instructions }),
    recallAllConversations: t.exposeBoolean('recallAllConversations', {
      description: DESCRIPTIONS.recallAllConversations,
    }),
  }),
});

builder.queryField('personalization', (t) =>
  t.field({
    type: PersonalizationType,
    description: "The viewer's custom instructions and recall setting.",
    resolve: (_root, _args, { services, viewer }) => getPersonalization(services.db, viewer),
  }),
);

builder.relayMutationField(
  'updatePersonalization',
  {
    inputFields: (t) => ({
      instructions: t.string({ description: DESCRIPTIONS.instructions }),
      recallAllConversations: t.boolean({ description: DESCRIPTIONS.recallAllConversations }),
    }),
  },
  {
    description:
      "Updates the viewer's personalization. Omitted fields are unchanged, and null resets a field.",
    resolve: (_root, { input }, { services, viewer }) => updatePersonalization(services.db, viewer, input),
  },
  defineObjectPayload('personalization', PersonalizationType),
);
