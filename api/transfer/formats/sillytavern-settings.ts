// The parts of SillyTavern's `settings.json` that concern personas and lorebooks.
import { unescape } from 'node:querystring';
import type { Persona } from '../../characters/persona.ts';
import type { ConversationHeader, PortablePersona } from '../../domain/conversation-tree.ts';
import { toArray, toObject, toObjects, toText, type JsonObject } from '../../lib/json.ts';
import { readChatSettings } from './sillytavern.ts';

/** Personas are identified by the file names of their avatars. */
export function readPersonasByAvatar(settings: JsonObject): Map<string, Persona> {
  const user = toObject(settings.power_user);
  const descriptions = toObject(user.persona_descriptions);
  return new Map(
    Object.entries(toObject(user.personas)).map(([avatar, name]) => [
      avatar,
      {
        name: toText(name)?.trim() || avatar,
        description: toText(toObject(descriptions[avatar]).description) ?? '',
      },
    ]),
  );
}

/** Returns the persona that the chat is locked to, or else the one that wrote its last user message. */
export function findChatPersona(
  personas: Map<string, Persona>,
  { metadata, personaName, personaAvatarUrl = '' }: ConversationHeader,
): Persona | undefined {
  // The URL is `User Avatars/NAME` or `/thumbnail?type=persona&file=NAME`.
  const avatar = personaAvatarUrl.split(/\/|file=/).at(-1)!;
  return (
    personas.get(toText(readChatSettings(metadata).persona) ?? '') ??
    personas.get(unescape(avatar)) ??
    personas.values().find(({ name }) => name === personaName)
  );
}

/** Describes the texts in `settings` that SillyTavern adds to prompts, and that are not imported. */
export function listUnsupportedSettings(settings: JsonObject): string[] {
  const { note, variables } = toObject(settings.extension_settings);
  const descriptions = Object.values(toObject(toObject(settings.power_user).persona_descriptions));
  return Object.entries({
    "characters' author's notes": toObjects(toObject(note).chara).some(({ prompt }) => toText(prompt)),
    "the default author's note": toText(toObject(note).default),
    'global variables': Object.keys(toObject(toObject(variables).global)).length > 0,
    'the links from personas to lorebooks': descriptions.some((description) =>
      toText(toObject(description).lorebook),
    ),
  }).flatMap(([subject, isPresent]) => (isPresent ? subject : []));
}

/** Returns the default persona, or else the active one, with the others as its alternates. */
export function readPersonas(settings: JsonObject): PortablePersona | undefined {
  const user = toObject(settings.power_user);
  const personas = readPersonasByAvatar(settings);
  const defaultAvatar = [user.default_persona, settings.user_avatar]
    .map(toText)
    .find((avatar) => personas.has(avatar!));
  const persona = personas.get(defaultAvatar!) ?? {
    name: toText(settings.username),
    description: toText(user.persona_description) ?? '',
  };
  const alternates = [...personas.values()].filter((candidate) => candidate !== persona);
  return persona.name || persona.description || alternates.length > 0
    ? { ...persona, alternates }
    : undefined;
}

/** Returns the names of the lorebooks that apply to the card `fileStem`: its additional ones, and the global ones. */
export function listLorebookNames(settings: JsonObject, fileStem: string): string[] {
  const worldInfo = toObject(toObject(settings.world_info_settings ?? settings).world_info);
  const extraBooks = toObjects(worldInfo.charLore).find(({ name }) => name === fileStem)?.extraBooks;
  return [...toArray(extraBooks), ...toArray(worldInfo.globalSelect)].flatMap((name) => toText(name) ?? []);
}
