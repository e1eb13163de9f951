import {
  findStoredPersona,
  getActivePersona,
  setPersona,
  type ActivePersona,
  type Persona,
} from '../../characters/persona.ts';
import { estimateJsonBytes } from '../../lib/json-size.ts';
import { LIMITS } from '../../lib/limits.ts';
import { builder } from '../builder.ts';
import { defineObjectPayload } from '../payloads.ts';

const DESCRIPTION =
  'A description of the user. Sent to the model only in conversations that have a character.';

const NAME_NOTE =
  "The name that `{{user}}` expands to. A conversation's `personaName` selects the persona by it.";
const TIME_ZONE_NOTE = "The IANA time zone of macros such as `{{time}}`. Null means the server's.";

const AlternateType = builder.objectRef<Persona>('AlternatePersona').implement({
  description: 'A persona that a conversation can use instead of the default one.',
  fields: (t) => ({
    name: t.exposeString('name', { description: NAME_NOTE }),
    description: t.exposeString('description', { description: DESCRIPTION }),
  }),
});

const AlternateInputType = builder.inputRef<Persona>('AlternatePersonaInput').implement({
  description: 'The fields of an `AlternatePersona`.',
  fields: (t) => ({
    name: t.string({ required: true, description: NAME_NOTE }),
    description: t.string({ required: true, description: DESCRIPTION }),
  }),
});

const PersonaType = builder.objectRef<ActivePersona>('Persona').implement({
  description: "The user's identity in conversations with characters.",
  fields: (t) => ({
    name: t.exposeString('name', { description: 'The name that `{{user}}` expands to.' }),
    description: t.exposeString('description', { description: DESCRIPTION }),
    timeZone: t.exposeString('timeZone', { nullable: true, description: TIME_ZONE_NOTE }),
    alternates: t.field({
      type: [AlternateType],
      extensions: { cost: 10_000 },
      description: `The viewer's other personas, at most ${LIMITS.alternatePersonas}.`,
      resolve: (_persona, _args, { services, viewer, readBudget }) =>
        readBudget.read(
          LIMITS.personaBytes * LIMITS.alternatePersonas,
          async () => (await findStoredPersona(services.db, viewer))?.alternates ?? [],
          estimateJsonBytes,
        ),
    }),
  }),
});

builder.queryField('persona', (t) =>
  t.field({
    type: PersonaType,
    description: "The viewer's persona. Until it is set, `name` is the account name.",
    resolve: (_root, _args, { services, viewer }) => getActivePersona(services.db, viewer),
  }),
);

builder.relayMutationField(
  'setPersona',
  {
    inputFields: (t) => ({
      name: t.string({
        required: true,
        description: 'The name that `{{user}}` expands to. If blank, the account name is used.',
      }),
      description: t.string({ required: true, description: DESCRIPTION }),
      alternates: t.field({
        type: [AlternateInputType],
        description: 'The complete list of other personas. Unchanged if omitted.',
      }),
      timeZone: t.string({ description: `${TIME_ZONE_NOTE} Unchanged if omitted.` }),
    }),
  },
  {
    description: "Replaces the viewer's persona.",
    resolve: (_root, { input }, { services, viewer }) => setPersona(services.db, viewer, input),
  },
  defineObjectPayload('persona', PersonaType),
);
