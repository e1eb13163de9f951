// Reads a SillyTavern user's data directory from an archive, in the order in which its files refer to each other.
import { buffer } from 'node:stream/consumers';
import { getFileStem } from '../../characters/card-file.ts';
import { getCardOriginId } from '../../characters/origin.ts';
import type { Persona } from '../../characters/persona.ts';
import type { ConversationHeader } from '../../domain/conversation-tree.ts';
import { isObject, toObject, tryParseJson, type JsonObject } from '../../lib/json.ts';
import { Attachments, type FindAsset } from '../formats/attachments.ts';
import { ImportParseError } from '../formats/parse-error.ts';
import {
  findChatPersona,
  listLorebookNames,
  listUnsupportedSettings,
  readPersonas,
  readPersonasByAvatar,
} from '../formats/sillytavern-settings.ts';
import { toParseProblem, type ParseResult } from './read-conversations.ts';
import { NO_MESSAGES } from './spool/message-spool.ts';
import type { ZipEntry } from './zip.ts';

/** The first group is the path of the data directory. Other programs also have a `chats` directory. */
const EVIDENCE_PATH = /^((?:.*\/)?)(?:characters\/[^/]+\.png|worlds\/[^/]+\.json)$/i;
/** Relative to the data directory, in import order. */
const CONTENT_PATHS = [
  /^worlds\/[^/]+\.json$/i,
  /^characters\/[^/]+\.(png|json)$/i,
  /^(chats\/.+|(group chats\/)?[^/]+)\.jsonl$/i,
];
const MAX_SETTINGS_BYTES = 64 * 2 ** 20;

export type EntryReader = (entry: ZipEntry, findAsset: FindAsset) => AsyncIterable<ParseResult>;

/** Returns the path of each data directory in `entries`. It is empty, or ends with a slash. */
export function findDataDirectories(entries: ZipEntry[]): string[] {
  return [...new Set(entries.flatMap(({ path }) => EVIDENCE_PATH.exec(path)?.[1] ?? []))];
}

async function readSettings(entry: ZipEntry): Promise<JsonObject> {
  const settings =
    entry.size <= MAX_SETTINGS_BYTES
      ? tryParseJson(new TextDecoder().decode(await buffer(entry.bytes)))
      : undefined;
  // The parser's error is not reported, because it would quote a file that can hold passwords.
  if (!isObject(settings))
    throw new ImportParseError('The settings are not readable JSON, so no persona was imported.');
  return settings;
}

class DataDirectoryReader {
  /** By path within the directory. An entry is removed when it is used. */
  readonly #unusedEntries: Map<string, ZipEntry>;
  readonly #entries: Map<string, ZipEntry>;
  /** The origin of each card, by its file name without the extension, which also names its chats' directory. */
  readonly #originIds = new Map<string, string>();
  #personas = new Map<string, Persona>();
  #settings: JsonObject = {};

  constructor(directory: string, entries: ZipEntry[]) {
    this.#entries = new Map(entries.map((entry) => [entry.path.slice(directory.length), entry]));
    this.#unusedEntries = new Map(this.#entries);
  }

  #takeEntry(path: string): ZipEntry | undefined {
    this.#unusedEntries.delete(path);
    return this.#entries.get(path);
  }

  #linkTree(path: string, tree: ConversationHeader): void {
    const [section, name = ''] = path.split('/');
    const { character } = tree;
    if (character) {
      this.#originIds.set(getFileStem(name), getCardOriginId(toObject(tryParseJson(character.card))));
      character.lorebooks = listLorebookNames(this.#settings, getFileStem(name))
        .filter((stem) => this.#entries.has(`worlds/${stem}.json`))
        .map((stem) => ({ name: stem }));
    }
    if (tree.account) return;
    const persona = findChatPersona(this.#personas, tree);
    if (persona) Object.assign(tree, { personaName: persona.name, personaDescription: persona.description });
    if (section === 'group chats') tree.characterReference = undefined;
    if (section === 'chats')
      tree.characterReference = { name, ...tree.characterReference, originId: this.#originIds.get(name) };
  }

  async *#readPersonas(): AsyncGenerator<ParseResult> {
    const entry = this.#takeEntry('settings.json');
    if (!entry) return;
    try {
      this.#settings = await readSettings(entry);
    } catch (error) {
      return yield toParseProblem(error, entry.path);
    }
    this.#personas = readPersonasByAvatar(this.#settings);
    const unsupported = listUnsupportedSettings(this.#settings);
    if (unsupported.length > 0)
      yield { location: entry.path, message: `These settings were not imported: ${unsupported.join(', ')}.` };
    const tree = { account: { persona: readPersonas(this.#settings) } };
    yield {
      location: entry.path,
      format: 'SILLYTAVERN',
      tree,
      messages: NO_MESSAGES,
      attachments: new Attachments(() => undefined),
    };
  }

  async *read(location: string, readEntry: EntryReader): AsyncGenerator<ParseResult> {
    // A message refers to its files by URL path.
    const findAsset: FindAsset = (url) =>
      /^\/?user\//.test(url) ? this.#takeEntry(url.replace(/^\//, '')) : undefined;
    yield* this.#readPersonas();
    for (const pattern of CONTENT_PATHS) {
      for (const path of this.#entries.keys().filter((entryPath) => pattern.test(entryPath))) {
        for await (const result of readEntry(this.#takeEntry(path)!, findAsset)) {
          if ('tree' in result) this.#linkTree(path, result.tree);
          yield result;
        }
      }
    }
    if (this.#unusedEntries.size === 0) return;
    const counts = Map.groupBy(this.#unusedEntries.keys(), (path) => path.replace(/\/.*/s, '/'));
    const names = [...counts].map(([name, { length }]) =>
      name.endsWith('/') ? `${name} (${length})` : name,
    );
    yield {
      location,
      message: `These files are not cards, chats, personas or lorebooks, and were skipped: ${names.join(', ')}.`,
    };
  }
}

/** `entries` are the files in `directory`. Those that are not content, such as `secrets.json`, are not read. */
export function readDataDirectory(
  directory: string,
  entries: ZipEntry[],
  readEntry: EntryReader,
): AsyncGenerator<ParseResult> {
  return new DataDirectoryReader(directory, entries).read(directory || 'SillyTavern data', readEntry);
}
